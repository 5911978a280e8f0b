import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { SECOND } from '../config/durations.ts';
import { messageOf } from '../text/errors.ts';

/** The longest that one request to a cloud service may take. */
export const REQUEST_TIMEOUT = 30 * SECOND;

const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];

/** Stops waiting for `work` after `limit`. Some clients accept a timeout and ignore it; signing in has none. */
export async function withTimeout<T>(what: string, work: Promise<T>, limit: number = REQUEST_TIMEOUT): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} did not answer within ${limit / SECOND} s`)), limit);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

const failureSchema = z.union([
  z.object({ status: z.number() }).transform(({ status }) => status),
  z.object({ code: z.number() }).transform(({ code }) => code),
]);

/** The HTTP status of a failed request. Undefined: no answer came, so the request may have taken effect. */
export function statusOf(error: unknown): number | undefined {
  return failureSchema.safeParse(error).data;
}

function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  return status === undefined ? !/credential/i.test(messageOf(error)) : TRANSIENT_STATUSES.includes(status);
}

/**
 * Repeats a request that is safe to repeat, through rate limits and brief outages: after 1 s, 2 s, 4 s and so on.
 * A quota that is counted over a longer time needs `quotaWait` as well.
 */
export async function retry<T>(tries: number, request: () => Promise<T>, quotaWait = 0): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await request();
    } catch (error) {
      if (tried === tries || !mayPass(error)) throw error;
      await sleep(2 ** (tried - 1) * SECOND * (1 + Math.random() / 2) + (statusOf(error) === 429 ? quotaWait : 0));
    }
  }
}

/** Returns a wait that lets at most `requests` callers through in any `period`. */
export function pacer(requests: number, period: number): () => Promise<void> {
  const turns: number[] = [];
  return async () => {
    const freed = turns.length < requests ? 0 : (turns.shift() ?? 0) + period;
    const wait = Math.max(0, freed - Date.now());
    turns.push(Date.now() + wait);
    if (wait > 0) await sleep(wait);
  };
}
