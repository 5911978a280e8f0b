// From a fix to a pull request.
import { ownersOf } from '../code/owners.ts';
import type { Workspace } from '../code/workspace.ts';
import { branchOf } from '../issue/labels.ts';
import { outcomeKey } from '../issue/markers.ts';
import { unfence } from '../text/render.ts';
import { ProposalRefused } from '../tracker/tracker.ts';
import { onceOn, writeComment } from '../workflow/writes.ts';
import { type Task, tell, type WorkerContext } from './context.ts';
import { type Fix, overrule } from './outcome.ts';
import { WITHDRAWN, type WorkResult } from './result.ts';
import { type Round, readAgain } from './round.ts';
import { bookSlot } from './slots.ts';
import * as say from './texts.ts';

/** A checkout of the branch that fixes start from. */
export interface Base {
  branch: string;
  workspace: Workspace;
}

/** The route's reviewers, else the code's owners, else the author of the suspect commit. */
async function reviewersFor({ route, state }: Task, fix: Fix, workspace: Workspace): Promise<string[]> {
  if (route.reviewers.length > 0) return route.reviewers;
  const owners = await ownersOf(
    workspace,
    fix.diff.files.map(({ path }) => path),
  );
  const suspect = state.header?.suspect;
  return owners.length > 0 || suspect === undefined ? owners : [suspect];
}

async function hasCi({ repo }: Task, workspace: Workspace): Promise<boolean> {
  const hasWorkflow = workspace.paths().some((path) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path));
  return hasWorkflow || (await repo.pulls.checks(workspace.commit)).status !== 'none';
}

async function pushAndOpen(
  context: WorkerContext,
  task: Task,
  fix: Fix,
  base: Base,
  parent: string,
): Promise<WorkResult> {
  const { repo, issue, state, route } = task;
  const head = { branch: branchOf(issue.number, state.attempt), forkOwner: route.forkOwner };
  const reviewers = await reviewersFor(task, fix, base.workspace);
  const draft = await hasCi(task, base.workspace);

  const commit = { parent, message: say.commitMessage(fix, issue.number), files: fix.diff.files };
  const pushed = await repo.pulls.createBranch(head, commit);
  const current = await readAgain(context, task, 'fix');
  if (!current) return WITHDRAWN;
  if (pushed === 'taken') {
    const reason = `Someone else has pushed to \`${head.branch}\`, so logmend leaves that branch alone.`;
    await writeComment(current, say.handoff(state.attempt, overrule(reason, fix)));
    tell(context, task, { kind: 'handoff', text: reason });
    return { done: 'handoff' };
  }

  const proposal = { issue: issue.number, touches: fix.diff.touches, reviewers, receipt: fix.receipt };
  const body = say.pullBody(current.state, fix, { proposal, sample: unfence(issue.body) ?? '', hasCi: draft });
  const title = say.subjectOf(fix);
  const pull = await repo.pulls.open(head, { base: base.branch, title, body, draft });
  context.log.info('pull request opened', { repo: repo.name, issue: issue.number, pull: pull.number });
  if (!pull.draft) tell(context, task, say.readyCard(pull, draft ? 'no-drafts' : 'no-ci'));
  await writeComment(current, say.pullOpened(state.attempt, pull.number, fix.receipt));
  if (!pull.draft && reviewers.length > 0) await repo.pulls.requestReview(pull.number, reviewers);
  return { done: 'pull-request' };
}

/** A refusal that a person must remove is no crash: the fix is kept, and waits. */
async function refused({ log }: WorkerContext, round: Round, error: unknown): Promise<WorkResult> {
  if (!(error instanceof ProposalRefused)) throw error;
  log.warn('GitHub refused a fix', { error });
  // Nothing was pushed, and the remedy may move the base.
  if (error.obstacle === 'branch-refused') await round.save({ parent: undefined });
  return { waiting: error.obstacle };
}

export async function propose(
  context: WorkerContext,
  task: Task,
  fix: Fix,
  round: Round,
  base: Base,
): Promise<WorkResult> {
  const { repo, issue, state } = task;
  const branch = branchOf(issue.number, state.attempt);
  const slot = await bookSlot(context, repo, { issue: issue.number, branch, touches: fix.diff.touches });
  if (slot !== 'admitted') return slot;

  // Recorded first, so that a later try builds on the same commit and knows the branch for its own.
  const parent = round.record.parent ?? base.workspace.commit;
  await round.save({ parent });

  let result: WorkResult = { waiting: 'earlier-write' };
  await onceOn(context, task, outcomeKey(state.attempt), async () => {
    result = await pushAndOpen(context, task, fix, base, parent).catch((error) => refused(context, round, error));
    return 'done' in result ? undefined : 'withdrawn';
  });
  return result;
}
