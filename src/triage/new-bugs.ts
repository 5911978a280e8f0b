import type { Bug } from '../bugs/history.ts';
import { isHeld } from '../bugs/outage.ts';
import type { Route } from '../config/schema.ts';
import { isProduction } from '../issue/labels.ts';
import type { Source } from '../sources/source.ts';
import { isolated, routeOfService } from '../workflow/context.ts';
import { assess } from './assess.ts';
import { triaged } from './comments.ts';
import { hasRoom, type TriageRun } from './context.ts';
import type { Draft, Filer } from './filing.ts';
import { draftIssue, figuresOf } from './issue-text.ts';
import { findOrigin } from './origin.ts';

type Waiting = Bug & Required<Pick<Bug, 'waiting'>>;

const inProduction = (bug: Bug): number => Number(bug.environments.some(({ env }) => isProduction(env)));

/** The bugs that wait for an issue: production first, then by count. */
export function waitingBugs(bugs: readonly Bug[]): Waiting[] {
  return bugs
    .filter((bug): bug is Waiting => bug.waiting !== undefined)
    .sort((a, b) => inProduction(b) - inProduction(a) || b.total - a.total);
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

async function draftFor(run: TriageRun, bug: Waiting, route: Route, source: Source | undefined): Promise<Draft> {
  const { fingerprint, service } = bug;
  const { sample, handle } = bug.waiting;
  const figures = figuresOf(bug);
  const requestLog = (): Promise<string[] | undefined> =>
    optional(run, "the request's log", async () => (handle === undefined ? [] : source?.requestLog?.(handle)));
  const origin = await optional(run, 'links to the source', () => findOrigin(run, route, sample, bug.firstSeen));
  const assessment = await assess(run, { route, fingerprint, service, sample, figures, requestLog, lastTry: false });
  const issue = draftIssue(bug, route, { sample, assessment, origin });
  const benign = assessment?.verdict === 'benign';
  return {
    issue,
    comment: benign ? triaged(assessment, { billed: true }) : undefined,
    card: { kind: benign ? 'benign' : 'issue', title: issue.title, text: `${service}: ${figures}` },
  };
}

/** Files the waiting bugs, as far as the caps allow. `filerOf` is undefined for a repository that was not listed. */
export async function fileNewBugs(
  run: TriageRun,
  filerOf: (repo: string) => Promise<Filer | undefined>,
): Promise<void> {
  let created = 0;
  const failed = new Map<string, number>();
  for (const bug of waitingBugs(Object.values(run.history.bugs))) {
    const route = routeOfService(run, bug.origin);
    const failures = failed.get(bug.repo) ?? 0;
    // One bad bug must not block its repository, and one bad repository must not use up the run.
    if (route?.repo !== bug.repo || isHeld(run.history, bug) || failures >= 3) continue;
    const source = run.sources.find(({ id }) => id === bug.waiting.source);
    const { handle } = bug.waiting;
    const result = await isolated(run, bug.repo, async () => ({
      issue: await (await filerOf(bug.repo))?.({
        fingerprint: bug.fingerprint,
        route,
        mayCreate: created < run.config.triage.maxPerRun && hasRoom(run),
        draft: () => draftFor(run, bug, route, source),
        onCreate: () => created++,
        onFiled: (url) =>
          optional(run, 'a link from its source', async () =>
            handle && url ? source?.linkBack?.(handle, url) : undefined,
          ),
      }),
    }));
    if (!result) failed.set(bug.repo, failures + 1);
    if (result?.issue !== undefined) Object.assign(bug, { issue: result.issue, waiting: undefined });
  }
}
