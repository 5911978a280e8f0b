// One attempt at a fix: from a workable issue to a pull request, a patch, a close or a handoff.
import type { Workspace } from '../code/workspace.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { post } from '../workflow/writes.ts';
import { handOff, reviewedBase, type Task, tell, type WorkerContext } from './context.ts';
import { type Fix, forbiddenPath, type Handoff, type Outcome, overrule } from './outcome.ts';
import { type Delivery, propose } from './propose.ts';
import { fixRound, inRound, type Round, workOn } from './round.ts';
import { nextMove } from './rules.ts';
import * as say from './texts.ts';

/** A recorded fix replaces whole files, so it holds only while those files are as it found them. */
function stillHolds({ record: { outcome, parent } }: Round, workspace: Workspace): Outcome | undefined {
  if (outcome?.kind !== 'fix' || parent !== undefined) return outcome;
  return outcome.diff.files.every(({ path, baseBlob }) => workspace.blobOf(path) === baseBlob) ? outcome : undefined;
}

function handOver(context: WorkerContext, task: Task, outcome: Handoff): Promise<boolean> {
  return handOff(context, task, say.handoff(task.state.attempt, outcome), outcome.reason ?? outcome.summary);
}

async function postPatch(context: WorkerContext, task: Task, fix: Fix, workspace: Workspace): Promise<void> {
  const patch = await workspace.formatPatch(fix.diff.files, say.commitMessage(fix, task.issue.number));
  await task.repo.attachPatch?.(task.issue.number, patch);
  if (await post(context, task, say.patch(task.state.attempt, fix, patch)))
    tell(context, task, { kind: 'patch', text: fix.summary });
}

async function deliver(context: WorkerContext, task: Task, outcome: Outcome, delivery: Delivery): Promise<unknown> {
  if (outcome.kind === 'handoff') return handOver(context, task, outcome);
  if (outcome.kind === 'close') {
    if (!task.state.requested) return post(context, task, say.closed(task.state.attempt, outcome));
    return handOver(
      context,
      task,
      overrule('The model sees nothing to change, but a person asked for a fix, so this stays open.', outcome),
    );
  }
  // The policy may have grown since a fix that waited was checked.
  const forbidden = forbiddenPath(outcome.diff, context.config);
  if (forbidden)
    return handOver(context, task, overrule(`The fix changes \`${forbidden}\`, which is now protected.`, outcome));
  return task.route.push
    ? propose(context, task, outcome, delivery)
    : postPatch(context, task, outcome, delivery.workspace);
}

export async function attemptFix(context: WorkerContext, task: Task): Promise<void> {
  const { repo, issue, state, route } = task;
  const base = await reviewedBase(task);
  if (route.push && (await repo.pulls.listOpen()).length >= context.config.resolve.maxOpenPullRequests) return;

  async function recheck(): Promise<Task | undefined> {
    const fresh = await readSnapshot(context, repo, issue.number);
    const wanted = fresh?.state.attempt === state.attempt && nextMove(fresh.state, route)?.do === 'fix';
    if (!wanted)
      context.log.info('work is discarded, because someone acted on the issue', {
        repo: repo.name,
        issue: issue.number,
      });
    return wanted ? { ...fresh, route } : undefined;
  }

  // A clone that fails says nothing about this issue, so it is not one of its crashes.
  const workspace = await repo.code.checkout({ branch: base });
  try {
    await inRound(context, task, fixRound(state.attempt), {
      recheck,
      work: async (round) => stillHolds(round, workspace) ?? workOn(context, task, round, { workspace }),
      deliver: (current, outcome, round) => deliver(context, current, outcome, { workspace, base, round, recheck }),
      giveUp: (current, reason, found) => handOver(context, current, overrule(reason, found)),
    });
  } finally {
    await workspace.close();
  }
}
