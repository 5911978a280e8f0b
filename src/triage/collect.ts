import { addSightings, forgetStopped, type Sighting } from '../bugs/counts.ts';
import type { BugHistory } from '../bugs/history.ts';
import { DAY } from '../config/durations.ts';
import { createIdentify } from '../grouping/identify.ts';
import { UsageError } from '../text/errors.ts';
import { fail, routeOfService } from '../workflow/context.ts';
import type { TriageContext } from './context.ts';

/** After a longer gap, silence proves nothing and a wave of errors is a backlog, not an outage. */
const LONGEST_GAP = 2 * DAY;

/**
 * Reads every source into the history. A source that fails keeps its cursor, so the next run reads that window.
 * Returns since when all of them have been watched, or undefined if one failed.
 */
export async function collect(context: TriageContext, history: BugHistory): Promise<number | undefined> {
  const { threshold } = context.config.triage;
  const identify = createIdentify(context.config.routes, 'drop');
  const wants = (service: string): boolean => routeOfService(context, service) !== undefined;
  const now = context.now();
  history.routes = Object.fromEntries(context.routes.map(({ match }) => [match, history.routes[match] ?? now]));

  const watchedSince: (number | undefined)[] = [];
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
      return route ? [{ ...cluster, repo: route.repo, env: route.env ?? cluster.env, source: source.id }] : [];
    });
    addSightings(history, sightings, threshold, now);
    history.sources[source.id] = { cursor: reading.cursor, since, readAt: now };
  }
  if (!watchedSince.every((since) => since !== undefined)) return undefined;
  forgetStopped(history, now, threshold);
  return Math.max(...watchedSince);
}
