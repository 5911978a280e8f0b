import { setTimeout as sleep } from 'node:timers/promises';
import pRetry, { type Options } from 'p-retry';
import { SECOND } from '../config/durations.ts';
import { statusOf } from '../platform/retry.ts';
import type { Chat } from './card.ts';
import { type ChatMessage, chatMessages } from './chat-cards.ts';

const TIMEOUT = 10 * SECOND;
/** A space takes one request a second, from all its webhooks together. */
const GAP = 1.1 * SECOND;
const NOT_TAKEN = [429, 503];
/** Tries again only when Chat says that it did not take the message: a lost card is better than a double. */
const RETRY: Options = {
  retries: 3,
  minTimeout: 2 * GAP,
  shouldRetry: ({ error }) => NOT_TAKEN.includes(statusOf(error) ?? 0),
};

/** The answer's status. The webhook's address is its secret, and both errors and answers may quote it. */
async function post(webhook: string, message: ChatMessage): Promise<number | undefined> {
  try {
    const response = await fetch(webhook, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=UTF-8' },
      body: JSON.stringify(message),
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT),
    });
    await response.body?.cancel();
    return response.status;
  } catch {
    return undefined;
  }
}

/** `webhooks` maps each space's name to its address; the first is the default. Other spaces' cards are dropped. */
export function googleChat(webhooks: Map<string, string>): Chat {
  const [defaultSpace] = webhooks.keys();
  const answeredAt = new Map<string, number>();

  async function deliver(space: string, webhook: string, message: ChatMessage): Promise<void> {
    await sleep(Math.max(0, (answeredAt.get(space) ?? 0) + GAP - Date.now()));
    await pRetry(async () => {
      const status = await post(webhook, message);
      answeredAt.set(space, Date.now());
      if (status === undefined) throw new Error(`The Chat space "${space}" could not be reached.`);
      if (status !== 200) throw Object.assign(new Error(`The Chat space "${space}" answered ${status}.`), { status });
    }, RETRY);
  }

  return {
    async send(cards) {
      const spaces = [...webhooks].map(async ([name, webhook]) => {
        const own = cards.filter(({ space }) => (space ?? defaultSpace) === name);
        for (const message of chatMessages(own)) await deliver(name, webhook, message);
      });
      // One broken space must not cut the others short.
      await Promise.allSettled(spaces);
      await Promise.all(spaces);
    },
  };
}
