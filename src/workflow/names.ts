// An issue owns a set of fingerprints, its names. GitHub records them; this reads them from the index.
import type { Bug } from '../bugs/history.ts';
import { fingerprintsIn } from '../issue/labels.ts';
import { notesOf } from '../issue/state.ts';
import type { IndexEntry, IssueIndex } from './issue-index.ts';

/**
 * The fingerprint that an issue was filed for cannot be taken off, and without its marker that could be any of them.
 * The listing may be newer than the last reading, and a label that is back on is then believed.
 */
export function isTakenOff({ listed, read }: IndexEntry, fingerprint: string): boolean {
  const isBack = listed.updatedAt > (read?.state.updatedAt ?? 0) && fingerprintsIn(listed.labels).includes(fingerprint);
  const isAdded = listed.header !== undefined && fingerprint !== listed.fingerprint;
  return isAdded && read?.state.names[fingerprint] === false && !isBack;
}

/** The fingerprints that were added to an issue since it was filed, and not taken off. */
export function addedNames(entry: IndexEntry): string[] {
  const { listed, read } = entry;
  const noted = read ? notesOf(read.state, 'same').map(({ fingerprint }) => fingerprint) : [];
  const names = new Set([...fingerprintsIn(listed.labels), ...noted, ...Object.keys(read?.state.names ?? {})]);
  return [...names].filter((name) => name !== listed.fingerprint && !isTakenOff(entry, name));
}

export function duplicateOf({ listed, read }: IndexEntry): number | undefined {
  return listed.state === 'closed' ? read?.state.closure?.duplicateOf : undefined;
}

/** The issue that an issue's events count towards: itself, or the last of logmend's in its chain of duplicates. */
export function countingIssue(index: IssueIndex, number: number): number {
  const chain = [number];
  for (let entry = index.entry(number); entry; ) {
    entry = index.entry(duplicateOf(entry) ?? 0);
    if (entry && chain.includes(entry.listed.number))
      return Math.min(...chain.slice(chain.indexOf(entry.listed.number)));
    if (entry) chain.push(entry.listed.number);
  }
  return chain.at(-1) ?? number;
}

/** By issue number, the bugs whose events count towards it. The one that it was filed for comes first. */
export function bugsByIssue(index: IssueIndex, bugs: readonly Bug[]): Map<number, Bug[]> {
  const byIssue = new Map<number, Bug[]>();
  for (const bug of bugs) {
    const owner = bug.repo === index.repo.name ? index.entry(bug.issue ?? 0) : undefined;
    if (!owner || isTakenOff(owner, bug.fingerprint)) continue;
    const number = countingIssue(index, owner.listed.number);
    const others = byIssue.get(number) ?? [];
    byIssue.set(
      number,
      index.entry(number)?.listed.fingerprint === bug.fingerprint ? [bug, ...others] : [...others, bug],
    );
  }
  return byIssue;
}
