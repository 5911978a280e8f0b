import { failedRoute, routeName } from './route.ts';
import { withNeutralValues } from './server-masks.ts';
import { hasName, type Upstream, upstreamName } from './upstream.ts';

/** What tells bugs apart where no named function of the application does. Each is empty where it does not count. */
interface StandIns {
  /** Our own route: `/orders`. */
  route: string;
  /** The upstream: `api.example.com`, or for a bare address its port and first segment, `:3001/payments`. */
  called: string;
}

export const NO_STAND_INS: StandIns = { route: '', called: '' };

/** Whether the event has a frame of the application, only other frames, or none. */
export type TraceKind = 'app' | 'library' | 'none';

const HTTP_FAILURE = /\b[45]\d\d\b/;

const nameOf = (route: string | undefined): string => (route === undefined ? '' : routeName(withNeutralValues(route)));

/** For an event whose application frame has no real name, or that has no such frame. */
export function standInsFor(trace: TraceKind, message: string, route?: string, upstream?: Upstream): StandIns {
  const own = trace === 'app' ? route : undefined;
  if (!upstream) return { route: nameOf(trace === 'none' ? failedRoute(message, route) : own), called: '' };
  const called = upstreamName({ ...upstream, host: withNeutralValues(upstream.host) });
  if (hasName(upstream) || !HTTP_FAILURE.test(message)) return { route: nameOf(own), called };
  // Several services can answer at one address. They differ in the path that was called, or else in who called.
  return { route: nameOf(upstream.path ? own : route), called: called + nameOf(upstream.path) };
}
