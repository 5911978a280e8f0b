import { SECOND } from '../config/durations.ts';
import { LABEL, VERDICT_LABEL } from '../issue/labels.ts';
import { withLease } from '../platform/lease.ts';
import type { Queue } from '../platform/queue.ts';
import type { Context } from '../workflow/context.ts';
import { type IssueIndex, openIndexes } from '../workflow/issue-index.ts';
import { type RoutedIssue, routedIssues, sweep } from '../workflow/sweep.ts';
import { type Candidate, canFollowUp, followUpAsRead } from './follow-up.ts';
import { publish } from './publish.ts';
import { choresOn, looksQueued, nextMove } from './rules.ts';

/** Whether an issue that has changed since it was last read could need the resolver, judging by the listing. */
function mayNeedMove({ listed, read }: RoutedIssue): boolean {
  const { state, labels, header, createdAt, updatedAt } = listed;
  if (state === 'closed') return labels.includes(LABEL.fix) && (read !== undefined || labels.includes(LABEL.benign));
  const asFiled = header && labels.includes(VERDICT_LABEL[header.verdict]) && updatedAt - createdAt <= 5 * SECOND;
  return looksQueued(listed) || read !== undefined || !asFiled;
}

/** What can be told of an issue without a request: that it is workable, must be read, or needs nothing. */
function sortOut(routed: RoutedIssue): Candidate | 'read' | undefined {
  const state = routed.index.cached(routed);
  if (!state) return mayNeedMove(routed) ? 'read' : undefined;
  // A pull request changes without its issue, even one that people have taken over or logmend has handed off.
  const inReview = state.state === 'open' && state.pulls.some((pull) => pull.state === 'open');
  if (inReview || choresOn(state).length > 0) return 'read';
  const move = nextMove(state, routed.route);
  return move?.do === 'fix' ? { ...routed, repair: false, waitsFor: move.waitsFor } : move && 'read';
}

/** Follows up what has changed, and gathers the work. */
async function gather(context: Context, indexes: readonly IssueIndex[]): Promise<Candidate[]> {
  const issues = indexes.flatMap((index) => routedIssues(context, index));
  const candidates = issues.map(sortOut).filter((sorted) => typeof sorted === 'object');
  await sweep(context, issues, {
    urgency: (issue) => (sortOut(issue) === 'read' ? Number(!looksQueued(issue.listed)) : undefined),
    hasRoom: () => canFollowUp(context),
    async visit(issue, snapshot) {
      const candidate = await followUpAsRead(context, issue, snapshot);
      if (candidate) candidates.push(candidate);
    },
  });
  return candidates;
}

/** One run of the resolver. Resolves to the number of messages, or undefined when another run is still going. */
export function resolve(context: Context, queue: Queue): Promise<number | undefined> {
  return withLease(context, 'resolve', async () => {
    const indexes = [...(await openIndexes(context)).values()];
    const published = await publish(context, queue, await gather(context, indexes));
    for (const index of indexes) await index.save();
    return published;
  });
}
