// The resolver's last word in a run: each issue's status, and a card for what blocks a whole repository.
import { z } from 'zod';
import { DAY } from '../config/durations.ts';
import type { Wait } from '../issue/markers.ts';
import type { IssueState } from '../issue/state.ts';
import { blockersOf, statusOf } from '../issue/status.ts';
import { cacheAt } from '../platform/documents.ts';
import { plural } from '../text/numbers.ts';
import { assertWritable, type Context } from '../workflow/context.ts';
import { type IssueIndex, issueKey } from '../workflow/issue-index.ts';
import { hasStatusComment, showStatus, statusIsDue } from '../workflow/status-comment.ts';
import { type RoutedIssue, routedIssues, visitIssue } from '../workflow/sweep.ts';
import { wasDoneOn } from '../workflow/writes.ts';
import { canFollowUp } from './follow-up.ts';

/** By `issueKey`: what this run has found issues to wait for. */
export type Waits = Map<string, Wait>;

/** In one repository and run. A long queue behind one obstacle hears of it over several runs. */
const MOST_WRITES = { comments: 10, edits: 50 };
/** An obstacle that comes back sooner than this is the same one, and gets no new card. */
const SAME_BLOCK = 7 * DAY;

interface Standing extends RoutedIssue {
  state: IssueState;
  wait: Wait | undefined;
}

/** The issues whose present state is known without a request. */
function standings(context: Context, index: IssueIndex, waits: Waits): Standing[] {
  return routedIssues(context, index).flatMap((issue) => {
    const { read, listed } = issue;
    const state = read && read.at >= index.listedAt ? read.state : index.cached(issue);
    return state ? { ...issue, state, wait: waits.get(issueKey(index, listed.number)) } : [];
  });
}

async function updateComments(context: Context, issues: readonly Standing[]): Promise<void> {
  const left = { ...MOST_WRITES };
  for (const issue of issues) {
    const { index, state, route, wait } = issue;
    const write = hasStatusComment(state) ? 'edits' : 'comments';
    if (left[write] === 0 || !canFollowUp(context) || !statusIsDue(state, context.config, route, wait)) continue;
    // A comment that someone has deleted is not made again.
    if (write === 'comments' && (await wasDoneOn(context, index.repo, state.number, 'counts'))) continue;
    left[write] -= 1;
    await visitIssue(context, issue, async (snapshot) => {
      await assertWritable(index.repo, route);
      if (snapshot.state.attempt === state.attempt) await showStatus(context, snapshot, route, { wait });
    });
  }
}

async function tellOfBlockers(context: Context, { repo }: IssueIndex, issues: readonly Standing[]): Promise<void> {
  const statuses = issues.map(({ state, route, wait }) => statusOf(state, context.config, route, wait));
  for (const { blocksRepository: name, text, act, issues: count } of blockersOf(statuses)) {
    const lastSeen = cacheAt(context.store, `blockers/${repo.name}/${name}`, z.object({ at: z.number() }));
    const isNew = context.now() - ((await lastSeen.read())?.at ?? 0) > SAME_BLOCK;
    await lastSeen.write({ at: context.now() });
    const first = issues[statuses.findIndex((status) => status.blocksRepository === name)];
    if (!isNew || !first) continue;
    context.log.warn('fixes are blocked', { repo: repo.name, by: name });
    context.cards.push({
      kind: 'blocked',
      title: `${plural(count, 'issue')} in ${repo.name} ${count === 1 ? 'waits' : 'wait'} for a fix`,
      text: `${text} ${act}`.replaceAll('`', ''),
      url: name === 'pull-request-cap' && repo.code.url ? `${repo.code.url}/pulls` : first.state.url,
      space: first.route.chat,
    });
  }
}

export async function showStatuses(context: Context, index: IssueIndex, waits: Waits): Promise<void> {
  const issues = standings(context, index, waits);
  await tellOfBlockers(context, index, issues);
  await updateComments(context, issues);
}
