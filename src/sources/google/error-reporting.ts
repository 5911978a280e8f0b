import type { Logger } from '../../platform/logger.ts';
import { commitOf } from '../commit.ts';
import type { Source } from '../source.ts';
import { readSample } from '../stages/failures.ts';
import { type Sample, Tally } from '../tally.ts';
import { isoTime, isWithin, nextWindow, type Window } from '../window.ts';
import { equals, handleSchema, type LogScope, logsLink, sampleOf, writeHandle } from './entry.ts';
import { countErrors, filterOf, GKE, type Part, periodFor } from './error-counts.ts';
import type { ErrorEvent, ErrorReportingApi } from './error-reporting-api.ts';
import { type ListEntries, requestLines } from './logging.ts';

/** Each costs a request, and the quota allows about one a second. */
const MAX_SAMPLED_PARTS = 150;
const MAX_EVENT_PAGES = 3;
const MAX_GKE_SAMPLES = 100;

interface Clients {
  api: ErrorReportingApi;
  listEntries: ListEntries;
  log: Logger;
}

const sizeOf = (part: Part): number => part.buckets.reduce((sum, bucket) => sum + bucket.count, 0);
const groupFilter = (part: Part): string => equals('errorGroups.id', part.group.groupId);

function eventSample({ message, serviceContext, eventTime }: ErrorEvent, part: Part, scope: LogScope): Sample {
  const service = part.origin.service ?? serviceContext.service;
  const revision = service === serviceContext.service ? serviceContext.version : undefined;
  const { text, isError } = readSample({ text: message, isPrinted: true, level: 'error' }, scope);
  return {
    service,
    revision,
    text,
    at: eventTime,
    env: scope.env,
    commit: commitOf(service, revision),
    isError,
  };
}

/** Events cannot be asked for by time, so newer ones may fill the first pages. They are better than none. */
async function listEvents(api: ErrorReportingApi, part: Part, window: Window, now: number): Promise<ErrorEvent[]> {
  const query = { 'timeRange.period': periodFor(window.from, now).name, ...filterOf(part.origin) };
  const others: ErrorEvent[][] = [];
  for await (const page of api.events(part.group, query)) {
    const inside = page.filter((event) => isWithin(event.eventTime, window));
    if (inside.length > 0) return inside;
    if (others.push(page) === MAX_EVENT_PAGES) break;
  }
  return others.flat();
}

/** On GKE the samples come from the logs, because only there do they show their workload and namespace. */
async function samplesOf(
  part: Part,
  scope: LogScope,
  clients: Clients,
  window: Window,
  now: number,
): Promise<Sample[]> {
  if (part.origin.resourceType === GKE) {
    const filter = `${groupFilter(part)} AND ${equals('resource.type', GKE)}`;
    const entries = await clients.listEntries(`projects/${scope.project}`, filter, window, MAX_GKE_SAMPLES);
    if (entries.length > 0) return entries.flatMap((entry) => sampleOf(entry, scope) ?? []);
  }
  return (await listEvents(clients.api, part, window, now)).map((event) => eventSample(event, part, scope));
}

/** The groups of Error Reporting, split by service and then by fingerprint. */
export function errorReportingSource(scope: LogScope, clients: Clients): Source {
  const { project } = scope;
  const { api, listEntries, log } = clients;
  const id = `error-reporting.${project}`;

  function withLinks(sample: Sample, part: Part, window: Window): Sample {
    const handle = writeHandle({ filter: groupFilter(part), at: sample.at ?? window.to, group: part.group.name });
    return { ...sample, handle, link: logsLink(project, groupFilter(part), window) };
  }

  return {
    id,
    async read(request) {
      const { now } = request;
      const tally = new Tally(request, log);
      const planned = nextWindow(request, id, log);
      const { parts, end } = await countErrors({ api, project, now, wants: (name) => tally.wants(name) }, planned);
      const window = { from: planned.from, to: end };
      if (parts.length > MAX_SAMPLED_PARTS) {
        log.warn('the rarest error groups are known by one event each', { groups: parts.length - MAX_SAMPLED_PARTS });
      }
      for (const [rank, part] of parts.sort((a, b) => sizeOf(b) - sizeOf(a)).entries()) {
        const samples = rank < MAX_SAMPLED_PARTS ? await samplesOf(part, scope, clients, window, now) : [];
        if (samples.length === 0) samples.push(eventSample(part.representative, part, scope));
        tally.share(
          samples.map((sample) => withLinks(sample, part, window)),
          part.buckets,
        );
      }
      return { clusters: tally.clusters(), cursor: isoTime(end) };
    },
    requestLog: (handle) => requestLines(listEntries, `projects/${project}`, handle),
    async linkBack(handle, issueUrl) {
      const { group } = handleSchema.parse(JSON.parse(handle));
      if (group !== undefined) await api.addTrackingIssue(group, issueUrl);
    },
  };
}
