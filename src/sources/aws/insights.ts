import { setTimeout as sleep } from 'node:timers/promises';
import {
  CloudWatchLogsClient,
  GetQueryResultsCommand,
  paginateDescribeLogGroups,
  StartQueryCommand,
  StopQueryCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import { z } from 'zod';
import { MINUTE, SECOND } from '../../config/durations.ts';
import { AWS_TIMEOUTS, awsCredentials } from '../../platform/aws.ts';
import { throttle } from '../../platform/retry.ts';
import type { Window } from '../window.ts';

const QUERY_DEADLINE = 5 * MINUTE;
const FIRST_POLL = SECOND / 4;
const SLOWEST_POLL = 4 * SECOND;
/** Each of the calls has a quota of at least five a second, for the whole account. */
const REQUESTS_A_SECOND = 5;

const logGroupSchema = z.object({
  logGroupName: z.string(),
  logGroupClass: z.string().default('STANDARD'),
  creationTime: z.number().default(0),
});
export type LogGroup = z.infer<typeof logGroupSchema>;

const rowSchema = z
  .array(z.object({ field: z.string(), value: z.string().optional() }))
  .transform((cells) => Object.fromEntries(cells.map(({ field, value }) => [field, value])));
const pageSchema = z.object({
  status: z.string(),
  results: z.array(rowSchema).default([]),
  statistics: z.object({ recordsMatched: z.number().default(0) }).prefault({}),
  nextToken: z.string().optional(),
});
type Page = z.infer<typeof pageSchema>;
export type Row = z.infer<typeof rowSchema>;

export interface Insights {
  logGroups(prefix: string): Promise<LogGroup[]>;
  /** The complete result, and how many events passed the query's filter. */
  query(group: string, queryString: string, window: Window): Promise<{ rows: Row[]; matched: number }>;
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

  /** A running query answers with the rows that it has so far, so only `Complete` will do. */
  async function firstPage(queryId: string): Promise<Page> {
    const deadline = Date.now() + QUERY_DEADLINE;
    for (let wait = FIRST_POLL; Date.now() < deadline; wait = Math.min(2 * wait, SLOWEST_POLL)) {
      await sleep(wait);
      const found = await page(queryId);
      if (found.status === 'Complete') return found;
      if (!['Scheduled', 'Running'].includes(found.status)) throw new Error(`the query ended as ${found.status}`);
    }
    await client.send(new StopQueryCommand({ queryId }));
    throw new Error(`the query took more than ${QUERY_DEADLINE / MINUTE} minutes`);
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
    async query(group, queryString, { from, to }) {
      await turnToStart();
      // The range is in seconds and includes its end. The query's own filter says to the millisecond what is meant.
      const range = { startTime: Math.floor(from / SECOND), endTime: Math.ceil(to / SECOND) };
      const started = await client.send(new StartQueryCommand({ logGroupNames: [group], queryString, ...range }));
      const queryId = z.string().parse(started.queryId);
      const pages = [await firstPage(queryId)];
      for (let token = pages[0]?.nextToken; token; token = pages.at(-1)?.nextToken) {
        pages.push(await page(queryId, token));
      }
      return { rows: pages.flatMap(({ results }) => results), matched: pages[0]?.statistics.recordsMatched ?? 0 };
    },
  };
}
