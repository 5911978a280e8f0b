import { sendJson, serve } from '../../support/http.ts';
import { faults } from '../faults.ts';
import { type LogEvent, runQuery } from './insights.ts';

export const ROLE_ARN = 'arn:aws:iam::123456789012:role/logmend';
const ASSUMED_KEY = 'assumed-key';
const STATIC_KEY = 'static-key';

const refusal = (type: string, message: string) => Object.assign(new Error(message), { name: type });

/** STS, which lets a Google ID token for the audience `logmend` assume `ROLE_ARN`. */
async function startSts() {
  const sessions: string[] = [];
  const server = await serve((_request, response, body) => {
    const form = new URLSearchParams(body.toString());
    const claims = JSON.parse(Buffer.from(form.get('WebIdentityToken')?.split('.')[1] ?? '', 'base64url').toString());
    if (form.get('RoleArn') !== ROLE_ARN || claims.aud !== 'logmend') {
      const error =
        '<Code>AccessDenied</Code><Message>Not authorized to perform sts:AssumeRoleWithWebIdentity</Message>';
      return response.writeHead(403).end(`<ErrorResponse><Error>${error}</Error></ErrorResponse>`);
    }
    sessions.push(form.get('RoleSessionName') as string);
    return response.end(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${ASSUMED_KEY}</AccessKeyId><SecretAccessKey>assumed-secret-value</SecretAccessKey>
      <SessionToken>assumed-session-value</SessionToken>
      <Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>
    </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`);
  });
  return { ...server, sessions };
}

interface StartQuery {
  logGroupNames: string[];
  queryString: string;
  startTime: number;
  endTime: number;
}

/**
 * CloudWatch Logs and STS on loopback. A source with `roleArn: ROLE_ARN` needs the Google stand-in's `env`, for its
 * ID token; one without needs this one's.
 */
export async function startAws() {
  const groups = new Map<
    string,
    { events: LogEvent[]; logGroupClass: string; creationTime: number; storedBytes: number }
  >();
  const queries: (StartQuery & { polls: number; stopped?: boolean; result: ReturnType<typeof runQuery> })[] = [];
  /** `samples` is how many raw events a pattern comes with; `end`, the state that queries reach. */
  const settings = { samples: 10, runningPolls: 1, end: 'Complete', maxPageSize: 10_000 };
  const { next, ...control } = faults();

  function group(name: string, { logGroupClass = 'STANDARD', creationTime = 0, storedBytes = 0 } = {}) {
    if (!groups.has(name)) groups.set(name, { events: [], logGroupClass, creationTime, storedBytes });
    return groups.get(name) as NonNullable<ReturnType<typeof groups.get>>;
  }

  function pageOf<T>(items: T[], token: string | undefined, size: number) {
    const end = Number(token ?? 0) + size;
    return { items: items.slice(end - size, end), nextToken: end < items.length ? String(end) : undefined };
  }

  const operations = {
    DescribeLogGroups({ logGroupNamePrefix = '', nextToken: token }: Record<string, string>) {
      const names = [...groups.keys()].filter((name) => name.startsWith(logGroupNamePrefix)).sort();
      const { items, nextToken } = pageOf(names, token, 50);
      return { logGroups: items.map((name) => ({ ...group(name), events: undefined, logGroupName: name })), nextToken };
    },
    StartQuery(query: StartQuery) {
      const found = groups.get(query.logGroupNames[0] ?? '');
      if (!found) throw refusal('ResourceNotFoundException', 'The specified log group does not exist.');
      if (query.endTime > 1e11 || query.endTime * 1000 < found.creationTime || query.queryString.length > 10_000) {
        throw refusal('MalformedQueryException', "Query's end date and time or its length is not valid.");
      }
      if (found.logGroupClass === 'DELIVERY')
        throw refusal('InvalidParameterException', 'This log class has no Logs Insights.');
      if (found.logGroupClass !== 'STANDARD' && query.queryString.includes('| pattern ')) {
        throw refusal('MalformedQueryException', 'pattern is not supported for this log class.');
      }
      const inRange = ({ at }: LogEvent) => at >= query.startTime * 1000 && at < (query.endTime + 1) * 1000;
      const events = found.events.filter((event) => inRange(event) && event.receivedAt <= Date.now());
      const result = runQuery(query.queryString, events, settings.samples);
      return { queryId: String(queries.push({ ...query, polls: 0, result }) - 1) };
    },
    GetQueryResults({ queryId, nextToken: token }: Record<string, string>) {
      const query = queries[Number(queryId)] as (typeof queries)[number];
      const { rows, matched } = query.result;
      const results = rows.map((row) => Object.entries(row).map(([field, value]) => ({ field, value })));
      // A query scans all that its group stores, a like part of it before each poll.
      const { storedBytes } = group(query.logGroupNames[0] as string);
      const bytesScanned = storedBytes * Math.min(1, (query.polls + 1) / (settings.runningPolls + 1));
      if (query.polls++ < settings.runningPolls)
        return { status: 'Running', results: results.slice(0, 1), statistics: { bytesScanned } };
      const { items, nextToken } = pageOf(results, token, settings.maxPageSize);
      return { status: settings.end, results: items, nextToken, statistics: { recordsMatched: matched, bytesScanned } };
    },
    StopQuery({ queryId }: Record<string, string>) {
      Object.assign(queries[Number(queryId)] ?? {}, { stopped: true });
      return { success: true };
    },
  };

  const logs = await serve(({ headers }, response, body) => {
    const operation = String(headers['x-amz-target']).split('.')[1] as keyof typeof operations;
    const fault = next(operation);
    if (typeof fault === 'number')
      return sendJson(response, fault, {
        __type: 'ServiceUnavailableException',
        message: 'The service is unavailable.',
      });
    try {
      if (![ASSUMED_KEY, STATIC_KEY].some((key) => headers.authorization?.includes(`Credential=${key}/`))) {
        throw refusal('UnrecognizedClientException', 'The security token included in the request is invalid.');
      }
      return sendJson(response, 200, operations[operation](JSON.parse(body.toString())));
    } catch (error) {
      return sendJson(response, 400, { __type: (error as Error).name, message: (error as Error).message });
    }
  });
  const sts = await startSts();

  return {
    ...control,
    settings,
    queries,
    group,
    sessions: sts.sessions,
    endpoints: { cloudwatch: logs.url, sts: sts.url },
    env: { AWS_ACCESS_KEY_ID: STATIC_KEY, AWS_SECRET_ACCESS_KEY: 'dummy' },
    /** Adds an event, `times` times, and its group if that is new. Default time: ten minutes ago. */
    log(logged: { group: string; message: string; at?: number; receivedAt?: number; stream?: string }, times = 1) {
      const { message, at = Date.now() - 600_000, receivedAt = at, stream } = logged;
      for (let copy = 0; copy < times; copy++) group(logged.group).events.push({ message, at, receivedAt, stream });
    },
    close: () => Promise.all([logs.close(), sts.close()]),
  };
}
