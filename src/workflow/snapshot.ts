import { deriveState } from '../issue/derive.ts';
import { branchOf } from '../issue/labels.ts';
import { type IssueState, notesOf } from '../issue/state.ts';
import type { Issue, Pull } from '../issue/types.ts';
import type { Repository } from '../tracker/tracker.ts';
import { type Context, routeOfIssue } from './context.ts';

/** One issue and its pull requests, as read just now. */
export interface IssueSnapshot {
  repo: Repository;
  issue: Issue;
  pulls: Pull[];
  state: IssueState;
  /** When the reading began. */
  readAt: number;
}

export type Reader = Pick<Context, 'config' | 'routes' | 'now'>;

/** Undefined when the issue is gone, or is not this App's. */
export async function readSnapshot(
  reader: Reader,
  repo: Repository,
  number: number,
): Promise<IssueSnapshot | undefined> {
  const readAt = reader.now();
  const issue = await repo.issues.get(number);
  if (issue === undefined || issue === 'foreign') return undefined;

  const withoutPulls = deriveState(issue, []);
  const route = routeOfIssue(reader, repo.name, withoutPulls);
  const pulls: Pull[] = [];
  for (let attempt = 1; attempt <= withoutPulls.attempt; attempt++) {
    const noted = notesOf(withoutPulls, 'pull').find((note) => note.attempt === attempt);
    const pull = noted && (await repo.pulls.get(noted.pull));
    if (pull) pulls.push(pull);
    // A crash may have come between opening a pull request and noting it.
    else if (route?.push)
      pulls.push(...(await repo.pulls.from({ branch: branchOf(number, attempt), forkOwner: route.forkOwner })));
  }
  return { repo, issue, pulls, state: pulls.length > 0 ? deriveState(issue, pulls) : withoutPulls, readAt };
}
