// The one pass over existing issues, which triage and the resolver each make with their own rules.
import type { Route } from '../config/schema.ts';
import { type Context, isolated, routeOfIssue } from './context.ts';
import type { IndexEntry, IssueIndex } from './issue-index.ts';
import type { IssueSnapshot } from './snapshot.ts';
import { withIssueLease } from './writes.ts';

/** In one sweep. Reading an issue takes about four requests, of GitHub's 5,000 an hour. */
export const MOST_READINGS = 200;

/** An issue that this context may write to. */
export interface RoutedIssue extends IndexEntry {
  index: IssueIndex;
  route: Route;
}

interface Sweep<Issue extends RoutedIssue> {
  /** Judges without a request. Lower is visited first. Undefined: the issue needs nothing. */
  urgency(issue: Issue): number | undefined;
  hasRoom(): boolean;
  visit(issue: Issue, snapshot: IssueSnapshot): Promise<void>;
}

export function routedIssues(context: Context, index: IssueIndex): RoutedIssue[] {
  return index.entries().flatMap((entry) => {
    const route = !entry.gone && !entry.listed.locked && routeOfIssue(context, index.repo.name, entry.listed);
    return route ? { ...entry, index, route } : [];
  });
}

/** Reads an issue under its lease, and works on it. Undefined when it is gone, another process has it, or it fails. */
export function visitIssue<T>(
  context: Context,
  { index, listed }: Pick<RoutedIssue, 'index' | 'listed'>,
  work: (snapshot: IssueSnapshot) => Promise<T>,
): Promise<T | undefined> {
  return isolated(context, index.repo.name, () =>
    withIssueLease(context, index.repo, listed.number, async () => {
      const snapshot = await index.read(listed.number);
      return snapshot && work(snapshot);
    }),
  );
}

/** Visits the issues that need it: the most urgent first, and among equals the one that was read longest ago. */
export async function sweep<Issue extends RoutedIssue>(
  context: Context,
  issues: readonly Issue[],
  { urgency, hasRoom, visit }: Sweep<Issue>,
): Promise<void> {
  const wanted = issues
    .flatMap((issue) => {
      const rank = urgency(issue);
      return rank === undefined ? [] : { issue, rank };
    })
    .sort((a, b) => a.rank - b.rank || (a.issue.read?.at ?? 0) - (b.issue.read?.at ?? 0));
  for (const { issue } of wanted.slice(0, MOST_READINGS)) {
    if (!hasRoom()) return;
    await visitIssue(context, issue, (snapshot) => visit(issue, snapshot));
  }
}
