import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/load.ts';
import type { Route } from '../../src/config/schema.ts';
import { LABEL } from '../../src/issue/labels.ts';
import type { Note } from '../../src/issue/markers.ts';
import type { IssueState, PullState } from '../../src/issue/state.ts';
import { choresOn, nextMove } from '../../src/resolve/rules.ts';

const config = parseConfig({
  routes: [
    { match: 'shop', repo: 'acme/shop', push: 'branch' },
    { match: 'mail', repo: 'acme/mail' },
  ],
});
const [PUSHES, PATCHES] = config.routes as [Route, Route];

const queued = (changes: Partial<IssueState> = {}): IssueState => ({
  number: 1,
  url: '',
  title: 'TypeError in total',
  state: 'open',
  labels: [LABEL.fix],
  assigned: false,
  locked: false,
  createdAt: 0,
  updatedAt: 0,
  notes: [],
  pulls: [],
  attempt: 1,
  stopped: false,
  requested: false,
  touched: false,
  overruled: false,
  removedLabels: [],
  ...changes,
});
const said = (...notes: Note[]) => ({ notes: notes.map((note, id) => ({ note, id, at: 0 })) });
const pull = (state: PullState['state']): PullState => ({ number: 7, attempt: 1, url: '', state, createdAt: 0 });

const OWES_CLOSE: IssueState['owed'] = { key: 'merged', effects: [{ type: 'close', reason: 'completed' }] };
const OWES_LABEL: IssueState['owed'] = { key: 'request', effects: [{ type: 'add', label: LABEL.fix }] };

type Case<Given> = [name: string, given: Given, expected: unknown];

describe('the next move on an issue', () => {
  const COUNTS = { asOf: 0, lastSeen: 0, total: 3, days: {} };
  const FIX = { do: 'fix' };
  const waited = (attempt: number, pull: number): Note => ({
    kind: 'counts',
    ...COUNTS,
    wait: { for: 'same-lines', pull },
    waitIn: attempt,
  });

  it.each<Case<Partial<IssueState>>>([
    ['queued', {}, FIX],
    ['closed', { state: 'closed' }, undefined],
    ['without the fix label', { labels: [] }, undefined],
    ['marked for a person', { labels: [LABEL.fix, LABEL.needsHuman] }, undefined],
    ['assigned by a person', { assigned: true, claimed: true }, undefined],
    ['assigned by a bot', { assigned: true }, FIX],
    ["with a person's own pull request", { otherPull: 9 }, undefined],
    ['locked', { locked: true }, undefined],
    ['never queued', { attempt: 0 }, undefined],
    ['called off', { stopped: true }, undefined],
    ["with logmend's own text lost", { bodyIsLost: true }, undefined],
    ['about to be closed', { owed: OWES_CLOSE }, undefined],
    ['about to be labelled', { owed: OWES_LABEL }, FIX],
    ['handed off', said({ kind: 'handoff', attempt: 1 }), undefined],
    ['queued again after a handoff', { attempt: 2, ...said({ kind: 'handoff', attempt: 1 }) }, FIX],
    ['found to need no change', said({ kind: 'closed', attempt: 1 }), undefined],
    ['with an open pull request', { pulls: [pull('open')] }, { do: 'follow-up', pull: pull('open') }],
    ['with a rejected pull request', { pulls: [pull('closed')] }, { do: 'rejected', pull: pull('closed') }],
    ['with a merged pull request', { pulls: [pull('merged')] }, undefined],
    ['queued again after a rejection', { attempt: 2, pulls: [pull('closed')] }, FIX],
    ['whose pull request is gone', said({ kind: 'pull', attempt: 1, pull: 7 }), undefined],
    ['taken over during its review', { claimed: true, pulls: [pull('open')] }, { do: 'follow-up', pull: pull('open') }],
    [
      'queued again beside its open pull request',
      { attempt: 2, pulls: [pull('open')] },
      { do: 'follow-up', pull: pull('open') },
    ],
    ['patched before the route could push', said({ kind: 'patch', attempt: 1 }), FIX],
    ['behind a pull request', said(waited(1, 6)), { do: 'fix', waitsFor: 6 }],
    ['that waited in an earlier attempt', { attempt: 2, ...said(waited(1, 5)) }, FIX],
  ])('%s, on a route that pushes', (_, state, move) => {
    expect(nextMove(queued(state), PUSHES)).toEqual(move);
  });

  it.each<Case<Partial<IssueState>>>([
    ['queued', {}, FIX],
    ['patched', said({ kind: 'patch', attempt: 1 }), undefined],
    ['patched, and the comment deleted', { labels: [LABEL.fix, LABEL.patch] }, undefined],
    ['with a pull request from when it could push', { pulls: [pull('open')] }, undefined],
  ])('%s, on a route that posts patches', (_, state, move) => {
    expect(nextMove(queued(state), PATCHES)).toEqual(move);
  });
});

describe('the chores on an issue', () => {
  const NOTE = { do: 'note', pull: pull('open') };

  it.each<Case<Partial<IssueState>>>([
    ['in order', {}, []],
    ['with effects still owed', { owed: OWES_CLOSE }, [{ do: 'settle' }]],
    ['that does not mention its pull request', { pulls: [pull('open')] }, [NOTE]],
    ['that mentions it', { pulls: [pull('open')], ...said({ kind: 'pull', attempt: 1, pull: 7 }) }, []],
    ['with both', { owed: OWES_LABEL, pulls: [pull('open')] }, [{ do: 'settle' }, NOTE]],
    ['locked', { locked: true, owed: OWES_CLOSE, pulls: [pull('open')] }, []],
  ])('%s', (_, state, chores) => {
    expect(choresOn(queued(state))).toEqual(chores);
  });
});
