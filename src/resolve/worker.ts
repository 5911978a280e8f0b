import { type Wait, WORKER_WAITS } from '../issue/markers.ts';
import { NO_WAIT } from '../issue/status.ts';
import type { WorkMessage } from '../platform/queue.ts';
import type { Repository } from '../tracker/tracker.ts';
import { assertWritable, isolated, routeOfIssue } from '../workflow/context.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { hasStatusComment, showStatus } from '../workflow/status-comment.ts';
import { withIssueLease } from '../workflow/writes.ts';
import { attemptFix } from './attempt.ts';
import type { Task, WorkerContext } from './context.ts';
import { inspect } from './open-pull.ts';
import { repairPull } from './repair.ts';
import type { WorkResult } from './result.ts';
import { type Move, nextMove } from './rules.ts';

const WHY_SKIPPED = {
  'not-workable': 'there is nothing to work on',
  withdrawn: 'work is discarded, because someone acted on the issue',
};

function workOn(context: WorkerContext, task: Task, move: Move): Promise<WorkResult> {
  return move.do === 'fix' ? attemptFix(context, task) : repairIfWanted(context, task, move.pull.number);
}

async function repairIfWanted(context: WorkerContext, task: Task, pull: number): Promise<WorkResult> {
  const facts = await inspect(context, task, pull);
  if (facts?.step?.do !== 'repair') return { skipped: 'not-workable' };
  return repairPull(context, task, { ...facts.step, pull: facts.pull });
}

/** What the issue's status should now say of the work. Undefined: nothing new, or what the resolver sees for itself. */
function waitAfter(result: WorkResult): Wait | undefined {
  if (!('waiting' in result)) return 'done' in result ? NO_WAIT : undefined;
  const { waiting, behind } = result;
  if (waiting === 'same-lines' && behind !== undefined) return { for: waiting, pull: behind };
  const met = WORKER_WAITS.find((name) => name === waiting);
  return met && { for: met };
}

async function showWait(context: WorkerContext, { repo, state, route }: Task, wait: Wait | undefined): Promise<void> {
  if (!wait || (wait === NO_WAIT && !hasStatusComment(state)) || context.signal?.aborted) return;
  const fresh = await readSnapshot(context, repo, state.number);
  if (fresh?.state.attempt === state.attempt) await showStatus(context, fresh, route, { wait });
}

async function workOnIssue(context: WorkerContext, repo: Repository, number: number): Promise<WorkResult | 'failed'> {
  const snapshot = await readSnapshot(context, repo, number);
  const route = snapshot && routeOfIssue(context, repo.name, snapshot.state);
  const move = snapshot && route && nextMove(snapshot.state, route);
  if (!snapshot || !route || !move || move.do === 'rejected') return { skipped: 'not-workable' };

  await assertWritable(repo, route);
  const task = { ...snapshot, route };
  const result = await isolated(context, repo.name, () => workOn(context, task, move));
  await showWait(context, task, result ? waitAfter(result) : { for: 'failure' });
  return result ?? 'failed';
}

/** Handles one message. It may be late, repeated or forged, so all that counts is what the tracker says now. */
export async function work(context: WorkerContext, { repo: name, issue }: WorkMessage): Promise<void> {
  if (!context.routes.some(({ repo }) => repo === name)) return;
  const repo = context.tracker(name);
  await isolated(context, name, async () => {
    const result = await withIssueLease(context, repo, issue, () => workOnIssue(context, repo, issue));
    if (result === 'failed') return;
    if (!result) context.log.info('another process holds the issue', { repo: name, issue });
    else if ('skipped' in result) context.log.info(WHY_SKIPPED[result.skipped], { repo: name, issue });
    else if ('waiting' in result) context.log.info('the work waits', { repo: name, issue, for: result.waiting });
  });
}
