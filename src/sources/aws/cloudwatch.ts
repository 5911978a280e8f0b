import type { Config, SourceConfig } from '../../config/schema.ts';
import type { Logger } from '../../platform/logger.ts';
import { messageOf } from '../../text/errors.ts';
import { parseJson } from '../../text/json.ts';
import { commitOf } from '../commit.ts';
import { serviceOfLogGroup } from '../records/cloudwatch.ts';
import { asFields } from '../records/log-record.ts';
import { readRecord } from '../records/record.ts';
import type { Source } from '../source.ts';
import { readSample } from '../stages/failures.ts';
import { PLATFORM_LINES } from '../stages/wording.ts';
import { type Bucket, type Sample, Tally } from '../tally.ts';
import { isoTime, isWithin, nextWindow, type Window } from '../window.ts';
import { type Insights, type LogGroup, logsInsights } from './insights.ts';
import { findPatterns, type RawEvent } from './patterns.ts';
import { consoleLink, errorFilter } from './queries.ts';

/** An account may run 100 queries at once, and its dashboards need some. */
const QUERIES_AT_ONCE = 8;

type Settings = Extract<SourceConfig, { type: 'cloudwatch' }>;

async function findGroups(insights: Insights, settings: Settings, log: Logger): Promise<LogGroup[]> {
  const groups: LogGroup[] = [];
  for (const name of settings.logGroups) {
    const group = (await insights.logGroups(name)).find(({ logGroupName }) => logGroupName === name);
    if (group) groups.push(group);
    else log.warn('log group not found', { group: name });
  }
  for (const prefix of settings.logGroupPrefixes) groups.push(...(await insights.logGroups(prefix)));
  if (groups.length === 0) throw new Error(`no log group in ${settings.region} has one of the configured names`);
  return [...new Map(groups.map((group) => [group.logGroupName, group])).values()];
}

function sampleOf({ message, at }: RawEvent, service: string, settings: Settings): Sample {
  const record = readSample(readRecord({ '@message': message }), settings);
  const { text, isError, revision, context } = record;
  return {
    service,
    text,
    revision,
    at: at ?? record.at,
    env: settings.env,
    commit: commitOf(service, revision, asFields(parseJson(message))),
    isError,
    context,
  };
}

/** A pattern's count comes without times, so it is placed between its first sample and its last. */
function bucketOf(count: number, samples: readonly Sample[], window: Window): Bucket {
  const times = samples.flatMap(({ at }) => (at !== undefined && isWithin(at, window) ? at : []));
  return times.length > 0 ? { count, from: Math.min(...times), to: Math.max(...times) + 1 } : { count, ...window };
}

/** The errors of CloudWatch log groups. Each group is one service. */
export function cloudwatchSource(settings: Settings, endpoints: Config['endpoints'], log: Logger): Source {
  const { region, roleArn, env } = settings;
  const account = roleArn?.split(':')[4] ?? 'default';
  const id = `cloudwatch.${account}.${region}.${env}`;
  const insights = logsInsights({ region, roleArn, endpoint: endpoints.cloudwatch, stsEndpoint: endpoints.sts });
  const platformLines = [...PLATFORM_LINES, ...settings.platformLines];

  async function readGroup(group: LogGroup, window: Window, tally: Tally): Promise<void> {
    for (const { count, events } of await findPatterns(insights, group, errorFilter(platformLines), window)) {
      // With every platform line in it, the link would be thousands of characters long.
      const shown = errorFilter(platformLines.filter((line) => events.some(({ message }) => message.includes(line))));
      const link = consoleLink(region, group.logGroupName, shown, window);
      const samples = events.map((event) => ({
        ...sampleOf(event, serviceOfLogGroup(group.logGroupName), settings),
        link,
      }));
      tally.share(samples, [bucketOf(count, samples, window)]);
    }
  }

  async function readGroups(window: Window, tally: Tally): Promise<void> {
    // A query that ends before its group was created is an error.
    const waiting = (await findGroups(insights, settings, log)).filter(
      (group) => group.creationTime < window.to && tally.wants(serviceOfLogGroup(group.logGroupName)),
    );
    const work = async (): Promise<void> => {
      for (let group = waiting.shift(); group; group = waiting.shift()) await readGroup(group, window, tally);
    };
    // After one failure the read is lost, and further queries would only cost money.
    await Promise.all(Array.from({ length: QUERIES_AT_ONCE }, work)).finally(() => waiting.splice(0));
  }

  return {
    id,
    async read(request) {
      const window = nextWindow(request, id, log);
      const tally = new Tally(request, log);
      try {
        if (window.from < window.to) await readGroups(window, tally);
      } catch (cause) {
        throw new Error(`CloudWatch: ${messageOf(cause)}`, { cause });
      }
      return { clusters: tally.clusters(), cursor: isoTime(window.to) };
    },
  };
}
