import { MINUTE, SECOND } from '../config/durations.ts';
import { unfence } from '../text/render.ts';
import { type Effect, effectsOf, MERGE_EFFECTS, REQUEST_EFFECTS, settles, wouldChange } from './effects.ts';
import { fingerprintsIn, LABEL } from './labels.ts';
import { headerSchema, type Note, noteKey, noteSchema, readMarker } from './markers.ts';
import { type IssueState, type Listed, notesOf, type PullState } from './state.ts';
import type { Actor, Issue, IssueSummary, Pull, TimelineEvent } from './types.ts';

/** GitHub closes an issue this soon after a merge, in the name of whoever merged. */
const AUTO_CLOSE = { before: 5 * SECOND, after: MINUTE };

/** `Duplicate of #12`, at the start of a line, as GitHub reads it. */
const DUPLICATE_OF = /^[ \t]*duplicate of #(\d{1,9})\b/im;

/** The state so far, while the timeline is replayed. */
type Replay = Omit<IssueState, keyof Listed | 'editedByOthers'> & {
  /** The current attempt has an outcome. */
  ended: boolean;
  /** Someone took `auto/fix` off, and it has not been put back. */
  unwanted?: boolean;
  /** What the next close would be, if logmend's. */
  closing?: 'merge' | 'harmless' | 'stale' | 'duplicate';
  /** People's "Duplicate of #N" comments since the issue was last opened. */
  marks: { by: Actor; of: number }[];
  closer?: Actor;
  mergedAt?: number;
};

export function listedFrom(issue: IssueSummary): Listed {
  const { number, url, title, state, labels, assigned, locked, createdAt, updatedAt } = issue;
  const header = readMarker(issue.body, headerSchema);
  const fingerprint = header?.fingerprint ?? fingerprintsIn(labels)[0];
  return { number, url, title, state, labels, assigned, locked, createdAt, updatedAt, fingerprint, header };
}

const firstAttempt = ({ header }: Listed): number => (header?.verdict === 'bug' ? 1 : 0);

/** A close that the timeline does not show is taken for the most final kind. */
const unexplainedClosure = ({ updatedAt }: Listed): IssueState['closure'] => ({
  by: 'person',
  at: updatedAt,
  reason: 'not_planned',
});

function owe(replay: Replay, key: string, effects: Effect[]): void {
  if (effects.length > 0) replay.owed = { key, effects };
}

function onNote(replay: Replay, note: Note): void {
  const ofAnEarlierAttempt = 'attempt' in note && note.attempt < replay.attempt;
  if (ofAnEarlierAttempt) return;
  // Whoever asked for this attempt may have lost write permission since.
  if ('attempt' in note && note.attempt > replay.attempt) {
    Object.assign(replay, { attempt: note.attempt, stopped: false, ended: false, requested: true });
  }
  if ('verdict' in note && note.verdict === 'bug' && replay.attempt === 0) replay.attempt = 1;
  if (['pull', 'patch', 'closed', 'handoff', 'regression'].includes(note.kind)) replay.ended = true;
  const effects = effectsOf(note);
  if (effects.some(({ type }) => type === 'close'))
    replay.closing = note.kind === 'stale' || note.kind === 'duplicate' ? note.kind : 'harmless';
  owe(replay, noteKey(note), effects);
}

function onMerge(replay: Replay, pull: PullState): void {
  if (replay.closure) return;
  Object.assign(replay, { closing: 'merge', mergedAt: pull.endedAt, ended: true });
  owe(replay, `merge-${pull.number}`, MERGE_EFFECTS);
}

function onClose(replay: Replay, { at, actor, reason }: Extract<TimelineEvent, { type: 'closed' }>): void {
  const withMerge = reason === 'completed' && at <= (replay.mergedAt ?? 0) + AUTO_CLOSE.after;
  const by = withMerge ? 'merge' : (actor.kind === 'self' && replay.closing) || 'person';
  replay.closure = { by, at, reason };
  replay.closer = actor;
  replay.mergedAt = undefined;
  if (by === 'person') stop(replay);
}

function stop(replay: Replay): void {
  replay.stopped = true;
  replay.owed = undefined;
}

const changes = (event: TimelineEvent, type: 'labeled' | 'unlabeled', label: string): boolean =>
  event.type === type && event.label === label;

/**
 * Removing `needs-human` is only tidying on an issue that is closed, or whose `auto/fix` someone took off. Of closed
 * issues, only those that logmend dismissed yield to `auto/fix`.
 */
function isRequest({ closure, unwanted }: Replay, event: TimelineEvent): boolean {
  if (!event.actor.canWrite) return false;
  if (event.type === 'reopened') return true;
  if (changes(event, 'labeled', LABEL.fix)) return !closure || closure.by === 'harmless' || closure.by === 'stale';
  return !closure && !unwanted && changes(event, 'unlabeled', LABEL.needsHuman);
}

function onOthersAct(replay: Replay, event: TimelineEvent): void {
  if (event.actor.kind === 'person') replay.touched = true;
  if (event.type === 'unlabeled') replay.removedLabels.push(event.label);
  if (changes(event, 'unlabeled', LABEL.fix) || changes(event, 'labeled', LABEL.needsHuman)) stop(replay);
  const request = isRequest(replay, event);
  if (request || event.type === 'reopened') {
    replay.requested = true;
    replay.overruled ||= replay.closure?.by === 'harmless';
  }
  if (!request) return;
  // Reopening, adding one label and removing the other are one request when nothing happened in between.
  if (replay.attempt === 0 || replay.stopped || replay.ended) replay.attempt += 1;
  Object.assign(replay, { stopped: false, ended: false });
  owe(replay, `request-${replay.attempt}-${event.at}`, REQUEST_EFFECTS);
}

/** A bot that takes a fingerprint's label off decides nothing, and neither does deleting the label. */
function onNames(replay: Replay, event: TimelineEvent): void {
  const [name] = 'label' in event ? fingerprintsIn([event.label]) : [];
  const isPerson = event.actor.kind === 'person';
  if (name && (isPerson || event.actor.kind === 'self')) replay.names[name] = event.type === 'labeled';
  if (event.type === 'reopened' || event.type === 'unmarked_as_duplicate') replay.marks = [];
  const of = isPerson && event.type === 'commented' && Number(DUPLICATE_OF.exec(event.body)?.[1]);
  if (of) replay.marks.push({ by: event.actor, of });
}

/** Anyone can comment, so a comment counts only from a writer or from whoever closed the issue. */
function closureOf({ closure, closer, marks, notes }: Replay, issue: Issue): IssueState['closure'] {
  const marked = marks.findLast(({ by }) => by.canWrite || by.login === closer?.login)?.of;
  const picked = closer?.kind === 'person' ? issue.duplicateOf : undefined;
  const noted = closure?.by === 'duplicate' ? notesOf({ notes }, 'duplicate').at(-1)?.of : undefined;
  const duplicateOf = closure?.by === 'merge' ? undefined : (picked ?? marked ?? noted);
  if (!closure || duplicateOf === undefined || duplicateOf === issue.number) return closure;
  return { ...closure, reason: 'duplicate', duplicateOf };
}

function onEvent(replay: Replay, event: TimelineEvent): void {
  onNames(replay, event);
  if (event.actor.kind !== 'self') onOthersAct(replay, event);
  if ('label' in event && event.label === LABEL.fix) replay.unwanted = event.type === 'unlabeled';
  // The label shows a handoff even when someone has deleted its comment.
  if (event.actor.kind === 'self' && changes(event, 'labeled', LABEL.needsHuman)) replay.ended = true;
  if (event.type === 'closed') onClose(replay, event);
  if (event.type === 'reopened') replay.closure = undefined;
  if (replay.owed)
    replay.owed = { ...replay.owed, effects: replay.owed.effects.filter((owed) => !settles(event, owed)) };
  if (event.type !== 'commented' || event.actor.kind !== 'self') return;
  const note = readMarker(event.body, noteSchema);
  if (!note) return;
  replay.notes.push({
    note,
    at: event.at,
    id: event.id,
    sample: note.kind === 'same' ? unfence(event.body) : undefined,
  });
  onNote(replay, note);
}

function pullState({ number, url, state, createdAt, endedAt, mergeCommit, branch }: Pull): PullState {
  return { number, attempt: Number(branch.split('-').at(-1)), url, state, createdAt, endedAt, mergeCommit };
}

/** Whether the issue's state, or a label that controls it, is not yet what its timeline leads to. */
function trails({ timeline }: Issue, { state, labels, header }: Listed): boolean {
  const turn = timeline.findLast(({ type }) => type === 'closed' || type === 'reopened');
  const disagrees = (label: string, atFirst: boolean): boolean => {
    const change = timeline.findLast((event) => 'label' in event && event.label === label);
    return labels.includes(label) !== (change ? change.type === 'labeled' : atFirst);
  };
  return (
    (state === 'closed') !== (turn?.type === 'closed') ||
    disagrees(LABEL.fix, header?.verdict === 'bug') ||
    disagrees(LABEL.needsHuman, false)
  );
}

/** The state of an issue on which nothing has happened since it was filed, but what its listing shows. */
export function presumedState(listed: Listed): IssueState {
  const flags = { editedByOthers: false, stopped: false, requested: false, touched: false, overruled: false };
  const closure = listed.state === 'closed' ? unexplainedClosure(listed) : undefined;
  return {
    ...listed,
    ...flags,
    notes: [],
    pulls: [],
    removedLabels: [],
    names: {},
    attempt: firstAttempt(listed),
    closure,
  };
}

/** The one place where an issue's history is interpreted. */
export function deriveState(issue: Issue, pulls: readonly Pull[]): IssueState {
  const listed = listedFrom(issue);
  const replay: Replay = {
    notes: [],
    pulls: pulls.map(pullState),
    attempt: firstAttempt(listed),
    stopped: false,
    ended: false,
    requested: false,
    touched: issue.editedByOthers,
    overruled: false,
    removedLabels: [],
    names: {},
    marks: [],
  };
  const merges = replay.pulls
    .filter(({ state }) => state === 'merged')
    .sort((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  const mergeUntil = (time: number): void => {
    while (merges[0] && (merges[0].endedAt ?? 0) <= time) onMerge(replay, merges.shift() as PullState);
  };
  for (const event of issue.timeline) {
    mergeUntil(event.at + (event.type === 'closed' ? AUTO_CLOSE.before : 0));
    onEvent(replay, event);
  }
  mergeUntil(Number.POSITIVE_INFINITY);

  const { notes, attempt, requested, overruled, removedLabels, owed, names } = replay;
  // What a trailing timeline lacks may be a person's act, so it is taken for one.
  const trailing = trails(issue, listed);
  const effects = trailing ? [] : (owed?.effects.filter((effect) => wouldChange(issue, effect)) ?? []);
  return {
    ...listed,
    notes,
    pulls: replay.pulls,
    attempt,
    requested,
    overruled,
    removedLabels,
    names,
    editedByOthers: issue.editedByOthers,
    touched: replay.touched || trailing,
    stopped: replay.stopped || trailing,
    closure: issue.state === 'closed' ? (closureOf(replay, issue) ?? unexplainedClosure(listed)) : undefined,
    owed: owed && effects.length > 0 ? { key: owed.key, effects } : undefined,
  };
}
