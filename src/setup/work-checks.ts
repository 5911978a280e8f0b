// What holds up a whole repository, as the jobs have recorded it.
import { type BugHistory, isWaiting } from '../bugs/history.ts';
import { isHeld } from '../bugs/outage.ts';
import { DAY } from '../config/durations.ts';
import { LABEL } from '../issue/labels.ts';
import { blockersOf, type Status, statusOf } from '../issue/status.ts';
import { plural } from '../text/numbers.ts';
import { type Context, repositoriesOf, routeOfIssue } from '../workflow/context.ts';
import { type IssueIndex, openIndex } from '../workflow/issue-index.ts';
import { type CheckResult, examine, type Finding, ok, warning } from './findings.ts';
import { ASK_AGAIN } from './repository-checks.ts';

type Live = Pick<Context, 'config' | 'routes' | 'tracker' | 'store' | 'lag' | 'now'>;

/** Of the issues that have changed since the jobs read them. The newest are those that wait behind the others. */
const MOST_READINGS = 20;

async function statusesOfQueued(live: Live, index: IssueIndex): Promise<Status[]> {
  const queued = index
    .entries()
    .filter(({ listed, gone }) => !gone && listed.state === 'open' && listed.labels.includes(LABEL.fix));
  const states = queued.flatMap((entry) => index.cached(entry) ?? []);
  for (const { listed } of queued.filter((entry) => !index.cached(entry)).slice(-MOST_READINGS)) {
    const snapshot = await index.read(listed.number);
    if (snapshot) states.push(snapshot.state);
  }
  return states.map((state) => statusOf(state, live.config, routeOfIssue(live, index.repo.name, state)));
}

async function judgeWork(live: Live, index: IssueIndex, waiting: number): Promise<CheckResult> {
  const blockers = blockersOf(await statusesOfQueued(live, index)).map(({ text, act = '', issues }) => ({
    text: `${plural(issues, 'issue')} cannot be worked on. ${text}`,
    act,
  }));
  const { maxPerDay } = live.config.triage;
  const filedToday = index.entries().filter(({ listed }) => live.now() - listed.createdAt < DAY).length;
  if (waiting > 0 && filedToday >= maxPerDay) {
    const text = `${plural(waiting, 'bug')} cannot be filed, because the cap of ${plural(maxPerDay, 'issue')} a day is reached.`;
    blockers.push({ text, act: 'Wait, or raise `triage.maxPerDay`.' });
  }
  if (blockers.length === 0) return ok('nothing holds it up');
  return warning(blockers.map(({ text }) => text).join(' '), blockers.map(({ act }) => act).join(' '));
}

/** Nothing, for a repository that none of the routes of `live` names. */
export async function checkWork(live: Live, history: BugHistory, name: string): Promise<Finding[]> {
  const repo = repositoriesOf(live).find((other) => other.name === name);
  if (!repo) return [];
  const waiting = Object.values(history.bugs).filter(
    (bug) => bug.repo === name && isWaiting(bug) && !isHeld(history, bug),
  );
  return [
    await examine(name, 'work', ASK_AGAIN, async () => judgeWork(live, await openIndex(live, repo), waiting.length)),
  ];
}
