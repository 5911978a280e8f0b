// The one round that a pull request gets for red CI, and the one that it gets for a review.
import { currentNotes } from '../issue/state.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { post } from '../workflow/writes.ts';
import type { Task, WorkerContext } from './context.ts';
import { handOffPull, inspect } from './open-pull.ts';
import type { Outcome } from './outcome.ts';
import { fixRound, inRound, type Round, recordOf, workOn } from './round.ts';
import { nextMove, type PullFacts } from './rules.ts';
import * as say from './texts.ts';

type Cause = 'ci' | 'review';

const NOT_REPAIRED = {
  ci: 'CI fails, and logmend could not repair it.',
  review: 'logmend could not make the changes that the review asks for.',
};

async function feedbackOn({ repo }: Task, { pull, activity }: PullFacts, cause: Cause): Promise<string> {
  if (cause === 'ci') return `CI failed:\n${await repo.pulls.failureOutput(pull.head)}`;
  const requests = activity.changeRequests.filter(({ author }) => author.canWrite);
  return requests.map(({ author, text }) => `${author.login} asks for changes:\n${text}`).join('\n\n');
}

async function workOnBranch(
  context: WorkerContext,
  task: Task,
  facts: PullFacts,
  cause: Cause,
  round: Round,
): Promise<Outcome | undefined> {
  const { pull } = facts;
  const workspace = await task.repo.code.checkout({ branch: pull.branch, forkOwner: task.route.forkOwner });
  try {
    if (workspace.commit !== pull.head) return undefined;
    Object.assign(round.record, { parent: pull.head, outcome: undefined });
    const first = (await recordOf(context, task, fixRound(task.state.attempt)).read())?.outcome;
    const firstFix = first?.kind === 'fix' ? first : undefined;
    return await workOn(context, task, round, { workspace, firstFix, feedback: await feedbackOn(task, facts, cause) });
  } finally {
    await workspace.close();
  }
}

export async function repair(context: WorkerContext, task: Task, facts: PullFacts, cause: Cause): Promise<void> {
  const { repo, issue, route } = task;
  const { attempt } = task.state;
  const { pull } = facts;

  /** The issue as it is now, if the same repair of the same commit is still wanted. */
  async function recheck(): Promise<Task | undefined> {
    const fresh = await readSnapshot(context, repo, issue.number);
    if (fresh?.state.attempt !== attempt || nextMove(fresh.state, route)?.do !== 'follow-up') return undefined;
    const now = await inspect(context, { ...fresh, route }, pull.number);
    const wanted = now?.pull.head === pull.head && now.step?.do === 'repair' && now.step.cause === cause;
    return wanted ? { ...fresh, route } : undefined;
  }

  async function deliver(current: Task, outcome: Outcome): Promise<unknown> {
    if (outcome.kind !== 'fix') return handOffPull(context, current, pull.number, NOT_REPAIRED[cause], outcome);
    // The note comes first: it is what limits the pull request to one round, whatever happens to the push.
    const noted = currentNotes(current.state, 'repair').some((note) => note.cause === cause);
    if (
      !noted &&
      !(await post(context, current, say.repaired({ attempt, cause, from: pull.head }, pull.number, outcome)))
    )
      return;
    const commit = { parent: pull.head, message: say.commitMessage(outcome, issue.number), files: outcome.diff.files };
    return repo.pulls.advanceBranch({ branch: pull.branch, forkOwner: route.forkOwner }, commit);
  }

  await inRound(context, task, `repair-${attempt}-${cause}`, {
    recheck,
    deliver,
    async work(round) {
      const { outcome, parent } = round.record;
      return (parent === pull.head && outcome) || workOnBranch(context, task, facts, cause, round);
    },
    giveUp: (current, reason, found) => handOffPull(context, current, pull.number, reason, found),
  });
}
