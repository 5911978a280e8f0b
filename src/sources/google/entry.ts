import { z } from 'zod';
import { commitOf } from '../commit.ts';
import { firstText } from '../records/log-record.ts';
import { readRecord } from '../records/record.ts';
import { readSample } from '../stages/failures.ts';
import type { Sample } from '../tally.ts';
import { isoTime, type Window } from '../window.ts';

const fields = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((value) => value ?? {});

/** A log entry in the shape of the Logging API. What is not named here is kept for `readRecord`. */
export const entrySchema = z.looseObject({
  insertId: z.string(),
  timestamp: z.iso.datetime(),
  severity: z.string().nullish(),
  logName: z.string(),
  trace: z.string().nullish(),
  resource: z.object({ type: z.string(), labels: fields }),
  labels: fields,
  textPayload: z.string().nullish(),
  jsonPayload: z.record(z.string(), z.unknown()).nullish(),
  httpRequest: z.looseObject({ status: z.number().nullish() }).nullish(),
});
export type Entry = z.infer<typeof entrySchema>;

/** What the configuration says of a Google source's logs. */
export interface LogScope {
  project: string;
  env: string;
  namespaces: Record<string, string>;
  platformLines?: string[];
}

/** A cluster's handle: how to find its sample in Cloud Logging, and its Error Reporting group. */
export const handleSchema = z.object({ filter: z.string(), at: z.number(), group: z.string().optional() });
export const writeHandle = (handle: z.infer<typeof handleSchema>): string => JSON.stringify(handle);

export const VERSION_LABELS = ['k8s-pod/app_kubernetes_io/version', 'k8s-pod/version'];
const SERVICE_LABELS = ['service_name', 'job_name', 'function_name', 'module_id', 'namespace_name', 'container_name'];
const NAMED_AFTER_ENVIRONMENT = /(?:^|-)(staging|dev|development|test|qa|uat|sandbox|preview)(?:-|$)/;

/** One comparison of the Logging query language, whose strings are quoted as JSON's are. */
export const equals = (field: string, value: string): string => `${field}=${JSON.stringify(value)}`;

/** A filter for all that the entry's service logs. */
export function sameService({ resource }: Entry): string {
  const labels = SERVICE_LABELS.flatMap((name) => {
    const value = firstText(resource.labels[name]);
    return value === undefined ? [] : equals(`resource.labels.${name}`, value);
  });
  return [equals('resource.type', resource.type), ...labels].join(' AND ');
}

/** The Logs Explorer with this filter. Its router takes parentheses for its own unless they are encoded twice. */
export function logsLink(project: string, filter: string, { from, to }: Window): string {
  const query = encodeURIComponent(filter).replaceAll('(', '%2528').replaceAll(')', '%2529');
  const range = `${isoTime(from)}%2F${isoTime(to)}`;
  return `https://console.cloud.google.com/logs/query;query=${query};timeRange=${range}?project=${encodeURIComponent(project)}`;
}

function environmentOf(entry: Entry, scope: LogScope): string {
  const namespace = firstText(entry.resource.labels.namespace_name) ?? '';
  const configured = Object.hasOwn(scope.namespaces, namespace) ? scope.namespaces[namespace] : undefined;
  return configured ?? namespace.match(NAMED_AFTER_ENVIRONMENT)?.[1] ?? scope.env;
}

/** Reads an entry as a file's would be read, so that both give one fingerprint. Undefined: it names no service. */
export function sampleOf(entry: Entry, scope: LogScope): (Sample & { at: number }) | undefined {
  const record = readSample(readRecord(entry), scope);
  if (record.service === undefined) return undefined;
  const { service, text } = record;
  const revision = firstText(record.revision, ...VERSION_LABELS.map((name) => entry.labels[name]));
  return {
    service,
    text,
    revision,
    at: Date.parse(entry.timestamp),
    isError: record.isError,
    context: record.context,
    env: environmentOf(entry, scope),
    commit: commitOf(service, revision, entry.labels, entry.jsonPayload ?? {}),
  };
}
