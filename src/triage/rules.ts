// What the logs mean for a bug that already has an issue. Pure.

import type { Bug } from '../bugs/history.ts';
import { countAfter } from '../bugs/ticks.ts';
import { DAY, HOUR } from '../config/durations.ts';
import type { Config } from '../config/schema.ts';
import { environmentLabels, isProduction, LABEL } from '../issue/labels.ts';
import { type IssueState, mergedPull, notesOf } from '../issue/state.ts';

const GROWTH = 10;
/** Silence proves a fix when it lasts this many of the error's average gaps, and twice its longest. */
const PROOF = { averageGaps: 5, longestGaps: 2, atLeast: DAY };

export interface Situation {
  state: IssueState;
  /** Undefined when the store has no event of it. */
  bug: Bug | undefined;
  settings: Config['triage'];
  countsEvery: number;
  now: number;
  /** Since when its logs have been read without a gap. Undefined when this run's reading is incomplete. */
  watchedSince: number | undefined;
}

export type Step =
  | { do: 'settle' }
  | { do: 'triage' }
  | { do: 'persists' }
  | { do: 'counts' }
  | { do: 'label'; labels: string[] }
  | { do: 'retriage'; growth: string; round: number }
  | { do: 'stale'; round: number }
  | { do: 'returned'; round: number }
  | { do: 'regression'; pull: number; revision: string | undefined }
  | { do: 'verified'; pull: number };

/** Each way in which the bug has outgrown the figures that it was last judged on, as a phrase. */
export function growthOf(state: IssueState, bug: Bug, { threshold }: Config['triage']): string[] {
  const judged = notesOf(state, 'retriaged').at(-1)?.peaks ?? state.header?.peaks ?? [];
  const wasInProduction = judged.some(({ env }) => isProduction(env));
  const reached = !wasInProduction && bug.environments.some(({ env }) => isProduction(env));
  const grown = bug.environments.filter(({ env, peak }) => {
    const before = judged.find((other) => other.env === env)?.peak ?? 0;
    return peak >= GROWTH * Math.max(before, threshold.events);
  });
  return [
    ...(reached ? ['reached production'] : []),
    ...grown.map(({ env }) => `grown tenfold${env && ` in \`${env}\``}`),
  ];
}

/** The revisions that have logged the bug since its fix was merged, and whose commit has not been placed yet. */
export function unplacedRevisions(state: IssueState, bug: Bug): Bug['revisions'] {
  const { mergeCommit, endedAt = 0 } = mergedPull(state) ?? {};
  if (mergeCommit === undefined || state.closure?.by !== 'merge') return [];
  return bug.revisions.filter(
    ({ commit, latest, contains }) => commit && contains[mergeCommit] === undefined && countAfter(latest, endedAt) > 0,
  );
}

function regression({ state, settings }: Situation, bug: Bug): Step | undefined {
  const fix = mergedPull(state);
  if (!fix || notesOf(state, 'regression').some(({ pull }) => pull === fix.number)) return undefined;
  let events = 0;
  let proof: string | undefined;
  for (const { name, commit, firstSeen, latest, contains } of bug.revisions) {
    const hasFix = commit ? contains[fix.mergeCommit ?? ''] : null;
    // A revision that was failing before the merge cannot contain it, whatever its commit.
    const mayHaveFix = hasFix === null && (name === undefined || firstSeen > fix.endedAt);
    if (mayHaveFix) events += countAfter(latest, fix.endedAt + settings.graceHours * HOUR);
    if (hasFix) events += countAfter(latest, fix.endedAt);
    if (hasFix) proof = name ?? commit;
  }
  return events >= settings.threshold.events ? { do: 'regression', pull: fix.number, revision: proof } : undefined;
}

function verified({ state, now, watchedSince }: Situation, bug: Bug): Step | undefined {
  const fix = mergedPull(state);
  if (!fix || watchedSince === undefined) return undefined;
  const said = [...notesOf(state, 'verified'), ...notesOf(state, 'regression')].some(({ pull }) => pull === fix.number);
  const averageGap = (bug.lastSeen - bug.firstSeen) / Math.max(bug.total - 1, 1);
  const needed = Math.max(PROOF.atLeast, PROOF.averageGaps * averageGap, PROOF.longestGaps * bug.longestGap);
  const quietFor = now - Math.max(bug.lastSeen, fix.endedAt, watchedSince);
  return !said && quietFor >= needed ? { do: 'verified', pull: fix.number } : undefined;
}

function whenClosed(situation: Situation, bug: Bug, closure: NonNullable<IssueState['closure']>): Step | undefined {
  const { state, settings } = situation;
  switch (closure.by) {
    case 'merge':
      return regression(situation, bug) ?? verified(situation, bug);
    case 'stale':
      return (bug.dueAt ?? 0) > closure.at ? { do: 'returned', round: notesOf(state, 'stale').length } : undefined;
    case 'harmless': {
      const rounds = notesOf(state, 'retriaged');
      const [growth] = growthOf(state, bug, settings);
      const reopenedBefore = rounds.some(({ verdict }) => verdict !== 'benign');
      return growth && !reopenedBefore ? { do: 'retriage', growth, round: rounds.length + 1 } : undefined;
    }
    case 'person': {
      // The person's own fix needs time to be deployed too.
      const goesOn = countAfter(bug.latest, closure.at + settings.graceHours * HOUR) >= settings.threshold.events;
      const unsaid = notesOf(state, 'persists').length === 0;
      return closure.reason === 'completed' && goesOn && unsaid ? { do: 'persists' } : undefined;
    }
  }
}

function whenOpen({ state, bug, settings, now, watchedSince }: Situation): Step | undefined {
  const quietFor = watchedSince === undefined ? 0 : now - Math.max(bug?.lastSeen ?? 0, state.createdAt, watchedSince);
  const inReview = state.pulls.some((pull) => pull.state === 'open');
  if (quietFor >= settings.staleDays * DAY && !state.touched && !state.assigned && !inReview) {
    return { do: 'stale', round: notesOf(state, 'stale').length + 1 };
  }
  const unjudged = state.header?.verdict === 'untriaged' && notesOf(state, 'triaged').length === 0;
  const wanted = state.labels.includes(LABEL.untriaged) && state.attempt === 0 && !state.stopped && !state.assigned;
  return unjudged && wanted && !state.editedByOthers ? { do: 'triage' } : undefined;
}

function upkeep({ state, now, countsEvery }: Situation, bug: Bug): Step[] {
  const seen = [...state.labels, ...state.removedLabels, ...environmentLabels(state.header?.peaks ?? [])];
  const labels = environmentLabels(bug.environments).filter((label) => !seen.includes(label));
  const shown = notesOf(state, 'counts')[0]?.asOf ?? state.createdAt;
  const countsAreOld = state.state === 'open' && now - shown >= countsEvery && bug.readAt > shown;
  return [
    ...(labels.length > 0 ? [{ do: 'label', labels } as const] : []),
    ...(countsAreOld ? [{ do: 'counts' } as const] : []),
  ];
}

/** What to do on an issue now. At most one step changes its state, and that one comes last. */
export function nextSteps(situation: Situation): Step[] {
  const { state, bug } = situation;
  if (state.locked) return [];
  if (state.owed) return [{ do: 'settle' }];
  const change = state.closure ? bug && whenClosed(situation, bug, state.closure) : whenOpen(situation);
  return [...(bug ? upkeep(situation, bug) : []), ...(change ? [change] : [])];
}
