import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LoopBudget } from '../../src/agent/budget.ts';
import { LIST_PRICES, priceOf } from '../../src/models/prices.ts';

const budgetOf = (id: string, maxUsd: number) =>
  new LoopBudget({ id, price: priceOf(id) }, { maxUsd, maxSteps: 100, maxSeconds: 400 });

it('never passes the cap, though every call misses the cache and uses all its output', () => {
  const step = fc.record({ tokens: fc.nat(60_000), lost: fc.boolean() });
  const model = fc.constantFrom(...Object.keys(LIST_PRICES));
  fc.assert(
    fc.property(model, fc.integer({ min: 1, max: 2000 }), fc.array(step, { minLength: 5 }), (id, mills, steps) => {
      const budget = budgetOf(id, mills / 1000);
      let prompt = 0;
      for (const { tokens, lost } of steps) {
        budget.add('7'.repeat(tokens));
        prompt += tokens;
        const allowance = budget.allow();
        if (typeof allowance === 'string') break;
        const usage = { input: 0, cacheRead: 0, cacheWrite: prompt, output: allowance.maxOutput };
        budget.charge(lost ? undefined : usage, allowance);
        if (!lost) prompt += usage.output;
      }
      expect(budget.receipt.usd).toBeLessThanOrEqual(mills / 1000 + 1e-9);
    }),
  );
});

it('shrinks the output before it gives up', () => {
  const allowances = [1, 0.05, 0.005, 0.001].map((usd) => budgetOf('gemini-3.8-flash', usd).allow());
  expect(allowances).toEqual([
    { maxOutput: 16_000, nearLimit: false },
    { maxOutput: 6506, nearLimit: false },
    { maxOutput: 506, nearLimit: true },
    'money',
  ]);
});

it('minds a price that rises with the size of the prompt', () => {
  const budget = budgetOf('claude-haiku-5-5', 0.05);
  budget.add('7'.repeat(95_000));
  expect(budget.allow()).toMatchObject({ maxOutput: 16_000 });
  budget.add('7'.repeat(10_000));
  expect(budget.allow()).toBe('money');
});
