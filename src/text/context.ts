import { truncate } from './clip.ts';
import { plainLine } from './plain.ts';

const MAX_CHARS = 200;

/** The part of an event's context that may be stored and shown. Users are only ever counted. */
export interface SafeContext {
  method?: string;
  route?: string;
  requestId?: string;
  upstream?: string;
  instance?: string;
}

/** `?a=1`, `#a` and `;jsessionid=1`, but not the `?` of the patterns `/:id?` and `/{id?}`. */
const PARAMETERS = /(?:[?#;]|%3F)(?![/})]|$).*/is;

/** A segment that no programmer chose: `9f3a61c07be4d258`, a UUID. */
const GENERATED_SEGMENT = /(?<=\/)(?=[^/]{16})(?![:{<[*])[^/\d]*\d+[^/\d]+\d[^/]*/g;

/** Redacts an `EventContext`: its route loses the query and any segment that could be a secret, and its user goes. */
export function safeContext({ method, route, requestId, upstream, instance }: SafeContext): SafeContext {
  const path = route
    ?.slice(0, 10 * MAX_CHARS)
    .replace(PARAMETERS, '')
    .replace(GENERATED_SEGMENT, '[redacted]');
  const fields = Object.entries({ method, route: path, requestId, upstream, instance });
  return Object.fromEntries(
    fields.flatMap(([name, value]) => (value ? [[name, truncate(plainLine(value), MAX_CHARS)]] : [])),
  );
}
