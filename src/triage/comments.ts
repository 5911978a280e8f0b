// What triage says on an issue that already exists.

import type { Bug, WaitingBug } from '../bugs/history.ts';
import { filedError } from '../bugs/samples.ts';
import { DAY, dateOf } from '../config/durations.ts';
import { fingerprintLabel } from '../issue/labels.ts';
import type { Name } from '../issue/markers.ts';
import { duration, instant, paragraphs, receiptLine, section } from '../issue/wording.ts';
import { plural } from '../text/numbers.ts';
import { code } from '../text/render.ts';
import { sparkline } from '../text/sparkline.ts';
import type { Comment } from '../workflow/writes.ts';
import type { Assessment } from './assess.ts';
import { assessmentText, factsOf, peaksOf, sampleBlock, WHAT_NEXT } from './issue-text.ts';

const TREND_DAYS = 14;

/** Where the issue's body already shows the receipt, the comment does not count it again. */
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

export function same(bug: WaitingBug, assessment: Assessment): Comment {
  const { receipt } = assessment;
  return {
    note: { kind: 'same', ...filedError(bug), receipt },
    text: paragraphs(
      'Triage takes this new error for the same bug, so its events now count here. If it is another, remove the label ' +
        `\`${fingerprintLabel(bug.fingerprint)}\`, and it gets its own issue.`,
      factsOf(bug),
      sampleBlock(bug),
      section('Analysis', assessment.analysis),
      receiptLine(receipt),
    ),
  };
}

export function duplicate(of: number): Comment {
  return {
    note: { kind: 'duplicate', of },
    text: `Duplicate of #${of}. Errors are now grouped so that both are one bug, and its events count there.`,
  };
}

const WHY: Record<Name['why'], string> = {
  regrouped: 'The same sample, after an upgrade or a change of grouping rules',
  shared: 'The same error from the same function and file',
  same: 'Triage took it for the same bug',
  duplicate: 'Closed as a duplicate',
  labelled: 'This issue has its label',
};

function namesText(names: readonly Name[]): string {
  const rows = names.map(
    ({ fingerprint, service, why, from }) =>
      `| \`${fingerprint}\` | ${code(service, 80)} | ${WHY[why]}${from ? `: #${from}` : ''} |`,
  );
  const reopen = names.some(({ from }) => from) ? ', or reopen its duplicate' : '';
  return paragraphs(
    'The counts include these other fingerprints:',
    ['| Fingerprint | Service | Why |', '|---|---|---|', ...rows].join('\n'),
    `If one is another bug, remove its \`${fingerprintLabel('')}\` label from this issue${reopen}. It then has an issue of its own.`,
  );
}

export function counts(bug: Bug, names: readonly Name[], now: number): Comment {
  const hasNames = names.length > 0;
  const trend = Array.from(
    { length: TREND_DAYS },
    (_, index) => bug.days[dateOf(now - (TREND_DAYS - 1 - index) * DAY)] ?? 0,
  );
  return {
    note: {
      kind: 'counts',
      asOf: now,
      lastSeen: bug.lastSeen,
      total: bug.total,
      days: bug.days,
      names: hasNames ? [...names] : undefined,
    },
    text: paragraphs(
      `${factsOf(bug)}\n- **Last ${TREND_DAYS} days:** \`${sparkline(trend)}\``,
      hasNames && namesText(names),
      `_As of ${instant(now)}. This comment is updated in place._`,
    ),
  };
}

/** `original` is the person's issue that this one duplicates. */
export function persists(bug: Bug, original: number | undefined): Comment {
  return {
    note: { kind: 'persists' },
    text: paragraphs(
      `${original ? `#${original}` : 'This'} was closed as completed, but the error goes on. logmend leaves the issue closed, and will not say so again.`,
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
