import { addSightings, type Occurrence, type Sighting, sightingOf } from '../bugs/counts.ts';
import { noteReading } from '../bugs/coverage.ts';
import type { BugHistory } from '../bugs/history.ts';
import { DAY } from '../config/durations.ts';
import { FINGERPRINT_VERSION } from '../grouping/fingerprint.ts';
import type { Identify } from '../grouping/identify.ts';
import { UsageError } from '../text/errors.ts';
import { fail, routeOfService } from '../workflow/context.ts';
import type { TriageContext } from './context.ts';

/** After a longer gap, silence proves nothing and a wave of errors is a backlog, not an outage. */
const LONGEST_GAP = 2 * DAY;

interface Collected {
  /** Since when all sources have been watched. Undefined if one failed. */
  watchedSince: number | undefined;
  occurrences: Occurrence[];
}

/**
 * Reads every source into the history. A source that fails keeps its cursor, so the next run reads that window.
 */
export async function collect(context: TriageContext, history: BugHistory, identify: Identify): Promise<Collected> {
  const wants = (service: string): boolean => routeOfService(context, service) !== undefined;
  const now = context.now();
  history.routes = Object.fromEntries(context.routes.map(({ match }) => [match, history.routes[match] ?? now]));

  if (history.algorithm.version !== FINGERPRINT_VERSION)
    history.algorithm = { version: FINGERPRINT_VERSION, since: now };

  const watchedSince: (number | undefined)[] = [];
  const occurrences: Occurrence[][] = [];
  for (const source of context.sources) {
    const last = history.sources[source.id];
    const reading = await source.read({ cursor: last?.cursor, now, wants, identify }).catch((error: unknown) => {
      if (error instanceof UsageError) throw error;
      fail(context, source.id, error);
      return undefined;
    });
    const since = last && now - last.readAt <= LONGEST_GAP ? last.since : now;
    watchedSince.push(reading && since);
    if (!reading) continue;
    const sightings = reading.clusters.flatMap((cluster): Sighting[] => {
      const route = routeOfService(context, cluster.service);
      return route ? [sightingOf(cluster, route, context.config, source.id)] : [];
    });
    occurrences.push(addSightings(history, sightings, now));
    history.sources[source.id] = { cursor: reading.cursor, since, readAt: now };
    noteReading(history, source.id, reading, now);
  }
  const isComplete = watchedSince.every((since) => since !== undefined);
  return { watchedSince: isComplete ? Math.max(...watchedSince) : undefined, occurrences: occurrences.flat() };
}
