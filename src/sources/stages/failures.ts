import type { LogRecord } from '../records/log-record.ts';
import type { Identify } from '../source.ts';
import type { ErrorEvent } from './echoes.ts';
import { entriesOf } from './entries.ts';
import { type ErrorRules, type LeftOut, whyLeftOut, withHeaderRead } from './errors.ts';
import type { Entry } from './stage.ts';

/** The service of events that name none. It is not the file's name, so that a renamed log has the same bugs. */
export const DEFAULT_SERVICE = 'app';

/** The entry as an error event, or why it is none. `ignored`: its service is not routed, or a rule drops it. */
export function eventOf(entry: Entry, identify: Identify, rules: ErrorRules): ErrorEvent | LeftOut | 'ignored' {
  const reason = whyLeftOut(entry, rules);
  if (reason) return reason;
  const error = withHeaderRead(entry);
  const identity = identify(error.service ?? DEFAULT_SERVICE, error.text, error.context);
  return identity ? { entry: error, identity } : 'ignored';
}

/** A record that a provider gives as a sample, read on its own. */
export function readSample(record: LogRecord | undefined, rules: ErrorRules): LogRecord & { isError: boolean } {
  const [entry] = entriesOf(record ? [record] : []);
  if (!entry) return { text: '', service: record?.service, isError: false };
  return { isError: whyLeftOut(entry, rules) === undefined, ...withHeaderRead(entry) };
}
