import type { Bug } from '../bugs/history.ts';
import { endHold, watchForOutage } from '../bugs/outage.ts';
import type { Workspace } from '../code/workspace.ts';
import { HOUR } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { withLease } from '../platform/lease.ts';
import { readHistory, routeOfService, saveHistory } from '../workflow/context.ts';
import { type IssueIndex, openIndexes } from '../workflow/issue-index.ts';
import { collect } from './collect.ts';
import type { TriageContext, TriageRun } from './context.ts';
import { followUpIncidents } from './incidents.ts';
import { followUpKnownBugs } from './known-bugs.ts';
import { fileNewBugs, waitingBugs } from './new-bugs.ts';

export interface TriageResult {
  /** Bugs past the threshold that a cap, a hold or a failure has left for a later run. */
  waiting: number;
  /** Errors that have no issue because they are below the threshold. */
  belowThreshold: number;
}

function unfiledBugs(run: TriageRun, indexes: Map<string, IssueIndex>): [Bug, Route][] {
  return waitingBugs(Object.values(run.history.bugs)).flatMap((bug): [Bug, Route][] => {
    const route = routeOfService(run, bug.origin);
    const index = indexes.get(bug.repo);
    return route && index && !index.find(bug.fingerprint) ? [[bug, route]] : [];
  });
}

async function triageAlone(context: TriageContext): Promise<TriageResult> {
  const history = await readHistory(context.store);
  history.writes = history.writes.filter((at) => context.now() - at < HOUR);
  const workspaces = new Map<string, Promise<Workspace>>();
  const workspace = (repo: string, branch?: string): Promise<Workspace> => {
    const key = `${repo} ${branch ?? ''}`;
    const opening =
      workspaces.get(key) ?? context.tracker(repo).code.checkout(branch === undefined ? undefined : { branch });
    workspaces.set(key, opening);
    return opening;
  };
  const run: TriageRun = {
    ...context,
    history,
    workspace,
    watchedSince: await collect(context, history),
    modelIsOut: false,
    created: 0,
    filings: new Map(),
  };

  const indexes = await openIndexes(run);
  endHold(history, run.now(), run.watchedSince !== undefined);
  watchForOutage(history, unfiledBugs(run, indexes), run.config.triage.outage, run.now());
  // From here on a crash loses nothing: the waiting bugs are saved with the cursors that passed them.
  await saveHistory(run.store, history);
  try {
    await followUpIncidents(run, indexes);
    await fileNewBugs(run, indexes);
    await followUpKnownBugs(run, [...indexes.values()]);
  } finally {
    await Promise.allSettled([...workspaces.values()].map(async (opening) => (await opening).close()));
  }
  for (const index of indexes.values()) await index.save();
  await saveHistory(run.store, history);

  const unfiled = Object.values(history.bugs).filter(({ issue }) => issue === undefined);
  const waiting = waitingBugs(unfiled).length;
  return { waiting, belowThreshold: unfiled.length - waiting };
}

/** One run of triage: from logs to issues. Undefined when another run is still going. */
export function triage(context: TriageContext): Promise<TriageResult | undefined> {
  return withLease(context, 'triage', () => triageAlone(context));
}
