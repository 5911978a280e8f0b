import type { WorkMessage } from '../platform/queue.ts';
import type { Repository } from '../tracker/tracker.ts';
import { assertWritable, isolated, routeOfIssue } from '../workflow/context.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { withIssueLease } from '../workflow/writes.ts';
import { attemptFix } from './attempt.ts';
import type { WorkerContext } from './context.ts';
import { inspect } from './open-pull.ts';
import { repair } from './repair.ts';
import { nextMove } from './rules.ts';

async function workAlone(context: WorkerContext, repo: Repository, number: number): Promise<void> {
  const snapshot = await readSnapshot(context, repo, number);
  const route = snapshot && routeOfIssue(context, repo.name, snapshot.state);
  const move = snapshot && route && nextMove(snapshot.state, route);
  if (!snapshot || !route || (move?.do !== 'fix' && move?.do !== 'follow-up')) {
    context.log.info('there is nothing to work on', { repo: repo.name, issue: number });
    return;
  }
  await assertWritable(repo, route);
  const task = { ...snapshot, route };
  if (move.do === 'fix') return attemptFix(context, task);
  const inspection = await inspect(context, task, move.pull.number);
  if (inspection?.step?.do === 'repair') await repair(context, task, inspection, inspection.step.cause);
}

/** Handles one message. It may be late, repeated or forged, so all that counts is what the tracker says now. */
export async function work(context: WorkerContext, { repo: name, issue }: WorkMessage): Promise<void> {
  if (!context.routes.some(({ repo }) => repo === name)) return;
  const repo = context.tracker(name);
  await isolated(context, name, () => withIssueLease(context, repo, issue, () => workAlone(context, repo, issue)));
}
