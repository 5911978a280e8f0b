import { describe, expect, it, vi } from 'vitest';
import { SECOND } from '../../src/config/durations.ts';
import { BUG, setUp } from './harness.ts';

/** A wait takes no time here, and moves only GitHub's clock. */
const clock = vi.hoisted(() => ({ waits: [] as number[], advance: (_wait: number) => {} }));
vi.mock('node:timers/promises', () => ({
  async setTimeout(wait: number) {
    clock.waits.push(wait / 1000);
    clock.advance(wait);
  },
}));

async function setUpLag(status: 401 | 403 | 404, seconds: number) {
  const context = await setUp();
  context.github.faults.tokenLag = { status, lasts: seconds * SECOND };
  Object.assign(clock, { waits: [], advance: (wait: number) => context.github.advance(wait) });
  return context;
}

describe.each([401, 403, 404] as const)('a new token that gets %i for 12 seconds', (status) => {
  type Context = Awaited<ReturnType<typeof setUp>>;
  it.each<[string, (context: Context) => Promise<unknown>, unknown]>([
    ['lists', ({ issues }) => issues.list(), [{ number: 1 }]],
    ['creates one issue', ({ issues }) => issues.create(BUG), { number: 2 }],
    ['queries', ({ pulls }) => pulls.from({ branch: 'fix' }), []],
    ['clones', ({ code }) => code.checkout().then((workspace) => workspace.close()), undefined],
  ])('is kept, and then %s', async (what, act, result) => {
    const context = await setUpLag(status, 12);
    context.shop.seedIssues(1);
    expect([await act(context)]).toMatchObject([result]);
    expect(clock.waits).toEqual([3, 10]);
    // git has a token of its own.
    expect(context.github.tokens.size).toBe(what === 'clones' ? 2 : 1);
  });
});

it('gives up on a token after 43 seconds', async () => {
  const { issues, code } = await setUpLag(404, 600);
  await expect(issues.list()).rejects.toThrow('404');
  await expect(code.checkout()).rejects.toThrow(/not found/i);
  expect(clock.waits).toEqual([3, 10, 30, 3, 10, 30]);
});

it('asks again when one replica alone has not heard of the token', async () => {
  const { github, facts, issues } = await setUpLag(404, 0);
  await facts();
  github.fail(/^GET .*issues/, { status: 404 });
  expect(await issues.list()).toEqual([]);
});

it('does not wait for what is really absent, and doubts only the first such answer', async () => {
  const { github, facts, issues, code } = await setUpLag(404, 0);
  await facts();
  github.requests.length = 0;
  for (const label of ['a', 'b', 'c']) expect(await issues.labelDescription(label)).toBeUndefined();
  expect(github.requests).toHaveLength(4);
  await expect(code.checkout({ branch: 'absent' })).rejects.toThrow('absent');
  expect(clock.waits).toEqual([]);
});
