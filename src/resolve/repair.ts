// The one round that a pull request gets for red CI, and the one that it gets for a review.
import { currentNotes } from '../issue/state.ts';
import { post } from '../workflow/writes.ts';
import type { Task, WorkerContext } from './context.ts';
import { handOffPull, inspect } from './open-pull.ts';
import type { Fix, Outcome } from './outcome.ts';
import { resultOfWrite, type Waiting, WITHDRAWN, type WorkResult } from './result.ts';
import { askModel, CRASHED, hasTimeToWrite, Round, readAgain } from './round.ts';
import type { PullFacts, RepairCause } from './rules.ts';
import * as say from './texts.ts';

interface Repair extends PullFacts {
  cause: RepairCause;
}

const NOT_REPAIRED = {
  ci: 'CI fails, and logmend could not repair it.',
  review: 'logmend could not make the changes that the review asks for.',
};

async function feedbackOn({ repo }: Task, { pull, activity, cause }: Repair): Promise<string> {
  if (cause === 'ci') return `CI failed:\n${await repo.pulls.failureOutput(pull.head)}`;
  const requests = activity.changeRequests.filter(({ author }) => author.canWrite);
  return requests.map(({ author, text }) => `${author.login} asks for changes:\n${text}`).join('\n\n');
}

/** The outcome that is recorded for this very commit, else the model's. */
async function findRepair(
  context: WorkerContext,
  task: Task,
  repair: Repair,
  round: Round,
): Promise<Outcome | Waiting> {
  const { pull } = repair;
  if (round.record.parent === pull.head && round.record.outcome) return round.record.outcome;
  const workspace = await task.repo.code.checkout({ branch: pull.branch, forkOwner: task.route.forkOwner });
  try {
    if (workspace.commit !== pull.head) return { waiting: 'branch-moved' };
    Object.assign(round.record, { parent: pull.head, outcome: undefined });
    const first = (await Round.read(context, task, 'fix')).record.outcome;
    const firstFix = first?.kind === 'fix' ? first : undefined;
    return await askModel(context, task, round, { workspace, firstFix, feedback: await feedbackOn(task, repair) });
  } finally {
    await workspace.close();
  }
}

/** The issue as it is now, if the same repair of the same commit is still wanted. */
async function stillWanted(context: WorkerContext, task: Task, { pull, cause }: Repair): Promise<Task | undefined> {
  const current = await readAgain(context, task, 'follow-up');
  const now = current && (await inspect(context, current, pull.number));
  return now?.pull.head === pull.head && now.step?.do === 'repair' && now.step.cause === cause ? current : undefined;
}

async function push(context: WorkerContext, task: Task, { pull, cause }: Repair, fix: Fix): Promise<WorkResult> {
  const { repo, issue, state, route } = task;
  // The note comes first: it is what limits the pull request to one round, whatever happens to the push.
  const note = say.repaired({ attempt: state.attempt, cause, from: pull.head }, pull.number, fix);
  const noted = currentNotes(state, 'repair').some((earlier) => earlier.cause === cause);
  if (!noted && !(await post(context, task, note))) return { waiting: 'earlier-write' };
  const commit = { parent: pull.head, message: say.commitMessage(fix, issue.number), files: fix.diff.files };
  const pushed = await repo.pulls.advanceBranch(
    { branch: pull.branch, forkOwner: route.forkOwner },
    commit,
    pull.number,
  );
  return pushed ? { done: 'repair' } : { waiting: 'branch-moved' };
}

async function tryRepair(context: WorkerContext, task: Task, repair: Repair, round: Round): Promise<WorkResult> {
  const outcome = await findRepair(context, task, repair, round);
  if ('waiting' in outcome) return outcome;
  if (!hasTimeToWrite(context)) return { waiting: 'time' };
  const current = await stillWanted(context, task, repair);
  if (!current) return WITHDRAWN;
  if (outcome.kind === 'fix') return push(context, current, repair, outcome);
  const reason = NOT_REPAIRED[repair.cause];
  return resultOfWrite('handoff', await handOffPull(context, current, repair.pull.number, reason, outcome));
}

export async function repairPull(context: WorkerContext, task: Task, repair: Repair): Promise<WorkResult> {
  const round = await Round.read(context, task, repair.cause);
  if (round.crashedTooOften) {
    const current = await stillWanted(context, task, repair);
    if (!current) return WITHDRAWN;
    return resultOfWrite(
      'handoff',
      await handOffPull(context, current, repair.pull.number, CRASHED, round.record.outcome),
    );
  }
  await round.beginTry();
  const result = await tryRepair(context, task, repair, round);
  await round.endTry();
  return result;
}
