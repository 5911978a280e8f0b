// Looking after an open pull request: everything but the repair itself, which needs a model.
import { noteSchema, proposalSchema, readMarker } from '../issue/markers.ts';
import type { Context } from '../workflow/context.ts';
import { onceOn } from '../workflow/writes.ts';
import { handOff, type Task } from './context.ts';
import { type Outcome, overrule } from './outcome.ts';
import { nextPullStep, type PullFacts, type PullStep, type RepairCause } from './rules.ts';
import * as say from './texts.ts';

export interface Inspection extends PullFacts {
  step: PullStep | undefined;
}

export async function inspect(
  context: Context,
  { repo, pulls, state }: Task,
  number: number,
): Promise<Inspection | undefined> {
  const pull = pulls.find((other) => other.number === number);
  if (!pull) return undefined;
  const checks = await repo.pulls.checks(pull.head);
  const baseChecks = checks.status === 'red' ? await repo.pulls.checks(pull.base) : undefined;
  const activity = await repo.pulls.activity(number);
  const facts = {
    pull,
    checks,
    baseChecks,
    activity,
    reviewers: readMarker(pull.body, proposalSchema)?.reviewers ?? [],
  };
  return { ...facts, step: nextPullStep(state, facts, context.config.resolve, context.now()) };
}

/** Ends an attempt that has a pull request. */
export function handOffPull(
  context: Context,
  task: Task,
  pull: number,
  reason: string,
  found?: Outcome,
): Promise<boolean> {
  const outcome =
    found?.kind === 'handoff'
      ? { ...found, reason: `${reason} ${found.reason ?? ''}`.trim() }
      : overrule(reason, found);
  return handOff(context, task, say.handoff(task.state.attempt, outcome, pull), reason);
}

export function giveUp(context: Context, task: Task, { pull, checks }: PullFacts): Promise<boolean> {
  return handOffPull(context, task, pull.number, `CI still fails after one repair: ${checks.failed.join(', ')}.`);
}

export async function hold(
  context: Context,
  task: Task,
  { pull, activity }: PullFacts,
  cause: RepairCause,
): Promise<void> {
  const text = say.held(pull.number, cause);
  if (!activity.ownComments.includes(text))
    await onceOn(context, task, `held-${pull.number}-${cause}`, () => task.repo.issues.comment(pull.number, text));
}

export function makeReady(
  context: Context,
  task: Task,
  facts: PullFacts,
  unchecked?: 'no-result' | 'base-is-red',
): Promise<boolean> {
  const { pull, activity, reviewers } = facts;
  const { issues, pulls } = task.repo;
  const said = activity.ownComments.some((body) => readMarker(body, noteSchema)?.kind === 'unchecked');
  return onceOn(context, task, `ready-${pull.number}`, async () => {
    if (unchecked && !said) await issues.comment(pull.number, say.unchecked(pull.number, unchecked));
    if (reviewers.length > 0 && !activity.reviewRequested) await pulls.requestReview(pull.number, reviewers);
    if (pull.draft) await pulls.markReady(pull.number);
  });
}
