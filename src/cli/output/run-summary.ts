import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../../app/local-run.ts';
import type { Receipt } from '../../config/receipt.ts';
import { fingerprintsIn } from '../../issue/labels.ts';
import type { IssueState } from '../../issue/state.ts';
import { statusOf } from '../../issue/status.ts';
import { undefuse } from '../../text/defuse.ts';
import { dollars, plural } from '../../text/numbers.ts';
import { forTerminal } from '../../text/render.ts';
import { hasPatch, patchFile } from '../../tracker/local/folder.ts';

const MOST_ROWS = 50;

function usage(receipts: readonly Receipt[]): { modelCalls: number; costUsd: number } {
  const total = (field: 'calls' | 'usd'): number => receipts.reduce((sum, receipt) => sum + receipt[field], 0);
  return { modelCalls: total('calls'), costUsd: Number(total('usd').toFixed(8)) };
}

export function runJson({ issues, receipts, waiting, belowThreshold }: RunResult): string {
  const rows = issues.map((issue) => {
    const { number, fingerprint, title, state, labels } = issue;
    const fingerprints = fingerprintsIn(labels);
    return { number, fingerprint, fingerprints, title, state, labels, patch: hasPatch(issue) };
  });
  return JSON.stringify({ issues: rows, ...usage(receipts), waiting, belowThreshold });
}

/** The newest issues, and what the run did. */
export function runText({ issues, receipts, waiting, belowThreshold, config }: RunResult, folder: string): string {
  const shown = issues.slice(-MOST_ROWS);
  const status = (issue: IssueState): string => statusOf(issue, config).name;
  const width = Math.max(0, ...shown.map((issue) => status(issue).length));
  const { modelCalls, costUsd } = usage(receipts);
  const patches = shown.filter(hasPatch).map(({ number }) => patchFile(folder, number));
  const lines = [
    ...shown.map(
      (issue) => `${`${issue.number}`.padStart(4)}  ${status(issue).padEnd(width)}  ${undefuse(issue.title)}`,
    ),
    shown.length > 0 && '',
    `${plural(issues.length, 'issue')} in ${join(folder, 'issues')}. This run: ${plural(modelCalls, 'model call')}, ${dollars(costUsd)}.`,
    belowThreshold > 0 &&
      `Below the threshold of ${plural(config.triage.threshold.events, 'event')}, so not filed: ${plural(belowThreshold, 'error')}.`,
    waiting > 0 && `Past the cap on new issues, so left for a later run: ${plural(waiting, 'bug')}.`,
    ...patches.filter((path) => existsSync(path)).map((path) => `Apply with git am: ${path}`),
  ];
  return lines.flatMap((line) => (line === false ? [] : forTerminal(line))).join('\n');
}
