import { routeFor } from '../config/routes.ts';
import type { Route } from '../config/schema.ts';
import type { Reading, Source } from '../sources/source.ts';

/**
 * Live and dry-run routes each keep a cursor, but a read is billed by its window and not by its services. So one
 * run reads each window once, for all routes. Its reads all end at one time, which brings the two cursors together.
 */
export function sharedSource(source: Source, routes: readonly Route[]): Source {
  const readings = new Map<string | undefined, Promise<Reading>>();
  const wants = (service: string): boolean => routeFor(routes, service) !== undefined;
  let now: number | undefined;
  return {
    ...source,
    read(request) {
      now ??= request.now;
      const reading = readings.get(request.cursor) ?? source.read({ ...request, now, wants });
      readings.set(request.cursor, reading);
      return reading;
    },
  };
}
