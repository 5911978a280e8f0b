// From a bug that has passed the threshold to its issue.
import { type Bug, isWaiting, type WaitingBug } from '../bugs/history.ts';
import { isHeld } from '../bugs/outage.ts';
import { locateFrames } from '../code/locate.ts';
import { DAY } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { isProduction } from '../issue/labels.ts';
import type { Source } from '../sources/source.ts';
import { isolated, routeOfService } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { assess } from './assess.ts';
import { triaged } from './comments.ts';
import type { TriageRun } from './context.ts';
import type { IssueDraft } from './drafts.ts';
import { checkFiling, endFiling, filingsOf, openIssue, recordDraft, type Wait } from './filing.ts';
import { countsInWords, draftIssue, type SourceLines } from './issue-text.ts';

const MOST_FRAMES = 5;
/** A change older than this, when the error first appears, is no better a suspect than any other. */
const RECENT = 30 * DAY;
/** One bad bug must not block its repository, and one bad repository must not use up the run. */
const MOST_FAILURES = 3;

const inProduction = (bug: Bug): number => Number(bug.environments.some(({ env }) => isProduction(env)));

/** The bugs that wait for an issue: production first, then by count. */
export function waitingBugs(bugs: readonly Bug[]): WaitingBug[] {
  return bugs.filter(isWaiting).sort((a, b) => inProduction(b) - inProduction(a) || b.total - a.total);
}

/** An issue is worth filing without its extras, so their failure is only a warning. */
async function optional<T>(run: TriageRun, what: string, work: () => Promise<T | undefined>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    run.log.warn('an issue goes without an extra', { what, error });
    return undefined;
  }
}

async function findInSource(run: TriageRun, route: Route, { waiting, firstSeen }: WaitingBug): Promise<SourceLines> {
  const { code } = run.tracker(route.repo);
  const workspace = await run.workspace(route.repo, route.base);
  const frames = (await locateFrames(workspace, waiting.sample, route.folder)).slice(0, MOST_FRAMES);
  const blame = frames[0] && (await code.blame(workspace.commit, frames[0]));
  const suspect = blame && blame.at <= firstSeen && firstSeen - blame.at <= RECENT ? blame : undefined;
  return { commit: workspace.commit, url: code.url, frames, suspect };
}

const sourceOf = (run: TriageRun, { waiting }: WaitingBug): Source | undefined =>
  run.sources.find(({ id }) => id === waiting.source);

async function draftFor(run: TriageRun, bug: WaitingBug, route: Route): Promise<IssueDraft> {
  const { fingerprint, service } = bug;
  const { sample, handle } = bug.waiting;
  const figures = countsInWords(bug);
  const requestLog = (): Promise<string[] | undefined> =>
    optional(run, "the request's log", async () =>
      handle === undefined ? [] : sourceOf(run, bug)?.requestLog?.(handle),
    );
  const lines = await optional(run, 'links to the source', () => findInSource(run, route, bug));
  const assessment = await assess(run, { route, fingerprint, service, sample, figures, requestLog, lastTry: false });
  const issue = draftIssue(bug, route, { sample, assessment, lines });
  const benign = assessment?.verdict === 'benign';
  return {
    issue,
    comment: benign ? triaged(assessment, { billed: true }) : undefined,
    card: { kind: benign ? 'benign' : 'issue', title: issue.title, text: `${service}: ${figures}` },
  };
}

async function fileBug(
  run: TriageRun,
  index: IssueIndex,
  bug: WaitingBug,
  route: Route,
): Promise<{ issue: number } | Wait> {
  const { fingerprint } = bug;
  const filing = { index, filings: await filingsOf(run, index), fingerprint, route };
  const checked = await checkFiling(run, filing, run.config.triage.maxPerRun);
  if (checked !== 'go-on') return checked;
  if (!filing.filings.pending[fingerprint]) await recordDraft(run, filing, await draftFor(run, bug, route));
  const opened = await openIssue(run, filing);
  if ('waiting' in opened) return opened;

  const { handle } = bug.waiting;
  if (handle && opened.url)
    await optional(run, 'a link from its source', async () => sourceOf(run, bug)?.linkBack?.(handle, opened.url));
  await endFiling(run, filing, opened.url);
  return opened;
}

/** Files the waiting bugs, as far as the caps allow. Those of a repository that was not listed go on waiting. */
export async function fileNewBugs(run: TriageRun, indexes: ReadonlyMap<string, IssueIndex>): Promise<void> {
  const failed = new Map<string, number>();
  const waits: Partial<Record<Wait['waiting'], number>> = {};
  for (const bug of waitingBugs(Object.values(run.history.bugs))) {
    const [route, index] = [routeOfService(run, bug.origin), indexes.get(bug.repo)];
    const failures = failed.get(bug.repo) ?? 0;
    if (!index || route?.repo !== bug.repo || isHeld(run.history, bug) || failures >= MOST_FAILURES) continue;
    const result = await isolated(run, bug.repo, () => fileBug(run, index, bug, route));
    if (!result) failed.set(bug.repo, failures + 1);
    else if ('waiting' in result) waits[result.waiting] = (waits[result.waiting] ?? 0) + 1;
    else Object.assign(bug, { issue: result.issue, waiting: undefined });
  }
  if (Object.keys(waits).length > 0) run.log.info('bugs wait for a later run', waits);
}
