import type { WorkMessage } from '../platform/queue.ts';
import type { Repository } from '../tracker/tracker.ts';
import { assertWritable, isolated, routeOfIssue } from '../workflow/context.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { withIssueLease } from '../workflow/writes.ts';
import { attemptFix } from './attempt.ts';
import type { WorkerContext } from './context.ts';
import { inspect } from './open-pull.ts';
import { repairPull } from './repair.ts';
import type { WorkResult } from './result.ts';
import { nextMove } from './rules.ts';

const WHY_SKIPPED = {
  'not-workable': 'there is nothing to work on',
  withdrawn: 'work is discarded, because someone acted on the issue',
};

async function workOnIssue(context: WorkerContext, repo: Repository, number: number): Promise<WorkResult> {
  const snapshot = await readSnapshot(context, repo, number);
  const route = snapshot && routeOfIssue(context, repo.name, snapshot.state);
  if (!snapshot || !route) return { skipped: 'not-workable' };
  const move = nextMove(snapshot.state, route);
  if (move?.do !== 'fix' && move?.do !== 'follow-up') return { skipped: 'not-workable' };

  await assertWritable(repo, route);
  const task = { ...snapshot, route };
  if (move.do === 'fix') return attemptFix(context, task);
  const facts = await inspect(context, task, move.pull.number);
  if (facts?.step?.do !== 'repair') return { skipped: 'not-workable' };
  return repairPull(context, task, { ...facts, cause: facts.step.cause });
}

/** Handles one message. It may be late, repeated or forged, so all that counts is what the tracker says now. */
export async function work(context: WorkerContext, { repo: name, issue }: WorkMessage): Promise<void> {
  if (!context.routes.some(({ repo }) => repo === name)) return;
  const repo = context.tracker(name);
  await isolated(context, name, async () => {
    const result = await withIssueLease(context, repo, issue, () => workOnIssue(context, repo, issue));
    if (!result) context.log.info('another process holds the issue', { repo: name, issue });
    else if ('skipped' in result) context.log.info(WHY_SKIPPED[result.skipped], { repo: name, issue });
    else if ('waiting' in result) context.log.info('the work waits', { repo: name, issue, for: result.waiting });
  });
}
