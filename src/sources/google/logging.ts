import type { Entry as ClientEntry, Logging } from '@google-cloud/logging';
import { z } from 'zod';
import { HOUR, MINUTE, SECOND } from '../../config/durations.ts';
import { REQUEST_TIMEOUT, throttle, withTimeout } from '../../platform/retry.ts';
import { clip } from '../../text/clip.ts';
import { redact } from '../../text/redact.ts';
import { readRecord } from '../records/record.ts';
import { isoTime, type Window } from '../window.ts';
import { type Entry, entrySchema, equals, handleSchema, sameService } from './entry.ts';

/** The quota is 60 a minute for a whole project, people included. */
const REQUESTS_A_MINUTE = 45;
/** A page may be empty and still have a next one. */
const MAX_PAGES = 5;
const MAX_REQUEST_LINES = 40;
const MAX_LINE_CHARS = 1000;
const LONGEST_REQUEST = HOUR;
const AFTER_THE_ERROR = 10 * SECOND;

/** Up to `limit` entries of a project or log view, newest first. */
export type ListEntries = (resource: string, filter: string, window: Window, limit: number) => Promise<Entry[]>;

async function connect(project: string, endpoint: string | undefined): Promise<Logging> {
  const [{ Logging }, { credentials }] = await Promise.all([import('@google-cloud/logging'), import('@grpc/grpc-js')]);
  const url = new URL(endpoint ?? 'https://logging.googleapis.com');
  const isEmulator = url.protocol === 'http:';
  const address = { projectId: project, apiEndpoint: url.hostname, port: Number(url.port || (isEmulator ? 80 : 443)) };
  const withoutTls = { ...address, sslCreds: credentials.createInsecure() };
  const logging = new Logging(isEmulator ? withoutTls : address);
  // If the client is the one to find that there are no credentials, it throws where nothing can catch it.
  if (!isEmulator) await withTimeout('Google sign-in', logging.auth.getClient());
  return logging;
}

function toEntry({ metadata, data }: ClientEntry): Entry {
  const timestamp = z.date().parse(metadata.timestamp).toISOString();
  return entrySchema.parse({ ...metadata, timestamp, jsonPayload: metadata.jsonPayload && data });
}

/** Reads Cloud Logging. Most runs never do, so the client is loaded on first use. */
export function cloudLogging(project: string, endpoint: string | undefined): ListEntries {
  const turn = throttle(REQUESTS_A_MINUTE, MINUTE);
  let client: Promise<Logging> | undefined;
  return async (resource, filter, { from, to }, limit) => {
    client ??= connect(project, endpoint);
    const logging = await client;
    const query = {
      resourceNames: [resource],
      filter: `${filter} AND timestamp>="${isoTime(from)}" AND timestamp<"${isoTime(to)}"`,
      orderBy: 'timestamp desc',
      pageSize: limit,
      autoPaginate: false,
      gaxOptions: { timeout: REQUEST_TIMEOUT },
    };
    const entries: Entry[] = [];
    let pageToken: string | undefined;
    for (let page = 0; page < MAX_PAGES && entries.length < limit; page++) {
      await turn();
      const [found, next] = await withTimeout('Cloud Logging', logging.getEntries({ ...query, pageToken }));
      entries.push(...found.map(toEntry));
      pageToken = next?.pageToken ?? undefined;
      if (!pageToken) break;
    }
    return entries.slice(0, limit);
  };
}

/** What the same service logged under the trace of the handle's entry. Other services may not be routed. */
export async function requestLines(list: ListEntries, resource: string, handle: string): Promise<string[]> {
  const { filter, at } = handleSchema.parse(JSON.parse(handle));
  const [sample] = await list(resource, filter, { from: at, to: at + 1 }, 1);
  if (!sample?.trace) return [];
  const around = { from: at - LONGEST_REQUEST, to: at + AFTER_THE_ERROR };
  const request = `${equals('trace', sample.trace)} AND ${sameService(sample)}`;
  const entries = await list(resource, request, around, MAX_REQUEST_LINES + 1);
  return entries.reverse().flatMap((entry) => {
    const text = entry.insertId === sample.insertId ? undefined : readRecord(entry)?.text;
    return text ? `${entry.timestamp} ${entry.severity} ${clip(redact(text), MAX_LINE_CHARS)}` : [];
  });
}
