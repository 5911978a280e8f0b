// How far an issue has come, read from its derived state.
import type { Receipt } from '../config/receipt.ts';
import { LABEL } from '../issue/labels.ts';
import { type IssueState, isVerified, notesOf } from '../issue/state.ts';

export const STATUS_NAMES = {
  unfiled: 'No issue',
  untriaged: 'Not triaged',
  incident: 'Incident',
  needs_info: 'Needs information',
  queued: 'Queued for a fix',
  open: 'Left to people',
  needs_human: 'Needs a person',
  possible_injection: 'Possible injection',
  regression: 'Regression',
  patch: 'Patch ready',
  pull_request: 'In review',
  merged: 'Merged',
  verified: 'Verified',
  harmless: 'Closed as harmless',
  stale: 'Went quiet',
  duplicate: 'Duplicate',
  closed: 'Closed by a person',
} as const;
export type Status = keyof typeof STATUS_NAMES;

const CLOSED_STATUS = {
  merge: 'merged',
  harmless: 'harmless',
  stale: 'stale',
  person: 'closed',
  bot: 'closed',
  duplicate: 'duplicate',
} as const;

/** The first label that an open issue carries decides. */
const OPEN_STATUS: [string, Status][] = [
  [LABEL.injection, 'possible_injection'],
  [LABEL.regression, 'regression'],
  [LABEL.needsHuman, 'needs_human'],
  [LABEL.patch, 'patch'],
  [LABEL.fix, 'queued'],
  [LABEL.needsInfo, 'needs_info'],
  [LABEL.untriaged, 'untriaged'],
  [LABEL.incident, 'incident'],
];

export function statusOf(state: IssueState | undefined): Status {
  if (!state) return 'unfiled';
  if (state.closure?.reason === 'duplicate') return 'duplicate';
  if (state.closure) return isVerified(state) ? 'verified' : CLOSED_STATUS[state.closure.by];
  if (state.pulls.some((pull) => pull.state === 'open')) return 'pull_request';
  const status = OPEN_STATUS.find(([label]) => state.labels.includes(label))?.[1] ?? 'open';
  return status === 'queued' && (state.stopped || state.claimed) ? 'open' : status;
}

/** Triage called it benign, or the fixer closed it with evidence. */
export function wasCalledHarmless(state: IssueState): boolean {
  const verdicts = [state.header, ...notesOf(state, 'triaged')].map((marker) => marker?.verdict);
  return verdicts.includes('benign') || notesOf(state, 'closed').length > 0;
}

export function firstPatchAt({ notes }: IssueState): number | undefined {
  return notes.find(({ note }) => note.kind === 'patch')?.at;
}

export function receiptsOf({ header, notes }: IssueState): Receipt[] {
  const markers = [header ?? {}, ...notes.map(({ note }) => note)];
  return markers.flatMap((marker: { kind?: string; receipt?: Receipt }) => marker.receipt ?? []);
}
