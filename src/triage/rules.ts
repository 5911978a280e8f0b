// What the logs mean for a bug that already has an issue. Pure.

import { countAfter } from '../bugs/counts.ts';
import type { Bug } from '../bugs/history.ts';
import { DAY, HOUR } from '../config/durations.ts';
import type { Config } from '../config/schema.ts';
import { environmentLabels, fingerprintLabel, isProduction, LABEL } from '../issue/labels.ts';
import type { Name } from '../issue/markers.ts';
import { type IssueState, mergedPull, notesOf } from '../issue/state.ts';
import type { Closing } from '../issue/types.ts';
import type { Card } from '../notify/card.ts';
import type { Comment } from '../workflow/writes.ts';
import type { Assessment } from './assess.ts';
import * as say from './comments.ts';
import type { Pace } from './context.ts';
import { countsInWords } from './issue-text.ts';

const GROWTH = 10;
/** Silence proves a fix when it lasts this many of the error's average gaps, and twice its longest. */
const PROOF = { averageGaps: 5, longestGaps: 2, atLeast: DAY };

export interface Situation {
  state: IssueState;
  /** The sum of `parts`. Undefined when the store has no event of it. */
  bug: Bug | undefined;
  /** The bugs that count towards the issue, one for each fingerprint. */
  parts: readonly Bug[];
  /** The older open issue that now has the same fingerprint. */
  supersededBy?: number;
  /** How the person's issue that this one duplicates was closed. */
  followed?: Closing;
  settings: Config['triage'];
  pace: Pick<Pace, 'countsEvery' | 'notifies'>;
  now: number;
  /** Since when its logs have been read without a gap. Undefined when this run's reading is incomplete. */
  watchedSince: number | undefined;
  /** The model's answers to what the rules asked, by name. */
  answers?: Record<string, Assessment>;
}

/** What a model is asked about an issue. The answer is recorded under `name`, and the rules then run again with it. */
export interface Ask {
  do: 'ask';
  name: string;
  /** Why, for the model. */
  why: string;
}

/** A comment, whose note brings its labels and state with it. A card is sent with it, once. */
interface Post {
  do: 'post';
  comment: Comment;
  card?: Pick<Card, 'kind' | 'text'>;
}

export type Step =
  | Ask
  | Post
  | { do: 'settle' }
  | { do: 'label'; labels: string[] }
  | { do: 'name'; bugs: Bug[] }
  | { do: 'counts'; comment: Comment };

/** A rule states its condition, its comment and its card in one place. To add one, list it in `RULES`. */
type Rule = (situation: Situation) => Ask | Post | undefined;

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

/** The fix whose merge closed the issue. */
const closingFix = (state: IssueState): ReturnType<typeof mergedPull> =>
  state.closure?.by === 'merge' ? mergedPull(state) : undefined;

/** The revisions that have logged the bug since its fix was merged, and whose commit has not been placed yet. */
export function unplacedRevisions(state: IssueState, bug: Bug): Bug['revisions'] {
  const { mergeCommit, endedAt = 0 } = closingFix(state) ?? {};
  if (mergeCommit === undefined) return [];
  return bug.revisions.filter(
    ({ commit, latest, contains }) => commit && contains[mergeCommit] === undefined && countAfter(latest, endedAt) > 0,
  );
}

const regression: Rule = ({ state, bug, settings }) => {
  const fix = closingFix(state);
  if (!bug || !fix || notesOf(state, 'regression').some(({ pull }) => pull === fix.number)) return undefined;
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
  if (events < settings.threshold.events) return undefined;
  const card = { kind: 'regression', text: `It is back after its fix. ${countsInWords(bug)}` } as const;
  return { do: 'post', comment: say.regression(fix.number, bug, proof), card };
};

const verified: Rule = ({ state, bug, now, watchedSince }) => {
  const fix = closingFix(state);
  if (!bug || !fix || watchedSince === undefined) return undefined;
  const said = [...notesOf(state, 'verified'), ...notesOf(state, 'regression')].some(({ pull }) => pull === fix.number);
  const averageGap = (bug.lastSeen - bug.firstSeen) / Math.max(bug.total - 1, 1);
  const needed = Math.max(PROOF.atLeast, PROOF.averageGaps * averageGap, PROOF.longestGaps * bug.longestGap);
  const quietFor = now - Math.max(bug.lastSeen, fix.endedAt, watchedSince);
  return !said && quietFor >= needed ? { do: 'post', comment: say.verified(fix.number, bug, now) } : undefined;
};

const returned: Rule = ({ state, bug }) => {
  if (!bug || state.closure?.by !== 'stale' || (bug.dueAt ?? 0) <= state.closure.at) return undefined;
  const card = { kind: 'growth', text: `It is back after a long silence. ${countsInWords(bug)}` } as const;
  return { do: 'post', comment: say.returned(notesOf(state, 'stale').length, bug), card };
};

const outgrewHarmless: Rule = ({ state, bug, settings, answers }) => {
  if (!bug || state.closure?.by !== 'harmless') return undefined;
  const rounds = notesOf(state, 'retriaged');
  const [growth] = growthOf(state, bug, settings);
  if (!growth || rounds.some(({ verdict }) => verdict !== 'benign')) return undefined;
  const round = rounds.length + 1;
  const [name, why] = [`retriage-${round}`, `This was closed as harmless, and has since ${growth}. `];
  const answer = answers?.[name];
  if (!answer) return { do: 'ask', name, why };
  const comment = say.retriaged(bug, answer, { round, growth, tried: state.attempt > 0 });
  const card = { kind: 'growth', text: `${why}It is open again. ${countsInWords(bug)}` } as const;
  return { do: 'post', comment, card: answer.verdict === 'benign' ? undefined : card };
};

const persists: Rule = ({ state, bug, settings, followed }) => {
  const closure = state.closure && { ...state.closure, ...followed };
  if (!bug || closure?.by !== 'person' || closure.reason !== 'completed') return undefined;
  // The person's own fix needs time to be deployed too.
  const goesOn = countAfter(bug.latest, closure.at + settings.graceHours * HOUR) >= settings.threshold.events;
  return goesOn && notesOf(state, 'persists').length === 0
    ? { do: 'post', comment: say.persists(bug, closure.duplicateOf) }
    : undefined;
};

/** Whether an open issue is logmend's alone to close. */
const isUnattended = ({ closure, touched, assigned, pulls }: IssueState): boolean =>
  !closure && !touched && !assigned && pulls.every((pull) => pull.state !== 'open');

const duplicate: Rule = ({ state, supersededBy }) =>
  supersededBy !== undefined && isUnattended(state) && notesOf(state, 'duplicate').length === 0
    ? { do: 'post', comment: say.duplicate(supersededBy) }
    : undefined;

const stale: Rule = ({ state, bug, settings, now, watchedSince }) => {
  if (!isUnattended(state) || watchedSince === undefined) return undefined;
  if (now - Math.max(bug?.lastSeen ?? 0, state.createdAt, watchedSince) < settings.staleDays * DAY) return undefined;
  return { do: 'post', comment: say.stale(notesOf(state, 'stale').length + 1, settings.staleDays) };
};

const untriaged: Rule = ({ state, answers }) => {
  const unjudged = state.header?.verdict === 'untriaged' && notesOf(state, 'triaged').length === 0;
  const wanted = state.labels.includes(LABEL.untriaged) && state.attempt === 0 && !state.stopped && !state.assigned;
  if (state.closure || !unjudged || !wanted || state.editedByOthers) return undefined;
  const answer = answers?.triage;
  if (!answer) return { do: 'ask', name: 'triage', why: '' };
  const caveat = 'The model calls this benign. Since people are already looking at it, it stays open.';
  const contested = answer.verdict === 'benign' && state.touched;
  const assessment: Assessment = contested ? { ...answer, verdict: 'needs_info', caveat } : answer;
  return { do: 'post', comment: say.triaged(assessment, { billed: false }) };
};

/** The first that applies decides. */
const RULES: Rule[] = [regression, verified, returned, outgrewHarmless, persists, duplicate, stale, untriaged];

/** The issue's other fingerprints. Its comment remembers those that the store has lost. */
function namesOf({ state, parts }: Situation): Name[] {
  const noted = notesOf(state, 'counts')[0]?.names ?? [];
  const counted = parts.flatMap(({ fingerprint, service, issue, added }): Name | [] => {
    if (issue !== state.number) return { fingerprint, service, why: 'duplicate', from: issue };
    if (fingerprint === state.fingerprint || !(added || state.names[fingerprint])) return [];
    const known = noted.find((name) => name.fingerprint === fingerprint && !name.from)?.why;
    const said = notesOf(state, 'same').some((note) => note.fingerprint === fingerprint);
    return { fingerprint, service, why: added ?? known ?? (said ? 'same' : 'labelled') };
  });
  const names = new Map(
    [...noted.filter(({ fingerprint, from }) => !from && state.names[fingerprint]), ...counted].map((name) => [
      name.fingerprint,
      name,
    ]),
  );
  return [...names.values()]
    .filter(({ fingerprint }) => state.names[fingerprint] !== false)
    .sort((a, b) => a.fingerprint.localeCompare(b.fingerprint));
}

/**
 * A change of names is shown at once. An edit disturbs nobody, but a first comment does: none is made on what a person
 * closed, nor on every issue after an upgrade. There the label and its description are the record.
 */
function countsAreDue({ state, now, pace }: Situation, bug: Bug, names: readonly Name[]): boolean {
  const [shown] = notesOf(state, 'counts');
  const asOf = shown?.asOf ?? state.createdAt;
  if (state.state === 'open' && now - asOf >= pace.countsEvery && bug.readAt > asOf) return true;
  if (shown) return JSON.stringify(shown.names ?? []) !== JSON.stringify(names);
  return (
    state.closure?.by !== 'person' && names.some(({ why }) => why === 'shared' || why === 'duplicate' || !pace.notifies)
  );
}

function upkeep(situation: Situation, bug: Bug): Step[] {
  const { state, parts, now } = situation;
  const seen = [...state.labels, ...state.removedLabels, ...environmentLabels(state.header?.peaks ?? [])];
  const labels = environmentLabels(bug.environments).filter((label) => !seen.includes(label));
  const unlabelled = parts.filter(
    ({ fingerprint, issue, added }) =>
      added && issue === state.number && !(fingerprint in state.names) && !seen.includes(fingerprintLabel(fingerprint)),
  );
  const names = namesOf(situation);
  return [
    ...(unlabelled.length > 0 ? [{ do: 'name', bugs: unlabelled } as const] : []),
    ...(labels.length > 0 ? [{ do: 'label', labels } as const] : []),
    ...(countsAreDue(situation, bug, names) ? [{ do: 'counts', comment: say.counts(bug, names, now) } as const] : []),
  ];
}

/** What to do on an issue now. At most one step changes its state, and that one comes last. */
export function nextSteps(situation: Situation): Step[] {
  const { state, bug } = situation;
  if (state.locked) return [];
  if (state.owed) return [{ do: 'settle' }];
  const change = RULES.map((rule) => rule(situation)).find(Boolean);
  return [...(bug ? upkeep(situation, bug) : []), ...(change ? [change] : [])];
}
