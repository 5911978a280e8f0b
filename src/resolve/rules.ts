// What the resolver and the worker do on an issue. Pure.
import { MINUTE } from '../config/durations.ts';
import type { Config, Route } from '../config/schema.ts';
import { LABEL } from '../issue/labels.ts';
import { currentNotes, type IssueState, type Listed, notesOf, type PullState } from '../issue/state.ts';
import type { Checks, Pull, PullActivity } from '../issue/types.ts';

/** Bookkeeping, which comes before any move. */
export type Chore =
  | { do: 'settle' }
  /** A pull request exists that the issue does not mention. */
  | { do: 'note'; pull: PullState };

export type Move =
  | { do: 'rejected'; pull: PullState }
  | { do: 'follow-up'; pull: PullState }
  /** The issue is workable, once the pull request `waitsFor` is no longer open. */
  | { do: 'fix'; waitsFor: number | undefined };

/** What a listing can tell of whether people leave an issue to logmend. */
export function looksQueued({ state, labels, assigned }: Listed): boolean {
  return state === 'open' && labels.includes(LABEL.fix) && !labels.includes(LABEL.needsHuman) && !assigned;
}

export function choresOn(state: IssueState): Chore[] {
  if (state.locked) return [];
  const unnoted = state.pulls.filter(({ number }) => !notesOf(state, 'pull').some(({ pull }) => pull === number));
  return [
    ...(state.owed ? [{ do: 'settle' } as const] : []),
    ...unnoted.map((pull) => ({ do: 'note', pull }) as const),
  ];
}

export function nextMove(state: IssueState, route: Route): Move | undefined {
  if (state.locked || state.owed?.effects.some(({ type }) => type === 'close')) return undefined;
  const isOurs = looksQueued(state) && state.attempt > 0 && !state.stopped && !state.editedByOthers;
  if (!isOurs || currentNotes(state, 'handoff').length > 0) return undefined;
  const pull = state.pulls.find(({ attempt }) => attempt === state.attempt);
  if (pull?.state === 'closed') return { do: 'rejected', pull };
  if (pull) return pull.state === 'open' && route.push ? { do: 'follow-up', pull } : undefined;

  if (currentNotes(state, 'pull').length + currentNotes(state, 'closed').length > 0) return undefined;
  // A patch ends an attempt only until the route may push. Its label shows it even if its comment was deleted.
  const patched = currentNotes(state, 'patch').length > 0 || state.labels.includes(LABEL.patch);
  if (patched && !route.push) return undefined;
  return { do: 'fix', waitsFor: currentNotes(state, 'waiting').at(-1)?.pull };
}

/** An open pull request, and what has been said of its head commit. */
export interface PullFacts {
  pull: Pull;
  activity: PullActivity;
  checks: Checks;
  /** The base branch's, read only when the head is red. */
  baseChecks?: Checks;
  reviewers: readonly string[];
}

export type RepairCause = 'ci' | 'review';

export type PullStep =
  | { do: 'repair'; cause: RepairCause }
  | { do: 'give-up' }
  /** Tells the reviewers why there is no new commit. */
  | { do: 'hold'; cause: RepairCause }
  /** With `unchecked`, reviewers are told why there is no green result. */
  | { do: 'ready'; unchecked?: 'no-result' | 'base-is-red' };

function wantedStep(
  state: IssueState,
  facts: PullFacts,
  settings: Config['resolve'],
  now: number,
): PullStep | undefined {
  const { pull, activity, checks, baseChecks } = facts;
  if (activity.pushedByOthers) return undefined;
  const repairs = currentNotes(state, 'repair');
  const had = (cause: string): boolean => repairs.some((repair) => repair.cause === cause);
  const unpushed = repairs.find(({ from }) => from === pull.head);
  if (unpushed) return { do: 'repair', cause: unpushed.cause };
  if (!had('review') && activity.changeRequests.some(({ author }) => author.canWrite))
    return { do: 'repair', cause: 'review' };

  const baseIsAsRed = baseChecks !== undefined && checks.failed.every((name) => baseChecks.failed.includes(name));
  if (checks.status === 'red' && !baseIsAsRed) return had('ci') ? { do: 'give-up' } : { do: 'repair', cause: 'ci' };

  if (!pull.draft) return facts.reviewers.length > 0 && !activity.reviewRequested ? { do: 'ready' } : undefined;
  if (activity.draftedByOthers) return undefined;
  if (checks.status === 'green') return { do: 'ready' };
  if (checks.status === 'red') return { do: 'ready', unchecked: 'base-is-red' };
  const waited = now - Math.max(activity.pushedAt, pull.createdAt);
  return waited >= settings.ciWaitMinutes * MINUTE ? { do: 'ready', unchecked: 'no-result' } : undefined;
}

/** An approval would carry over to a new commit that nobody has seen, so an approved branch is never pushed to. */
export function nextPullStep(
  state: IssueState,
  facts: PullFacts,
  settings: Config['resolve'],
  now: number,
): PullStep | undefined {
  const step = wantedStep(state, facts, settings, now);
  return step?.do === 'repair' && facts.activity.approved ? { do: 'hold', cause: step.cause } : step;
}
