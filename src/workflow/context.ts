import { type BugHistory, emptyHistory, historySchema } from '../bugs/history.ts';
import { routeFor } from '../config/routes.ts';
import type { Config, Route } from '../config/schema.ts';
import type { Listed } from '../issue/state.ts';
import type { Card } from '../notify/card.ts';
import type { DailyBudget } from '../platform/daily-budget.ts';
import { documentAt } from '../platform/documents.ts';
import type { Logger } from '../platform/logger.ts';
import type { Writer } from '../platform/once.ts';
import type { Store } from '../platform/store.ts';
import { messageOf } from '../text/errors.ts';
import type { Repository, Tracker } from '../tracker/tracker.ts';

/** What both halves work with. A live run, a dry run and `logmend run` differ only in how this is put together. */
export interface Context extends Writer {
  config: Config;
  /** The routes of `config.routes` that this context serves. */
  routes: readonly Route[];
  tracker: Tracker;
  budget: DailyBudget;
  log: Logger;
  /** Collected here and sent when the run ends. */
  cards: Card[];
  /** What went wrong. The run goes on, and fails when it ends. */
  failures: Error[];
  /** Where a dry run keeps the verdicts that it pays for. A live run finds them there, and its writes are dropped. */
  dryVerdicts?: Store;
  /** Aborted when the process has been asked to stop. */
  signal?: AbortSignal;
}

export function fail(context: Context, subject: string, error: unknown): void {
  const failure = new Error(`${subject}: ${messageOf(error)}`, { cause: error });
  if (context.failures.some(({ message }) => message === failure.message)) return;
  context.failures.push(failure);
  context.log.error('a step failed', { subject, error });
}

/** Runs one part of a run, so that its failure does not stop the others. */
export async function isolated<T>(context: Context, subject: string, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    fail(context, subject, error);
    return undefined;
  }
}

/** Whether there is time to start something that takes this long. */
export function hasTime(context: Context, duration: number): boolean {
  return !context.signal?.aborted && context.now() + duration < context.deadline;
}

export function repositoriesOf(context: Pick<Context, 'routes' | 'tracker'>): Repository[] {
  return [...new Set(context.routes.map(({ repo }) => repo))].map((name) => context.tracker(name));
}

/** A service's route, if this context serves it. */
export function routeOfService(context: Pick<Context, 'config' | 'routes'>, service: string): Route | undefined {
  const route = routeFor(context.config.routes, service);
  return route && context.routes.includes(route) ? route : undefined;
}

/** An issue's route, if this context serves it. An issue whose service is no longer routed here has none. */
export function routeOfIssue(
  context: Pick<Context, 'config' | 'routes'>,
  repo: string,
  { header }: Listed,
): Route | undefined {
  if (!header) return undefined;
  const byOrigin = routeFor(context.config.routes, header.origin);
  const route =
    byOrigin?.repo === repo
      ? byOrigin
      : context.config.routes.find((other) => other.repo === repo && other.service === header.service);
  return route && context.routes.includes(route) ? route : undefined;
}

/** Throws unless errors of this route may be written to its repository. */
export async function assertWritable(repo: Repository, route: Route): Promise<void> {
  const facts = await repo.facts();
  if (facts.public && !route.allowPublic) throw new Error('it is public, and the route does not set allowPublic');
  if (facts.archived) throw new Error('it is archived');
  if (!facts.hasIssues) throw new Error('its issues are turned off');
}

export async function readHistory(store: Store): Promise<BugHistory> {
  const saved = await documentAt(store, 'ledger', historySchema).read();
  return saved ?? emptyHistory();
}

export function saveHistory(store: Store, history: BugHistory): Promise<void> {
  return documentAt(store, 'ledger', historySchema).write(history);
}
