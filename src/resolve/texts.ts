// What the resolver and the worker write: comments, commit messages and the pull request.

import { isTest } from '../code/kinds.ts';
import type { Receipt } from '../config/receipt.ts';
import { environmentsIn, LABEL } from '../issue/labels.ts';
import { type Proposal, withMarker } from '../issue/markers.ts';
import { type IssueState, notesOf } from '../issue/state.ts';
import { eventCount, instant, paragraphs, receiptLine, section } from '../issue/wording.ts';
import { plural } from '../text/numbers.ts';
import { redactSource } from '../text/redact.ts';
import { code, commitBody, commitSubject, patchFence, prose, pullFence } from '../text/render.ts';
import type { Comment } from '../workflow/writes.ts';
import type { Fix, Handoff, Outcome } from './outcome.ts';
import type { RepairCause } from './rules.ts';

/** GitHub takes 65,536 characters in a body. */
const LONGEST_PATCH = 45_000;
const TRY_AGAIN = `Remove \`${LABEL.needsHuman}\` to have logmend try again. It reads comments by people with write permission.`;

export function subjectOf({ summary }: Fix): string {
  return commitSubject(summary.trim().split('\n')[0] ?? '') || 'Fix a logged error';
}

export function commitMessage(fix: Fix, issue: number): string {
  const [first = '', ...rest] = fix.summary.trim().split('\n');
  const subject = subjectOf(fix);
  const detail = subject.length < first.trim().length - 1 ? fix.summary : rest.join('\n');
  const body = [fix.rootCause, detail].map((part) => part?.trim() && commitBody(part));
  return `${paragraphs(subject, ...body, `Written by logmend for issue ${issue}.`)}\n`;
}

function filesText({ diff }: Fix): string {
  return `${diff.files.map(({ path }) => code(path)).join(', ')} (+${diff.added} −${diff.removed})`;
}

function testText({ diff }: Fix): string {
  const tests = diff.files.filter(({ path }) => isTest(path)).map(({ path }) => code(path));
  return tests.length > 0 ? `The regression test is in ${tests.join(', ')}.` : 'No test was added.';
}

export function handoff(attempt: number, outcome: Handoff, pull?: number): Comment {
  const { reason, summary, rootCause, whyNot, nextSteps, injection, receipt } = outcome;
  return {
    note: { kind: 'handoff', attempt, pull, injection, receipt },
    text: paragraphs(
      pull === undefined ? '**This needs a person.**' : `**#${pull} needs a person.**`,
      reason && prose(reason),
      reason ? section("The model's summary", summary) : prose(summary),
      section('Root cause', rootCause),
      section('Why it is not automatic', whyNot),
      section('What it would take', nextSteps),
      TRY_AGAIN,
      receiptLine(receipt),
    ),
  };
}

export function closed(attempt: number, { summary, evidence, receipt }: Extract<Outcome, { kind: 'close' }>): Comment {
  return {
    note: { kind: 'closed', attempt, receipt },
    text: paragraphs(
      '**No change is needed.**',
      prose(summary),
      `Evidence: ${evidence
        .slice(0, 20)
        .map(({ path, start }) => code(`${path}:${start}`))
        .join(', ')}`,
      'Reopen this if you disagree. logmend then tries a fix, and does not close it again.',
      receiptLine(receipt),
    ),
  };
}

export function patch(attempt: number, fix: Fix, bytes: Buffer): Comment {
  const text = bytes.toString();
  const tooLong = bytes.length > LONGEST_PATCH;
  const how =
    redactSource(text) === text ? 'Apply it with `git am`.' : 'A credential in it is masked, so apply it by hand.';
  return {
    note: { kind: 'patch', attempt, receipt: fix.receipt },
    text: paragraphs(
      `**Here is a fix, as a patch** to ${filesText(fix)}.`,
      section('Cause', fix.rootCause),
      section('Change', fix.summary),
      `${testText(fix)} logmend runs no code, so nothing here has been run.`,
      tooLong ? 'The patch is too long to show here.' : patchFence(text),
      `${how} On a live route with \`push\` set, it becomes a pull request.`,
      receiptLine(fix.receipt),
    ),
  };
}

export function pullOpened(attempt: number, pull: number, receipt: Receipt | undefined): Comment {
  return { note: { kind: 'pull', attempt, pull, receipt }, text: `A fix is proposed in #${pull}.` };
}

export function waiting(attempt: number, pull: number): Comment {
  return {
    note: { kind: 'waiting', attempt, pull },
    text: `The fix for this changes the same lines as #${pull}, so it waits until that is merged or closed.`,
  };
}

export function repaired(
  round: { attempt: number; cause: RepairCause; from: string },
  pull: number,
  fix: Fix,
): Comment {
  const cause = round.cause === 'ci' ? `CI failed on #${pull}` : `A review asked for changes to #${pull}`;
  return {
    note: { kind: 'repair', ...round, receipt: fix.receipt },
    text: paragraphs(
      `${cause}, so it gets one more commit, to ${filesText(fix)}.`,
      prose(fix.summary),
      receiptLine(fix.receipt),
    ),
  };
}

export function unchecked(pull: number, why: 'no-result' | 'base-is-red'): string {
  const text =
    why === 'no-result'
      ? 'CI did not run on this commit, or gave no result in time. It is marked ready, but nothing has tested it.'
      : 'CI is red, but the same checks fail on the base branch. It is marked ready, and those checks say nothing about it.';
  return withMarker({ kind: 'unchecked', pull }, text);
}

export function held(pull: number, cause: RepairCause): string {
  const wanted = cause === 'ci' ? 'CI fails' : 'A review asks for changes';
  return withMarker(
    { kind: 'held', pull, cause },
    `${wanted}, but this is approved, and logmend never pushes under an approval. Dismiss the approval to have it try, or push the change yourself.`,
  );
}

function errorText(state: IssueState): string | undefined {
  if (!state.header) return undefined;
  const { service, firstSeen, exact } = state.header;
  const total = notesOf(state, 'counts')[0]?.total ?? state.header.total;
  const places = environmentsIn(state.labels).map((env) => code(env));
  const where = places.length > 0 ? `, in ${places.join(' and ')}` : '';
  return `### Error\n\n${eventCount(total, exact)} from ${code(service)}${where}, since ${instant(firstSeen)}.`;
}

export function pullBody(
  state: IssueState,
  fix: Fix,
  parts: { proposal: Proposal; sample: string; hasCi: boolean },
): string {
  const run = parts.hasCi
    ? "this repository's CI is the first to run it"
    : 'this repository has no CI, so nothing has run it';
  const body = paragraphs(
    `Closes #${state.number}`,
    errorText(state),
    pullFence(parts.sample, 1200),
    section('Cause', fix.rootCause),
    section('Change', fix.summary),
    `${plural(fix.diff.files.length, 'file')}: ${filesText(fix)}`,
    `### Test\n\n${testText(fix)}`,
    `### Not checked\n\nA model wrote this from log text, which strangers can influence. logmend runs no code: ${run}. ` +
      'The error was not reproduced.',
    receiptLine(fix.receipt),
  );
  return withMarker(parts.proposal, body);
}
