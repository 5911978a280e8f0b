import { once } from 'node:events';
import { arrived, type Stored } from './entries.ts';
import { ApiError, pageOf, type Request, restApi } from './rest.ts';
import { startZetasql, type Type } from './zetasql.ts';

const LOCATION = 'US';
const LONGEST_POLL = 10_000;
const MINIMUM_BILLED = 10 * 2 ** 20;

/** The columns of a linked dataset's `_AllLogs` that hold anything here. */
const COLUMNS: Record<string, Type> = {
  timestamp: 'TIMESTAMP',
  receive_timestamp: 'TIMESTAMP',
  insert_id: 'STRING',
  log_id: 'STRING',
  log_name: 'STRING',
  severity: 'STRING',
  trace: 'STRING',
  resource: { type: 'STRING', labels: 'JSON' },
  labels: 'JSON',
  text_payload: 'STRING',
  json_payload: 'JSON',
  http_request: {
    status: 'INT64',
    request_method: 'STRING',
    request_url: 'STRING',
    latency: { seconds: 'INT64', nanos: 'INT64' },
  },
  proto_payload: { request_log: { line: [{ severity: 'STRING', log_message: 'STRING' }] } },
};

function toRow({ entry, at, receivedAt, logId }: Stored) {
  const { httpRequest: request, protoPayload } = entry;
  const line = protoPayload?.line.map(({ severity, logMessage }) => ({ severity, log_message: logMessage }));
  const millis = Math.round(Number.parseFloat(request?.latency ?? '') * 1000);
  const latency = millis ? { seconds: Math.floor(millis / 1000), nanos: (millis % 1000) * 1e6 } : undefined;
  return {
    ...entry,
    timestamp: at,
    receive_timestamp: receivedAt,
    insert_id: entry.insertId,
    log_id: logId,
    log_name: entry.logName,
    text_payload: entry.textPayload,
    json_payload: entry.jsonPayload,
    http_request: request && {
      ...request,
      request_method: request.requestMethod,
      request_url: request.requestUrl,
      latency,
    },
    proto_payload: line && { request_log: { line } },
  };
}

interface QueryJob {
  query: string;
  useLegacySql?: boolean;
  maximumBytesBilled?: string;
  queryParameters?: { name: string; parameterType: { type: string }; parameterValue: { value: string } }[];
}

/** BigQuery's jobs API over the dataset `logmend_logs` of each project. ZetaSQL starts with the first query. */
export async function startBigquery(logs: Stored[]) {
  /** `scannedBytes` is what each query would be billed; `pendingPolls`, how often a job is found still running. A job over more logs than `longestWindow` times out. */
  const settings = { scannedBytes: MINIMUM_BILLED, pendingPolls: 1, maxPageSize: 1000, longestWindow: Infinity };
  /** Values that replace a query's own parameters, so that a limit can be reached with few rows. */
  const parameters: Record<string, string> = {};
  const queries: (QueryJob & { rows?: number; chars?: number })[] = [];
  const jobs = new Map<string, { job: (typeof queries)[number]; polls: number; result?: ReturnType<typeof execute> }>();
  let engine: ReturnType<typeof startZetasql> | undefined;

  async function execute({ query, useLegacySql = true, maximumBytesBilled, queryParameters = [] }: QueryJob) {
    const [, name, project = ''] = query.match(/`(([^`]+)\.logmend_logs\._AllLogs)`/) ?? [];
    if (useLegacySql) throw new ApiError(400, 'Invalid table name. Try using standard SQL.', 'invalid');
    if (!name) throw new ApiError(404, 'Not found: Dataset', 'notFound');
    if (settings.scannedBytes > Number(maximumBytesBilled ?? Infinity)) {
      const message = `Query exceeded limit for bytes billed: ${maximumBytesBilled}. ${settings.scannedBytes} or higher required.`;
      throw new ApiError(400, message, 'bytesBilledLimitExceeded');
    }
    const params = queryParameters.map(({ name, parameterType: { type }, parameterValue: { value } }) => ({
      name,
      type,
      value: type === 'TIMESTAMP' ? Date.parse(value) : (parameters[name] ?? value),
    }));
    const [since = 0, until = 0] = ['since', 'until'].map((name) =>
      Number(params.find((each) => each.name === name)?.value),
    );
    if (until - since > settings.longestWindow)
      throw new ApiError(400, 'Job execution was cancelled: Job timed out after 240 sec', 'stopped');
    engine ??= startZetasql();
    const table = { name, columns: COLUMNS, rows: arrived(logs, project).map(toRow) };
    return (await engine).query(query, table, params).catch((error) => {
      throw new ApiError(400, error.details ?? error.message, 'invalidQuery');
    });
  }

  function insert({ body }: Request) {
    const { jobReference, configuration } = JSON.parse(body.toString());
    if (jobs.has(jobReference.jobId)) throw new ApiError(409, 'Already Exists: Job', 'duplicate');
    jobs.set(jobReference.jobId, { job: configuration.query, polls: 0 });
    queries.push(configuration.query);
    return { jobReference: { ...jobReference, location: LOCATION }, status: { state: 'RUNNING' } };
  }

  async function results({ path, query }: Request) {
    const found = jobs.get(path.split('/').at(-1) as string);
    if (!found || query.get('location') !== LOCATION) throw new ApiError(404, 'Not found: Job', 'notFound');
    if (found.polls++ < settings.pendingPolls) return { jobComplete: false };
    found.result ??= execute(found.job);
    const done = await Promise.race([found.result, once(AbortSignal.timeout(LONGEST_POLL), 'abort')]);
    if (Array.isArray(done)) return { jobComplete: false };
    const { schema, rows } = done;
    Object.assign(found.job, { rows: rows.length, chars: JSON.stringify(rows).length });
    const { items, nextPageToken: pageToken } = pageOf(rows, query.get('pageToken'), settings.maxPageSize);
    return { jobComplete: true, schema, rows: items.length > 0 ? items : undefined, pageToken };
  }

  const server = await restApi((request) => (request.method === 'POST' ? insert(request) : results(request)));
  return {
    ...server,
    settings,
    parameters,
    queries,
    close: () => server.close().then(async () => (await engine)?.close()),
  };
}
