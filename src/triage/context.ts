import type { Tool } from '../agent/tool.ts';
import type { BugHistory } from '../bugs/history.ts';
import type { Workspace } from '../code/workspace.ts';
import { DAY, MINUTE, SECOND } from '../config/durations.ts';
import type { Identify } from '../grouping/identify.ts';
import type { Model } from '../models/model.ts';
import type { Source } from '../sources/source.ts';
import { type Context, hasTime } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import type { Filings } from './drafts.ts';

export interface Pace {
  /** The most issues written to in an hour. */
  issuesPerHour: number;
  /** The least time between two updates of an issue's counts. */
  countsEvery: number;
  /** A new comment sends people a notification. */
  notifies: boolean;
}

export interface TriageContext extends Context {
  sources: readonly Source[];
  /** Without one, issues are filed untriaged. */
  model?: Model;
  /** The MCP servers' tools. They are connected to only when a bug is triaged. */
  extraTools(): Promise<Tool[]>;
  pace: Pace;
}

/** At up to three new comments, issues or labels each, this leaves the resolver its share of GitHub's 500 an hour. */
export const GITHUB_PACE: Pace = { issuesPerHour: 120, countsEvery: DAY, notifies: true };

export const FOLDER_PACE: Pace = { issuesPerHour: Number.POSITIVE_INFINITY, countsEvery: 0, notifies: false };

/** One run of the triage job. */
export interface TriageRun extends TriageContext {
  history: BugHistory;
  identify: Identify;
  /** Since when every source has been read without a gap. Undefined when one failed in this run. */
  watchedSince: number | undefined;
  /** Shared by the run's loops, which only read, and closed when it ends. */
  workspace(repo: string, branch?: string): Promise<Workspace>;
  /** Set once the provider has failed or the budget is spent, so that the remaining bugs do not wait on it. */
  modelIsOut: boolean;
  /** How many bugs' issues this run has tried to create. */
  created: number;
  /** The issues that it has created, by `issueKey`. */
  filed: Set<string>;
  filings: Map<IssueIndex, Filings>;
}

/** Counts are kept up with half of the hour's writes at most, so that they never hold up a new bug. */
export function hasRoomForCounts(run: TriageRun): boolean {
  return run.history.writes.length < run.pace.issuesPerHour / 2;
}

/** Whether the run can take on one more issue, with a tool loop if need be. */
export function hasRoom(run: TriageRun): boolean {
  return (
    run.history.writes.length < run.pace.issuesPerHour &&
    hasTime(run, run.config.triage.maxSeconds * SECOND + 2 * MINUTE)
  );
}
