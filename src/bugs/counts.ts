// Adds a source's clusters to what is known of each bug. Pure: it only changes the history that it is given.
import { DAY, dateOf, HOUR, MINUTE } from '../config/durations.ts';
import type { Config, Route } from '../config/schema.ts';
import { clipEvent } from '../grouping/clip.ts';
import type { Cluster, Tick } from '../sources/source.ts';
import { redact } from '../text/redact.ts';
import type { Bug } from './history.ts';
import { type BugHistory, bugKey } from './history.ts';
import { inOrder, lastEvents, sum, windows } from './ticks.ts';

type Threshold = Config['triage']['threshold'];

export const SAMPLE_CHARS = 8000;
const DAYS_KEPT = 30;
/** Environment names come from logs, and each becomes a label. */
const MOST_ENVIRONMENTS = 10;
const MOST_REVISIONS = 12;
/** A bug with no issue is forgotten after this much silence, or the threshold's days if they are more. */
const FORGET_AFTER = 8 * DAY;
const MOST_BELOW_THRESHOLD = 50_000;

export interface Counting {
  source: string;
  now: number;
  threshold: Threshold;
}

function newBug({ identity, service }: Cluster, repo: string, at: number): Bug {
  return {
    fingerprint: identity.fingerprint,
    repo,
    title: redact(identity.title),
    service: redact(identity.service),
    origin: redact(service),
    exact: true,
    total: 0,
    firstSeen: at,
    lastSeen: at,
    readAt: at,
    longestGap: 0,
    days: {},
    latest: [],
    environments: [],
    revisions: [],
    told: [],
  };
}

function countOverTime(bug: Bug, ticks: Tick[]): void {
  for (const { at, count } of ticks) {
    bug.longestGap = Math.max(bug.longestGap, at - bug.lastSeen);
    bug.firstSeen = Math.min(bug.firstSeen, at);
    bug.lastSeen = Math.max(bug.lastSeen, at);
    bug.total += count;
    const date = dateOf(at);
    bug.days[date] = (bug.days[date] ?? 0) + count;
  }
  const cutOff = dateOf(bug.lastSeen - DAYS_KEPT * DAY);
  bug.days = Object.fromEntries(Object.entries(bug.days).filter(([date]) => date > cutOff));
}

function countInEnvironment(bug: Bug, name: string, ticks: Tick[]): void {
  const env = redact(name)
    .toLowerCase()
    .replace(/[^\w.-]+/g, '-')
    .slice(0, 46);
  let known = bug.environments.find((other) => other.env === env);
  if (!known) {
    if (bug.environments.length >= MOST_ENVIRONMENTS) return;
    known = { env, total: 0, peak: 0, lastHour: [] };
    bug.environments.push(known);
  }
  const recent = inOrder(known.lastHour, ticks);
  known.total += sum(ticks);
  known.peak = windows(recent, HOUR).reduce((peak, { count }) => Math.max(peak, count), known.peak);
  known.lastHour = recent.filter(({ at }) => at >= bug.lastSeen - HOUR);
}

function countInRevision(bug: Bug, { revision, commit }: Cluster, ticks: Tick[], events: number): void {
  const name = revision && redact(revision);
  const known = bug.revisions.find((other) => other.name === name && other.commit === commit);
  const counted = {
    name,
    commit,
    contains: known?.contains ?? {},
    firstSeen: Math.min(known?.firstSeen ?? Number.POSITIVE_INFINITY, ticks[0]?.at ?? bug.lastSeen),
    latest: lastEvents(inOrder(known?.latest ?? [], ticks), events),
  };
  bug.revisions = [...bug.revisions.filter((other) => other !== known), counted].slice(-MOST_REVISIONS);
}

/** The last time at which the bug passed the threshold, now that it has these ticks too. */
function passesAt(bug: Bug, ticks: Tick[], { events, minutes, days, outOfDays }: Threshold): number | undefined {
  const cutOff = dateOf(bug.lastSeen - outOfDays * DAY);
  if (Object.keys(bug.days).filter((date) => date > cutOff).length >= days) return bug.lastSeen;
  return windows(ticks, minutes * MINUTE).findLast(({ count }) => count >= events)?.at;
}

function addToBug(bug: Bug, clusters: [Cluster, Route][], { source, now, threshold }: Counting): void {
  const ticks = inOrder(...clusters.map(([cluster]) => cluster.ticks));
  countOverTime(bug, ticks);
  for (const [cluster, route] of clusters) {
    const own = inOrder(cluster.ticks);
    countInEnvironment(bug, route.env ?? cluster.env ?? '', own);
    countInRevision(bug, cluster, own, threshold.events);
    bug.exact &&= cluster.exact;
  }
  const recent = inOrder(bug.latest, ticks);
  const dueAt = passesAt(bug, recent, threshold);
  const [busiest] = clusters.reduce((a, b) => (sum(b[0].ticks) > sum(a[0].ticks) ? b : a));
  Object.assign(bug, { latest: lastEvents(recent, threshold.events), readAt: now, link: busiest.link ?? bug.link });
  if (dueAt === undefined) return;
  bug.dueAt = Math.max(dueAt, bug.dueAt ?? dueAt);
  if (bug.issue !== undefined) return;
  bug.waiting ??= { sample: clipEvent(redact(busiest.sample), SAMPLE_CHARS), source, handle: busiest.handle };
}

export function addClusters(history: BugHistory, routed: [Cluster, Route][], counting: Counting): void {
  const byBug = new Map<string, [Cluster, Route][]>();
  for (const [cluster, route] of routed) {
    const key = bugKey(route.repo, cluster.identity.fingerprint);
    const firstSeen = inOrder(cluster.ticks)[0]?.at ?? counting.now;
    history.bugs[key] ??= newBug(cluster, route.repo, firstSeen);
    const group = byBug.get(key) ?? [];
    group.push([cluster, route]);
    byBug.set(key, group);
  }
  for (const [key, clusters] of byBug) addToBug(history.bugs[key] as Bug, clusters, counting);
}

/** Drops the bugs that have no issue and have stopped. Those that occur again start afresh. */
export function forgetStopped(history: BugHistory, now: number, threshold: Threshold): void {
  const silence = Math.max(FORGET_AFTER, threshold.outOfDays * DAY);
  const unfiled = Object.entries(history.bugs).filter(([, bug]) => bug.issue === undefined);
  const belowThreshold = unfiled.filter(([, bug]) => !bug.waiting).sort(([, a], [, b]) => b.readAt - a.readAt);
  const stopped = unfiled.filter(([, bug]) => now - bug.readAt > silence);
  for (const [key] of [...stopped, ...belowThreshold.slice(MOST_BELOW_THRESHOLD)]) delete history.bugs[key];
}
