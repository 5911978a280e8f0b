import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../src/config/durations.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { Route } from '../../src/config/schema.ts';
import { LABEL } from '../../src/issue/labels.ts';
import type { Note } from '../../src/issue/markers.ts';
import type { IssueState, PullState } from '../../src/issue/state.ts';
import type { Checks, PullActivity } from '../../src/issue/types.ts';
import { choresOn, nextMove, nextPullStep, type PullFacts } from '../../src/resolve/rules.ts';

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
  editedByOthers: false,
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
  const FIX = { do: 'fix' };
  const waited = (attempt: number, pull: number): Note => ({ kind: 'waiting', attempt, pull });

  it.each<Case<Partial<IssueState>>>([
    ['queued', {}, FIX],
    ['closed', { state: 'closed' }, undefined],
    ['without the fix label', { labels: [] }, undefined],
    ['marked for a person', { labels: [LABEL.fix, LABEL.needsHuman] }, undefined],
    ['assigned', { assigned: true }, undefined],
    ['locked', { locked: true }, undefined],
    ['never queued', { attempt: 0 }, undefined],
    ['called off', { stopped: true }, undefined],
    ['edited by someone else', { editedByOthers: true }, undefined],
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
    ['taken over during its review', { assigned: true, pulls: [pull('open')] }, undefined],
    ['patched before the route could push', said({ kind: 'patch', attempt: 1 }), FIX],
    ['behind one pull request, then another', said(waited(1, 5), waited(1, 6)), { do: 'fix', waitsFor: 6 }],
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

describe('the next step on an open pull request', () => {
  interface Given extends Partial<PullActivity>, Partial<Pick<PullFacts, 'checks' | 'baseChecks' | 'reviewers'>> {
    draft?: boolean;
    notes?: Note[];
    now?: number;
  }

  function stepFor({ draft = true, notes = [], now = 0, checks = GREEN, baseChecks, reviewers = [], ...rest }: Given) {
    const activity = {
      pushedByOthers: false,
      pushedAt: 0,
      draftedByOthers: false,
      reviewRequested: false,
      changeRequests: [],
      ownComments: [],
      ...rest,
    };
    const open = { ...pull('open'), body: '', branch: 'auto/fix-1-1', base: 'main', head: 'head', draft };
    const facts = { pull: open, activity, checks, baseChecks, reviewers };
    return nextPullStep(queued(said(...notes)), facts, config.resolve, now);
  }

  const GREEN: Checks = { status: 'green', failed: [] };
  const PENDING: Checks = { status: 'pending', failed: [] };
  const red = (...failed: string[]): Checks => ({ status: 'red', failed });
  const review = (canWrite: boolean): Given => ({
    changeRequests: [{ author: { login: 'reviewer', kind: 'person', canWrite }, text: 'Rename it.' }],
  });
  const repaired = (cause: 'ci' | 'review', from = 'older'): Given => ({
    notes: [{ kind: 'repair', attempt: 1, cause, from }],
  });
  const WAIT = config.resolve.ciWaitMinutes * MINUTE;
  const READY = { do: 'ready' };
  const NO_RESULT = { do: 'ready', unchecked: 'no-result' };
  const REPAIR_CI = { do: 'repair', cause: 'ci' };
  const REPAIR_REVIEW = { do: 'repair', cause: 'review' };

  it.each<Case<Given>>([
    ['green', {}, READY],
    ['green, but made a draft by a person', { draftedByOthers: true }, undefined],
    ['CI still running', { checks: PENDING, now: WAIT - 1 }, undefined],
    ['CI running for too long', { checks: PENDING, now: WAIT }, NO_RESULT],
    ['CI never started', { checks: { status: 'none', failed: [] }, now: WAIT }, NO_RESULT],
    ['CI started again by a later push', { checks: PENDING, pushedAt: MINUTE, now: WAIT }, undefined],
    ['red', { checks: red('test'), baseChecks: GREEN }, REPAIR_CI],
    ['red after it was ready', { checks: red('test'), baseChecks: GREEN, draft: false }, REPAIR_CI],
    ['red after its repair', { checks: red('test'), baseChecks: GREEN, ...repaired('ci') }, { do: 'give-up' }],
    ['red after answering a review', { checks: red('test'), baseChecks: GREEN, ...repaired('review') }, REPAIR_CI],
    ['as red as its base', { checks: red('lint'), baseChecks: red('lint') }, { ...READY, unchecked: 'base-is-red' }],
    ['redder than its base', { checks: red('lint', 'test'), baseChecks: red('lint') }, REPAIR_CI],
    ['a repair announced and not pushed', repaired('ci', 'head'), REPAIR_CI],
    ['changes asked for', review(true), REPAIR_REVIEW],
    ['changes asked for while red', { ...review(true), checks: red('test') }, REPAIR_REVIEW],
    ['changes asked for without write permission', { ...review(false), draft: false }, undefined],
    ['changes asked for a second time', { ...review(true), ...repaired('review'), draft: false }, undefined],
    ['pushed to by someone else', { ...review(true), checks: red('test'), pushedByOthers: true }, undefined],
    ['ready, and its reviewers never asked', { draft: false, reviewers: ['owner'] }, READY],
    ['ready, and its reviewers asked', { draft: false, reviewers: ['owner'], reviewRequested: true }, undefined],
    ['ready, with nobody to ask', { draft: false }, undefined],
  ])('%s', (_, given, step) => {
    expect(stepFor(given)).toEqual(step);
  });
});
