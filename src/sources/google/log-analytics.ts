import { BigQuery, type Query, type QueryResultsOptions } from '@google-cloud/bigquery';
import { z } from 'zod';
import { HOUR, MINUTE } from '../../config/durations.ts';
import type { DeployedConfig } from '../../config/load.ts';
import type { SourceConfig } from '../../config/schema.ts';
import type { Logger } from '../../platform/logger.ts';
import { withTimeout } from '../../platform/retry.ts';
import { messageOf, UsageError } from '../../text/errors.ts';
import type { Source } from '../source.ts';
import { Tally } from '../tally.ts';
import { isoTime, nextWindow, type Window } from '../window.ts';
import { entrySchema, equals, type LogScope, logsLink, sameService, sampleOf, writeHandle } from './entry.ts';
import { type ListEntries, requestLines } from './logging.ts';
import { errorQuery, MAX_LATENESS } from './sql.ts';

const QUERY_DEADLINE = 5 * MINUTE;
const GIGABYTE = 1e9;
const OVER_THE_CAP = /limit for bytes billed/i;

type Settings = Extract<SourceConfig, { type: 'log-analytics' }> & LogScope;

const rowSchema = z.object({
  service: z.string(),
  exact: z.boolean(),
  entry: z
    .string()
    .transform((json): unknown => JSON.parse(json))
    .pipe(entrySchema),
  ticks: z.array(z.object({ millis: z.number(), events: z.number() })),
});
type Row = z.infer<typeof rowSchema>;

/** Polls until the job is done, then pages. Each poll waits on the server, for ten seconds at most. */
async function* rowsOf(bigquery: BigQuery, query: Query): AsyncGenerator<Row> {
  const deadline = Date.now() + QUERY_DEADLINE;
  const options = { ...query, jobTimeoutMs: QUERY_DEADLINE, labels: { app: 'logmend' } };
  const [job] = await withTimeout('BigQuery', bigquery.createQueryJob(options));
  let next: QueryResultsOptions | null | undefined = {};
  while (next) {
    if (Date.now() > deadline) throw new Error(`the query took more than ${QUERY_DEADLINE / MINUTE} minutes`);
    const page: unknown[] = await withTimeout('BigQuery', job.getQueryResults({ ...next, autoPaginate: false }));
    yield* z.array(rowSchema).parse(page[0]);
    next = z.object({ pageToken: z.string().optional() }).nullish().parse(page[1]);
  }
}

function addRow(tally: Tally, { service, entry, ticks, exact }: Row, scope: LogScope, window: Window): void {
  const sample = tally.wants(service) ? sampleOf(entry, scope) : undefined;
  if (!sample) return;
  const itself = equals('insertId', entry.insertId);
  const errors = `${sameService(entry)} AND (severity>=ERROR OR ${itself})`;
  const link = logsLink(scope.project, errors, { from: window.from - MAX_LATENESS, to: window.to });
  const handle = entry.trace ? writeHandle({ filter: itself, at: sample.at }) : undefined;
  const counts = ticks.map(({ millis, events }) => ({ at: millis, count: events }));
  tally.add({ ...sample, link, handle }, counts, exact);
}

/** The errors of a log bucket, grouped by SQL over its linked dataset. Queries run, and are billed, in our project. */
export function logAnalyticsSource(
  settings: Settings,
  config: DeployedConfig,
  { listEntries, log }: { listEntries: ListEntries; log: Logger },
): Source {
  const { project, dataset, bucket, location, platformLines, maxGigabytesBilled } = settings;
  if (!/^[a-z0-9.:-]+$/.test(project)) throw new UsageError(`"${project}" is not a Google Cloud project id.`);
  const id = `log-analytics.${project}.${dataset}`;
  const table = `\`${project}.${dataset}._AllLogs\``;
  const view = bucket === '_Default' ? '' : `/locations/${location}/buckets/${bucket}/views/_AllLogs`;
  const bigquery = new BigQuery({ projectId: config.project, apiEndpoint: config.endpoints.bigquery, maxRetries: 2 });

  return {
    id,
    async read(request) {
      const window = nextWindow(request, id, log);
      const nothingYet = { clusters: [], cursor: isoTime(window.from) };
      const hours = (window.to - window.from) / HOUR;
      if (hours === 0) return nothingYet;
      // The cap grows with the window, so a day costs the same at most on any schedule, and catching up is possible.
      const maximumBytesBilled = String(Math.ceil(maxGigabytesBilled * GIGABYTE * hours));
      const query = { ...errorQuery(table, window, { routes: config.routes, platformLines }), maximumBytesBilled };
      const tally = new Tally(request, log);
      try {
        for await (const row of rowsOf(bigquery, query)) addRow(tally, row, settings, window);
      } catch (cause) {
        const reason = messageOf(cause);
        if (!OVER_THE_CAP.test(reason)) throw new Error(`Log Analytics: ${reason}`, { cause });
        if (hours >= 1) throw new Error(`Log Analytics: raise maxGigabytesBilled. ${reason}`, { cause });
        log.warn('the query is over its cap and waits for a longer window', { source: id });
        return nothingYet;
      }
      return { clusters: tally.clusters(), cursor: isoTime(window.to) };
    },
    requestLog: (handle) => requestLines(listEntries, `projects/${project}${view}`, handle),
  };
}
