// Finds bursts of errors that are about one database, cache or upstream. Pure.
import { MINUTE } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { isSameDependency, vaguenessOf } from './dependency.ts';
import type { Bug, Dependency, Tick } from './history.ts';

export const BURST = 65 * MINUTE;
/** Fewer errors than this are no flood, and each is worth a look of its own. */
export const FEWEST_ERRORS = 3;
/** Together they need this many times the events that one bug needs. */
const TIMES_THRESHOLD = 2;
/** A symptom that began further from the burst's events has another cause. */
const LEAD = 10 * MINUTE;

/** A bug with no issue. */
export interface Unfiled {
  bug: Bug;
  route: Route;
  /** The events that this run has read of it. */
  ticks: readonly Tick[];
  /** The events that its route's threshold asks for. */
  needs: number;
}

/** Errors about one dependency. */
export interface Group {
  dependency: Dependency;
  errors: Unfiled[];
}

interface Burst {
  errors: Unfiled[];
  /** The time of its last event. */
  lastAt: number;
}

/**
 * How well an error fits those of a dependency, from 0. One that names no server goes by where it occurs: a symptom
 * by its service alone.
 */
export function fitOf(bug: Bug, dependency: Dependency, others: readonly Bug[]): number {
  const shares = (field: 'service' | 'repo' | 'cause'): boolean => others.some((other) => other[field] === bug[field]);
  const isSame = isSameDependency(bug.dependency ?? {}, dependency);
  if (isSame === false) return 0;
  if (shares('service')) return 3;
  if (bug.dependency?.isSymptom) return 0;
  const isNamed = dependency.host !== undefined || dependency.kind !== undefined;
  return (isNamed && shares('repo')) || shares('cause') ? 2 : Number(isSame === true);
}

/** Each error goes to the dependency that it fits best, and those that name theirs most exactly go first. */
export function groupByDependency(unfiled: readonly Unfiled[]): Group[] {
  const groups: (Group & { bugs: Bug[]; from: number; to: number })[] = [];
  const errors = unfiled.flatMap((error) => (error.bug.dependency ? { error, own: error.bug.dependency } : []));
  for (const { error, own } of errors.sort((a, b) => vaguenessOf(a.own) - vaguenessOf(b.own))) {
    const { bug, ticks } = error;
    const [from, to] = [ticks[0]?.at ?? bug.lastSeen, bug.lastSeen];
    const fits = groups.map((group) =>
      from <= group.to + BURST && group.from <= to + BURST ? fitOf(bug, group.dependency, group.bugs) : 0,
    );
    const best = fits.reduce((a, b) => Math.max(a, b), 0);
    const group = best > 0 ? groups[fits.indexOf(best)] : undefined;
    if (!group) {
      if (!own.isSymptom) groups.push({ dependency: own, errors: [error], bugs: [bug], from, to });
      continue;
    }
    group.errors.push(error);
    group.bugs.push(bug);
    if (!own.isSymptom) Object.assign(group, { from: Math.min(from, group.from), to: Math.max(to, group.to) });
  }
  return groups.filter((group) => group.errors.some(({ ticks }) => ticks.length > 0));
}

/** What earlier runs read counts too, so that a burst is seen on any schedule. */
function eventsOf(error: Unfiled): (Tick & { error: Unfiled; isNew: boolean })[] {
  const { bug, ticks } = error;
  const earlier = bug.latest.filter(({ at }) => at < (ticks[0]?.at ?? Number.POSITIVE_INFINITY));
  return [...earlier, ...ticks].map((tick, index) => ({ ...tick, error, isNew: index >= earlier.length }));
}

/** The errors that occurred together, judged by when they were logged and not by when they were read. */
export function burstIn({ errors }: Group): Burst | undefined {
  const evidence = errors.filter(({ bug }) => !bug.dependency?.isSymptom);
  const needed =
    TIMES_THRESHOLD * evidence.reduce((fewest, { needs }) => Math.min(fewest, needs), Number.POSITIVE_INFINITY);
  const events = evidence.flatMap(eventsOf).sort((a, b) => a.at - b.at);
  const inWindow = new Map<Unfiled, number>();
  const inBurst: typeof events = [];
  let [oldest, taken, held] = [0, 0, 0];
  for (const [index, { at, count, error, isNew }] of events.entries()) {
    inWindow.set(error, index);
    held += count;
    for (let event = events[oldest]; event && at - event.at > BURST; event = events[++oldest]) {
      held -= event.count;
      if (inWindow.get(event.error) === oldest) inWindow.delete(event.error);
    }
    if (!isNew || inWindow.size < FEWEST_ERRORS || held < needed) continue;
    for (const event of events.slice(Math.max(oldest, taken), index + 1)) inBurst.push(event);
    taken = index + 1;
  }
  const last = inBurst.at(-1);
  if (!last) return undefined;
  const symptoms = errors.filter(
    ({ bug }) => bug.dependency?.isSymptom && inBurst.some(({ at }) => Math.abs(bug.firstSeen - at) <= LEAD),
  );
  return { errors: [...new Set(inBurst.map(({ error }) => error)), ...symptoms], lastAt: last.at };
}
