// How the work on an issue can end. Every step of a fix or a repair returns one of these.

type Obstacle =
  /** The process is near its deadline, or has been asked to stop. */
  | 'time'
  | 'daily-budget'
  /** The model's provider does not answer. */
  | 'provider'
  /** The base branch demands no review. */
  | 'unprotected-base'
  /** GitHub refuses the fix's branch, or a pull request from the fork. */
  | 'branch-refused'
  | 'fork-refused'
  /** The repository has `maxOpenPullRequests`. */
  | 'pull-request-cap'
  /** Another pull request changes the same lines. */
  | 'same-lines'
  /** An earlier try made the same write, or may have, and GitHub does not show it yet. */
  | 'earlier-write'
  /** The pull request's branch is no longer at the commit that was to be repaired. */
  | 'branch-moved';

/** Nothing is lost: the issue stays queued, and a later run of the resolver hands it out again. */
export interface Waiting {
  waiting: Obstacle;
  /** With `same-lines`: that pull request, once it has a number. */
  behind?: number;
}

type Done = 'pull-request' | 'patch' | 'close' | 'handoff' | 'repair';

export type WorkResult =
  | { done: Done }
  | Waiting
  /** `withdrawn`: someone acted on the issue or its pull request while the work went on. */
  | { skipped: 'not-workable' | 'withdrawn' };

export const WITHDRAWN: WorkResult = { skipped: 'withdrawn' };

/** The result of a once-only write, which says whether it was made now. */
export function resultOfWrite(done: Done, wrote: boolean): WorkResult {
  return wrote ? { done } : { waiting: 'earlier-write' };
}
