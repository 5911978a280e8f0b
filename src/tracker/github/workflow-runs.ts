// The Actions runs of a commit. They show what check runs do not: a workflow that has no jobs yet, and which run of a
// workflow is the latest.
import { z } from 'zod';
import type { RepoApi } from './repo-api.ts';
import { hasStatus, lacksPermission } from './transport.ts';

const runSchema = z.object({
  id: z.number(),
  workflow_id: z.number(),
  event: z.string(),
  /** Null until it ends. */
  conclusion: z.string().nullable(),
  check_suite_id: z.number().optional(),
});
const runsPage = z.object({ workflow_runs: z.array(runSchema) }).transform((page) => page.workflow_runs);

export type WorkflowRun = z.infer<typeof runSchema>;

/** Newest first. Undefined where there is no Actions, or the App may not read it, which doctor reports. */
export async function readWorkflowRuns(api: RepoApi, commit: string): Promise<WorkflowRun[] | undefined> {
  try {
    return (await api.list('/actions/runs', runsPage, { head_sha: commit })).sort((a, b) => b.id - a.id);
  } catch (error) {
    if (hasStatus(error, 404) || lacksPermission(error)) return undefined;
    throw error;
  }
}

/** A workflow that runs on `push` and on `pull_request` tests two things: the branch, and its merge with the base. */
export const seriesOf = ({ workflow_id, event }: WorkflowRun): string => `${workflow_id} ${event}`;

/**
 * The runs whose jobs may count, newest first. A cancelled run counts only as a workflow's last word. A run that is
 * still to end replaces those before it. One that has ended replaces only the jobs that it did not skip.
 */
export function liveRuns(runs: readonly WorkflowRun[]): WorkflowRun[] {
  const kept = runs.filter((run) => {
    const siblings = runs.filter(({ workflow_id }) => workflow_id === run.workflow_id);
    const hasResult = siblings.some(({ conclusion }) => conclusion !== 'cancelled' && conclusion !== 'skipped');
    const lastCancelled = siblings.find(({ conclusion }) => conclusion === 'cancelled');
    return run.conclusion !== 'cancelled' || (!hasResult && run === lastCancelled);
  });
  const replaces = (later: WorkflowRun, run: WorkflowRun): boolean =>
    later.conclusion === null && later.id > run.id && seriesOf(later) === seriesOf(run);
  return kept.filter((run) => !kept.some((later) => replaces(later, run)));
}

/** Of each series, the newest run that was not skipped. */
export function latestRuns(live: readonly WorkflowRun[]): WorkflowRun[] {
  const started = live.filter(({ conclusion }) => conclusion !== 'skipped');
  return started.filter((run) => run === started.find((newest) => seriesOf(newest) === seriesOf(run)));
}
