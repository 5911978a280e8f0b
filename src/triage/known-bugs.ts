import type { Bug } from '../bugs/history.ts';
import { bugKey } from '../bugs/history.ts';
import { DAY } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { LABEL } from '../issue/labels.ts';
import { type IssueState, type Listed, mergedPull } from '../issue/state.ts';
import { assertWritable, isolated, routeOfIssue } from '../workflow/context.ts';
import { type IndexEntry, type IssueIndex, MOST_READINGS } from '../workflow/issue-index.ts';
import type { IssueSnapshot } from '../workflow/snapshot.ts';
import { withIssueLease } from '../workflow/writes.ts';
import { hasRoom, hasRoomForCounts, type TriageRun } from './context.ts';
import { figuresOf } from './issue-text.ts';
import { growthOf, nextSteps, type Step, unplacedRevisions } from './rules.ts';
import { takeStep } from './steps.ts';

interface Known {
  index: IssueIndex;
  entry: IndexEntry;
  route: Route;
  bug: Bug | undefined;
}

function watchedSince(run: TriageRun, route: Route): number | undefined {
  return run.watchedSince === undefined
    ? undefined
    : Math.max(run.watchedSince, run.history.routes[route.match] ?? run.now());
}

function stepsFor(run: TriageRun, { route, bug }: Known, state: IssueState): Step[] {
  const steps = nextSteps({
    state,
    bug,
    settings: run.config.triage,
    countsEvery: run.pace.countsEvery,
    now: run.now(),
    watchedSince: watchedSince(run, route),
  });
  const canAsk = run.model !== undefined && !run.modelIsOut;
  const possible: Partial<Record<Step['do'], boolean>> = {
    triage: canAsk,
    retriage: canAsk,
    counts: hasRoomForCounts(run),
  };
  return steps.filter((step) => possible[step.do] ?? true);
}

/** Whether the rules could ask for anything on an issue, judging by the listing alone. */
function mayNeedSteps(run: TriageRun, { route, bug }: Known, listed: Listed): boolean {
  if (bug) return true;
  const watchedFor = run.now() - (watchedSince(run, route) ?? run.now());
  return (
    listed.state === 'open' &&
    (listed.labels.includes(LABEL.untriaged) || watchedFor >= run.config.triage.staleDays * DAY)
  );
}

/** Lower comes first. Undefined: the issue needs no request. */
function urgency(run: TriageRun, known: Known): number | undefined {
  const { index, entry, bug } = known;
  const state = index.cached(entry);
  if (!state && !mayNeedSteps(run, known, entry.listed)) return undefined;
  // A closed issue whose error goes on may be a regression, which must not queue behind routine updates.
  if (!state) return entry.listed.state === 'closed' && bug && bug.readAt > entry.listed.updatedAt ? 0 : 1;
  if (bug && unplacedRevisions(state, bug).length > 0) return 0;
  const steps = stepsFor(run, known, state);
  if (steps.length === 0) return undefined;
  return steps.every((step) => step.do === 'counts') ? 2 : 0;
}

async function placeRevisions({ repo, state }: IssueSnapshot, bug: Bug): Promise<void> {
  const fix = mergedPull(state)?.mergeCommit ?? '';
  for (const revision of unplacedRevisions(state, bug)) {
    revision.contains[fix] = (await repo.code.contains(revision.commit ?? '', fix)) ?? null;
  }
}

/** An open bug that grows, or reaches production, gets one card for each. */
function tellOfGrowth(run: TriageRun, { route, bug }: Known, state: IssueState | undefined): void {
  if (!bug || state?.state !== 'open') return;
  const news = growthOf(state, bug, run.config.triage).filter((growth) => !bug.told.includes(growth));
  if (news.length === 0) return;
  bug.told.push(...news);
  const text = `It has ${news.join(' and ').replaceAll('`', '')}. ${figuresOf(bug)}`;
  run.cards.push({ kind: 'growth', title: state.title, text, url: state.url, space: route.chat });
}

async function followUp(run: TriageRun, known: Known): Promise<void> {
  const { index, entry, route, bug } = known;
  const { number } = entry.listed;
  const snapshot = await index.read(number);
  if (!snapshot) return;
  if (bug) await placeRevisions(snapshot, bug);
  tellOfGrowth(run, known, snapshot.state);
  const recheck = async (step: Step): Promise<IssueSnapshot | undefined> => {
    const fresh = await index.read(number);
    return fresh && stepsFor(run, known, fresh.state).some((other) => other.do === step.do) ? fresh : undefined;
  };
  for (const step of stepsFor(run, known, snapshot.state)) {
    await assertWritable(index.repo, route);
    if (!(await takeStep(run, { snapshot, route, bug, recheck }, step))) continue;
    run.history.writes.push(run.now());
    run.log.info('issue updated', { repo: index.repo.name, issue: number, step: step.do });
  }
}

function knownBugs(run: TriageRun, index: IssueIndex): Known[] {
  const { name } = index.repo;
  return index.entries().flatMap((entry) => {
    const { listed, gone } = entry;
    const route = routeOfIssue(run, name, listed);
    const bug = run.history.bugs[bugKey(name, listed.fingerprint ?? '')];
    // What this run has just filed needs nothing yet.
    return !route || gone || listed.locked || listed.createdAt > index.listedAt ? [] : { index, entry, route, bug };
  });
}

/** Brings existing issues up to date with the logs. An issue that needs nothing costs no request. */
export async function followUpKnownBugs(run: TriageRun, indexes: readonly IssueIndex[]): Promise<void> {
  const all = indexes.flatMap((index) => knownBugs(run, index));
  for (const known of all) tellOfGrowth(run, known, known.index.cached(known.entry));
  const wanted = all
    .flatMap((known) => {
      const rank = urgency(run, known);
      return rank === undefined ? [] : { known, rank, lastRead: known.entry.read?.at ?? 0 };
    })
    .sort((a, b) => a.rank - b.rank || a.lastRead - b.lastRead);
  for (const { known } of wanted.slice(0, MOST_READINGS)) {
    if (!hasRoom(run)) return;
    const { repo } = known.index;
    await isolated(run, repo.name, () =>
      withIssueLease(run, repo, known.entry.listed.number, () => followUp(run, known)),
    );
  }
}
