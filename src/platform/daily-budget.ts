import { z } from 'zod';
import { dateOf } from '../config/durations.ts';
import type { Receipt } from '../config/receipt.ts';
import type { Stage } from '../config/schema.ts';
import { documentAt } from './documents.ts';
import type { Logger } from './logger.ts';
import type { Store } from './store.ts';

const spendSchema = z.object({ usd: z.number() });

interface FinishedLoop {
  receipt: Receipt;
  transcript: string;
  coldCache: boolean;
  end: string;
}

interface LoopRequest {
  stage: Stage;
  repo: string;
  /** A fingerprint or an issue number. */
  subject: string;
  maxUsd: number;
}

/** Keeps tool loops inside the daily budget, and records what each one said and cost. */
export interface DailyBudget {
  /** Runs a loop that may spend `maxUsd`. Undefined when the day's budget has no room for it. */
  run<T extends FinishedLoop>(request: LoopRequest, loop: (maxUsd: number) => Promise<T>): Promise<T | undefined>;
  receipts: Receipt[];
}

/** What a loop may spend of what is left. A budget below two full loops is still usable, in halves. */
function allowedSpend(maxUsd: number, dailyUsd: number, spent: number): number | undefined {
  const left = dailyUsd - spent;
  return left + 1e-9 >= Math.min(maxUsd, dailyUsd / 2) ? Math.min(maxUsd, left) : undefined;
}

interface BudgetParts {
  store: Store;
  transcripts: Store;
  dailyUsd: number;
  log: Logger;
  now(): number;
}

export function dailyBudget({ store, transcripts, dailyUsd, log, now }: BudgetParts): DailyBudget {
  const receipts: Receipt[] = [];

  async function record(
    { stage, repo, subject }: LoopRequest,
    { receipt, transcript, coldCache, end }: FinishedLoop,
  ): Promise<void> {
    receipts.push(receipt);
    log.info('model usage', { stage, repo, subject, end, ...receipt });
    if (coldCache) log.warn('the prompt cache did not hit', { stage, model: receipt.model });
    const time = new Date(now()).toISOString().replace(/[-:.]/g, '');
    await transcripts.write(`${time}-${stage}-${repo.replace('/', '-')}-${subject}.md`, transcript);
  }

  return {
    receipts,
    async run(request, loop) {
      // The whole cap is booked first, so loops in other processes, and those that crash, cannot overspend.
      const spend = documentAt(store, `spend/${dateOf(now())}`, spendSchema);
      let booked: number | undefined;
      await spend.update(({ usd } = { usd: 0 }) => {
        booked = allowedSpend(request.maxUsd, dailyUsd, usd);
        return booked === undefined ? undefined : { usd: usd + booked };
      });
      if (booked === undefined) {
        log.warn("the day's model budget is spent", { stage: request.stage, dailyUsd });
        return undefined;
      }
      const cap: number = booked;
      let cost = 0;
      try {
        // A loop reports the provider's failures in its result. It throws only before its first call.
        const result = await loop(cap);
        cost = result.receipt.usd;
        await record(request, result);
        return result;
      } finally {
        await spend.update(({ usd } = { usd: cap }) => ({ usd: Math.max(0, usd - cap + cost) }));
      }
    },
  };
}
