// What triage says on an issue that already exists.

import type { Bug } from '../bugs/history.ts';
import { DAY, dateOf } from '../config/durations.ts';
import { duration, instant, paragraphs, receiptLine } from '../issue/wording.ts';
import { plural } from '../text/numbers.ts';
import { code } from '../text/render.ts';
import { sparkline } from '../text/sparkline.ts';
import type { Comment } from '../workflow/writes.ts';
import type { Assessment } from './assess.ts';
import { assessmentText, factsOf, peaksOf, WHAT_NEXT } from './issue-text.ts';

const TREND_DAYS = 14;

/** Where the body already shows the receipt, the comment does not count it again. */
export function triaged(assessment: Assessment, { billed }: { billed: boolean }): Comment {
  const { verdict } = assessment;
  const receipt = billed ? undefined : assessment.receipt;
  return {
    note: { kind: 'triaged', verdict, receipt },
    text: paragraphs(assessmentText(assessment), WHAT_NEXT[verdict], receiptLine(receipt)),
  };
}

export function retriaged(
  bug: Bug,
  assessment: Assessment,
  again: { round: number; growth: string; tried: boolean },
): Comment {
  // Only a person starts a second attempt at a fix.
  const verdict = assessment.verdict !== 'benign' && again.tried ? 'needs_human' : assessment.verdict;
  const result = verdict === 'benign' ? 'It still looks harmless, so it stays closed.' : 'It no longer looks harmless.';
  return {
    note: { kind: 'retriaged', round: again.round, verdict, peaks: peaksOf(bug), receipt: assessment.receipt },
    text: paragraphs(
      `This error has ${again.growth}, so it was triaged again. ${result}`,
      factsOf(bug),
      assessmentText(assessment),
      WHAT_NEXT[verdict],
      receiptLine(assessment.receipt),
    ),
  };
}

export function counts(bug: Bug, now: number): Comment {
  const trend = Array.from(
    { length: TREND_DAYS },
    (_, index) => bug.days[dateOf(now - (TREND_DAYS - 1 - index) * DAY)] ?? 0,
  );
  return {
    note: { kind: 'counts', asOf: now, lastSeen: bug.lastSeen, total: bug.total, days: bug.days },
    text: paragraphs(
      `${factsOf(bug)}\n- **Last ${TREND_DAYS} days:** \`${sparkline(trend)}\``,
      `_As of ${instant(now)}. This comment is updated in place._`,
    ),
  };
}

export function persists(bug: Bug): Comment {
  return {
    note: { kind: 'persists' },
    text: paragraphs(
      'This was closed as completed, but the error goes on. logmend leaves the issue closed, and will not say so again.',
      factsOf(bug),
    ),
  };
}

export function stale(round: number, days: number): Comment {
  return {
    note: { kind: 'stale', round },
    text: `There has been no event for ${plural(days, 'day')}, so this is closed. It reopens if the error returns.`,
  };
}

export function returned(round: number, bug: Bug): Comment {
  return {
    note: { kind: 'returned', round },
    text: paragraphs('The error is back, so this is open again.', factsOf(bug)),
  };
}

export function regression(pull: number, bug: Bug, revision: string | undefined): Comment {
  const evidence = revision
    ? `from ${code(revision)}, which contains the fix in #${pull}`
    : `well after the fix in #${pull} was merged. The logs name no commit, so the fix may also not be deployed yet`;
  return {
    note: { kind: 'regression', pull },
    text: paragraphs(`The error is back, ${evidence}.`, factsOf(bug), WHAT_NEXT.needs_human),
  };
}

export function verified(pull: number, bug: Bug, now: number): Comment {
  return {
    note: { kind: 'verified', pull },
    text:
      `The error has stopped since the fix in #${pull}. After ${plural(bug.total, 'event')}, there has been none ` +
      `for ${duration(now - bug.lastSeen)}, which is far longer than any earlier gap.`,
  };
}
