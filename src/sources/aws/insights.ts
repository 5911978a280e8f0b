import { setTimeout as sleep } from 'node:timers/promises';
import {
  CloudWatchLogsClient,
  GetQueryResultsCommand,
  paginateDescribeLogGroups,
  StartQueryCommand,
  StopQueryCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import { z } from 'zod';
import { SECOND } from '../../config/durations.ts';
import { AWS_TIMEOUTS, awsCredentials } from '../../platform/aws.ts';
import { throttle } from '../../platform/retry.ts';
import { TooSlow, type Window } from '../window.ts';

/** A query that has scanned less is let run past the cap, which another has spent. */
const SMALL_QUERY_BYTES = 10e6;
const FIRST_POLL = SECOND / 4;
const SLOWEST_POLL = 4 * SECOND;
/** Each of the calls has a quota of at least five a second, for the whole account. */
const REQUESTS_A_SECOND = 5;

const logGroupSchema = z.object({
  logGroupName: z.string(),
  logGroupClass: z.string().default('STANDARD'),
  creationTime: z.number().default(0),
  storedBytes: z.number().default(0),
});
export type LogGroup = z.infer<typeof logGroupSchema>;

const rowSchema = z
  .array(z.object({ field: z.string(), value: z.string().optional() }))
  .transform((cells) => Object.fromEntries(cells.map(({ field, value }) => [field, value])));
const pageSchema = z.object({
  status: z.string(),
  results: z.array(rowSchema).default([]),
  statistics: z.object({ recordsMatched: z.number().default(0), bytesScanned: z.number().default(0) }).prefault({}),
  nextToken: z.string().optional(),
});
type Page = z.infer<typeof pageSchema>;
export type Row = z.infer<typeof rowSchema>;

/** What the queries of one slice may use between them. */
export interface Allowance {
  bytes: number;
  deadline: number;
}

export class AllowanceSpent extends Error {}

export interface Insights {
  logGroups(prefix: string): Promise<LogGroup[]>;
  /** The complete result, and how many events passed the query's filter. */
  query(
    group: string,
    queryString: string,
    window: Window,
    allowance: Allowance,
  ): Promise<{ rows: Row[]; matched: number }>;
}

/** CloudWatch Logs Insights in one region. */
export function logsInsights(options: Parameters<typeof awsCredentials>[0] & { endpoint?: string }): Insights {
  const { region, endpoint } = options;
  const credentials = awsCredentials(options);
  const client = new CloudWatchLogsClient({ region, endpoint, credentials, requestHandler: AWS_TIMEOUTS });
  const turnToStart = throttle(REQUESTS_A_SECOND, SECOND);
  const turnToPoll = throttle(REQUESTS_A_SECOND, SECOND);

  async function page(queryId: string, nextToken?: string): Promise<Page> {
    await turnToPoll();
    return pageSchema.parse(await client.send(new GetQueryResultsCommand({ queryId, nextToken })));
  }

  function check({ bytes, deadline }: Allowance): void {
    if (bytes < 0) throw new AllowanceSpent();
    if (Date.now() > deadline) throw new TooSlow('CloudWatch: the queries did not end in time');
  }

  /** A running query answers with the rows that it has so far, so only `Complete` will do. */
  async function firstPage(queryId: string, allowance: Allowance): Promise<Page> {
    let scanned = 0;
    for (let wait = FIRST_POLL; ; wait = Math.min(2 * wait, SLOWEST_POLL)) {
      await sleep(wait);
      const found = await page(queryId);
      allowance.bytes -= found.statistics.bytesScanned - scanned;
      scanned = found.statistics.bytesScanned;
      if (found.status === 'Complete') return found;
      if (!['Scheduled', 'Running'].includes(found.status)) throw new Error(`the query ended as ${found.status}`);
      try {
        check({ ...allowance, bytes: scanned < SMALL_QUERY_BYTES ? 0 : allowance.bytes });
      } catch (reason) {
        // Stopping fails if the query has just ended.
        await client.send(new StopQueryCommand({ queryId })).catch(() => {});
        throw reason;
      }
    }
  }

  return {
    async logGroups(logGroupNamePrefix) {
      const found: unknown[] = [];
      for await (const { logGroups = [] } of paginateDescribeLogGroups({ client }, { logGroupNamePrefix })) {
        found.push(...logGroups);
        await turnToStart();
      }
      return z.array(logGroupSchema).parse(found);
    },
    async query(group, queryString, { from, to }, allowance) {
      await turnToStart();
      check(allowance);
      // The range is in seconds and includes its end. The query's own filter says to the millisecond what is meant.
      const range = { startTime: Math.floor(from / SECOND), endTime: Math.ceil(to / SECOND) };
      const started = await client.send(new StartQueryCommand({ logGroupNames: [group], queryString, ...range }));
      const queryId = z.string().parse(started.queryId);
      const pages = [await firstPage(queryId, allowance)];
      for (let token = pages[0]?.nextToken; token; token = pages.at(-1)?.nextToken) {
        pages.push(await page(queryId, token));
      }
      return { rows: pages.flatMap(({ results }) => results), matched: pages[0]?.statistics.recordsMatched ?? 0 };
    },
  };
}
