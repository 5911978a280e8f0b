// How a deployed process tells people: its cards, and the report of its failure.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { DAY } from '../config/durations.ts';
import type { DeployedConfig } from '../config/load.ts';
import { readSecret, secretVariable } from '../config/secrets.ts';
import type { Card } from '../notify/card.ts';
import { googleChat } from '../notify/google-chat.ts';
import { documentAt } from '../platform/documents.ts';
import type { Logger } from '../platform/logger.ts';
import { messageOf } from '../text/errors.ts';
import { type Half, modeOf, openStore } from './deployment.ts';

export interface DeployedProcess {
  name: Half | 'worker';
  config: DeployedConfig;
  log: Logger;
}

export async function sendCards({ config, log }: DeployedProcess, cards: readonly Card[]): Promise<void> {
  if (cards.length === 0) return;
  const webhooks = config.chat.flatMap((space): [string, string][] => {
    const variable = secretVariable('chat', space);
    const webhook = readSecret(variable);
    if (webhook === undefined) log.warn('a Chat space has no webhook', { variable });
    return webhook === undefined ? [] : [[space, webhook]];
  });
  await googleChat(new Map(webhooks)).send(cards);
}

/** A failure that repeats every run gets one red card a day. If the store is what failed, the card goes out. */
async function isFirstToday(config: DeployedConfig, text: string): Promise<boolean> {
  const wording = text.replace(/\S*\d\S*/g, '');
  const name = `live/intents/failures/${createHash('sha256').update(wording).digest('hex').slice(0, 16)}`;
  const told = documentAt(await openStore(config), name, z.object({ at: z.number() }));
  const now = Date.now();
  return told.update((last) => (last && now - last.at < DAY ? undefined : { at: now })).then(Boolean, () => true);
}

/** A dry run writes nothing to Chat, not even this. */
async function sendRedCard(sender: DeployedProcess, text: string): Promise<void> {
  const { name, config } = sender;
  const isLive = config.routes.some((route) => modeOf(config, name === 'worker' ? 'resolve' : name, route) === 'live');
  const title = `logmend ${name} failed`;
  if (isLive && (await isFirstToday(config, `${title} ${text}`)))
    await sendCards(sender, [{ kind: 'failure', title, text }]);
}

/** To the log, Error Reporting and Chat. It never throws. */
export async function reportFailure(sender: DeployedProcess, error: unknown): Promise<void> {
  const { name, config, log } = sender;
  log.error('run failed', { job: name, error });
  const { reportCrash } = await import('../platform/crashes.ts');
  const place = { project: config.project, service: `logmend-${name}`, endpoint: config.endpoints.errorReporting };
  for (const result of await Promise.allSettled([reportCrash(error, place), sendRedCard(sender, messageOf(error))])) {
    if (result.status === 'rejected') log.error('a failure could not be reported', { error: result.reason });
  }
}
