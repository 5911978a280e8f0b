// How long a deployment keeps what only grows. A bucket does this by the rules in terraform/store.tf, which are the same.
import { existsSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DAY } from '../config/durations.ts';

export const PREFIXES_BY_DAYS: Record<number, string[]> = {
  7: ['live/leases/', 'dry-run/leases/'],
  30: ['transcripts/'],
  90: ['spend/', 'live/intents/', 'live/verdicts/', 'dry-run/intents/', 'dry-run/verdicts/'],
};

/** A folder goes only if nothing has been added to it for as long, so not while another process is using it. */
function expire(folder: string, before: number): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stat = statSync(path, { throwIfNoEntry: false });
    const isOld = stat !== undefined && stat.mtimeMs < before;
    if (stat?.isDirectory()) {
      expire(path, before);
      if (isOld && readdirSync(path).length === 0) rmdirSync(path);
    } else if (isOld) rmSync(path, { force: true });
  }
}

export function expireInFolder(root: string, now: number): void {
  for (const [days, prefixes] of Object.entries(PREFIXES_BY_DAYS)) {
    for (const folder of prefixes.map((prefix) => join(root, prefix)).filter(existsSync))
      expire(folder, now - Number(days) * DAY);
  }
}
