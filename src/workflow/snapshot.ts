import type { Route } from '../config/schema.ts';
import { deriveState, listedFrom } from '../issue/derive.ts';
import { branchOf } from '../issue/labels.ts';
import { type IssueState, notesOf } from '../issue/state.ts';
import type { FollowedPull, Issue, Pull } from '../issue/types.ts';
import type { Repository } from '../tracker/tracker.ts';
import { type Context, routeOfIssue } from './context.ts';

/** One issue and its pull requests, as read just now. */
export interface IssueSnapshot {
  repo: Repository;
  issue: Issue;
  pulls: FollowedPull[];
  state: IssueState;
  /** When the reading began. */
  readAt: number;
}

export type Reader = Pick<Context, 'config' | 'routes' | 'now'>;

/** Someone's pull request that was merged into another branch has fixed nothing yet. */
async function withoutSideMerges(repo: Repository, issue: Issue, route: Route | undefined): Promise<Issue> {
  if (!issue.otherPulls?.some(({ merge }) => merge)) return issue;
  const bases = [route?.base, (await repo.facts()).defaultBranch];
  return { ...issue, otherPulls: issue.otherPulls.filter(({ merge }) => !merge || bases.includes(merge.base)) };
}

async function pullsOfAttempt(
  repo: Repository,
  state: IssueState,
  attempt: number,
  route: Route | undefined,
): Promise<Pull[]> {
  const noted = notesOf(state, 'pull').find((note) => note.attempt === attempt);
  const pull = noted && (await repo.pulls.get(noted.pull));
  if (pull) return [pull];
  // A crash may have come between opening a pull request and noting it.
  return route?.push ? repo.pulls.from({ branch: branchOf(state.number, attempt), forkOwner: route.forkOwner }) : [];
}

/** Undefined when the issue is gone, or is not this App's. */
export async function readSnapshot(
  reader: Reader,
  repo: Repository,
  number: number,
): Promise<IssueSnapshot | undefined> {
  const readAt = reader.now();
  const found = await repo.issues.get(number);
  if (found === undefined || found === 'foreign') return undefined;

  const route = routeOfIssue(reader, repo.name, listedFrom(found));
  const issue = await withoutSideMerges(repo, found, route);
  const pulls: FollowedPull[] = [];
  let state = deriveState(issue, pulls);
  // How a pull request ended can start the next attempt.
  for (let attempt = 1; attempt <= state.attempt; attempt++) {
    for (const pull of await pullsOfAttempt(repo, state, attempt, route)) {
      if (pulls.some((known) => known.number === pull.number)) continue;
      pulls.push({ ...pull, activity: await repo.pulls.activity(pull.number) });
      state = deriveState(issue, pulls);
    }
  }
  return { repo, issue, pulls, state, readAt };
}
