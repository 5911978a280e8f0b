// How far an issue has come, read from its derived state.
import type { Receipt } from '../config/receipt.ts';
import { type IssueState, notesOf } from '../issue/state.ts';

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
