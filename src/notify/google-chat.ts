import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../config/durations.ts';
import type { Chat } from './card.ts';
import { type ChatMessage, chatMessages } from './chat-cards.ts';

const TIMEOUT = 10 * SECOND;
/** A space takes one request a second, from all its webhooks together. */
const GAP = 1.1 * SECOND;
const TRIES = 4;
const NOT_TAKEN = [429, 503];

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

/** `webhooks` maps each space's name to its address; the first is the default. */
export function googleChat(webhooks: Map<string, string>): Chat {
  const [defaultSpace] = webhooks.keys();
  const answeredAt = new Map<string, number>();

  /** Tries again only when Chat says that it did not take the message: a lost card is better than a double. */
  async function deliver(space: string, webhook: string, message: ChatMessage): Promise<void> {
    for (let tried = 0; ; tried++) {
      await sleep(Math.max(0, (answeredAt.get(space) ?? 0) + GAP * 2 ** tried - Date.now()));
      const status = await post(webhook, message);
      answeredAt.set(space, Date.now());
      if (status === 200) return;
      if (status === undefined) throw new Error(`The Chat space "${space}" could not be reached.`);
      if (tried + 1 === TRIES || !NOT_TAKEN.includes(status)) {
        throw new Error(`The Chat space "${space}" answered ${status}.`);
      }
    }
  }

  return {
    async send(cards) {
      const spaces = [...webhooks].map(async ([name, webhook]) => {
        const own = cards.filter(({ space }) => (space && webhooks.has(space) ? space : defaultSpace) === name);
        for (const message of chatMessages(own)) await deliver(name, webhook, message);
      });
      // One broken space must not cut the others short.
      await Promise.allSettled(spaces);
      await Promise.all(spaces);
    },
  };
}
