import { MINUTE } from '../../config/durations.ts';
import type { Route } from '../../config/schema.ts';
import { SERVER_MASKS } from '../../grouping/server-masks.ts';
import { COMMIT_NAMES } from '../commit.ts';
import { CODE_FIELDS } from '../records/app-record.ts';
import { anyOf, ERROR_WORDS } from '../server-filters.ts';
import { PLATFORM_LINES } from '../stages/wording.ts';
import { TICK_WIDTH } from '../tally.ts';
import type { Window } from '../window.ts';
import { VERSION_LABELS } from './entry.ts';

/** A window holds what was received in it. This is how long before that an entry may have been written. */
export const MAX_LATENESS = 15 * MINUTE;
/** A service's commonest texts get a row each. The rest are pooled by their wording; a pool counts as its sample. */
const ROW_LIMITS = { exactRows: 10_000, pools: 5000 };

const WORKLOAD_LABELS = ['logging.gke.io/top_level_controller_name', 'k8s-pod/app_kubernetes_io/name', 'k8s-pod/app'];
const RELEASE_LABELS = [...VERSION_LABELS, ...COMMIT_NAMES.flatMap((name) => [name, `k8s-pod/${name}`])];

// What `readRecord` takes from a payload that has a `message` or `msg`. Other fields would only split the rows.
const TEXT_FIELDS = `message msg err error exception Exception @x exc_info thrown context.exception fields.error
  errorMessage errorType errorVerbose stack stack_trace stacktrace stackTrace traceback error.message error.stack
  error.stack_trace exception.stacktrace ${[...CODE_FIELDS].join(' ')}`;
const LEVEL_FIELDS = `severity level_name levelname level log.level @l Level LogLevel lvl loglevel log_level
  severityText PRIORITY record.level.name`;
const RELEASE_FIELDS = `revision release version service service.version serviceContext dd.version
  ${COMMIT_NAMES.join(' ')}`;

/** A dotted name may be one key or a path. */
function payload(names: string): string[] {
  const paths = names.split(/\s+/).flatMap((name) => [...new Set([name, name.replaceAll('.', "']['")])]);
  return paths.map((path) => `json_payload['${path}']`);
}

const labels = (column: string, names: string[]): string[] => names.map((name) => `${column}['${name}']`);
const scalars = (cells: string[]): string => cells.map((cell) => `JSON_VALUE(${cell})`).join(', ');
const values = (cells: string[]): string =>
  cells.map((cell) => `IFNULL(JSON_VALUE(${cell}), TO_JSON_STRING(${cell}))`).join(', ');
const masked = (text: string): string =>
  SERVER_MASKS.reduce((inner, _mask, index) => `REGEXP_REPLACE(${inner}, @mask${index}, @masked${index})`, text);

/** Entries that may be errors, each once. Whether they are is decided on the samples, as it is for files. */
const candidates = (table: string): string => `
  SELECT
    timestamp, receive_timestamp, insert_id, log_name, severity, trace, resource, labels, text_payload, json_payload,
    STRUCT(http_request.status, http_request.request_method AS requestMethod, http_request.request_url AS requestUrl)
      AS request,
    ARRAY(
      SELECT AS STRUCT line.severity, line.log_message AS logMessage
      FROM UNNEST(proto_payload.request_log.line) AS line WITH OFFSET AS position ORDER BY position
    ) AS lines,
    COALESCE(
      ${scalars(labels('resource.labels', ['service_name', 'job_name', 'function_name', 'module_id']))},
      ${scalars(labels('labels', WORKLOAD_LABELS))}, JSON_VALUE(resource.labels.container_name),
      JSON_VALUE(json_payload.service), JSON_VALUE(json_payload.serviceContext.service)
    ) AS service
  FROM ${table}
  WHERE timestamp >= @writtenSince AND receive_timestamp < @until
    AND NOT STARTS_WITH(IFNULL(log_id, ''), 'cloudaudit.')
    AND (
      severity IN ('ERROR', 'CRITICAL', 'ALERT', 'EMERGENCY')
      OR http_request.status >= 500
      OR REGEXP_CONTAINS(COALESCE(text_payload, ${scalars(payload('message msg'))}), @platformLines)
      OR REGEXP_CONTAINS(ARRAY_TO_STRING([${scalars(payload(LEVEL_FIELDS))}], ' '), @errorLevel)
      OR REGEXP_CONTAINS(SUBSTR(text_payload, 1, 240), @errorPrefix)
    )
  QUALIFY ROW_NUMBER() OVER (PARTITION BY log_name, timestamp, insert_id ORDER BY receive_timestamp) = 1`;

/** `text` is all that an entry's fingerprint depends on. `origin` is the rest of what its cluster does. */
const DESCRIBED = `
  SELECT
    service, trace, insert_id, receive_timestamp,
    UNIX_MILLIS(LEAST(timestamp, receive_timestamp)) AS millis,
    text_payload IS NULL AND json_payload IS NULL AND ARRAY_LENGTH(lines) = 0 AS is_bare,
    CASE
      WHEN COALESCE(${scalars(payload('message msg'))}) != ''
        THEN ARRAY_TO_STRING([${values(payload(TEXT_FIELDS))}], '\\n')
      WHEN json_payload IS NOT NULL THEN TO_JSON_STRING(json_payload)
      WHEN text_payload IS NOT NULL THEN text_payload
      WHEN ARRAY_LENGTH(lines) > 0 THEN TO_JSON_STRING(lines)
      ELSE FORMAT('HTTP %t %t %t', request.status, request.requestMethod, REGEXP_EXTRACT(request.requestUrl, r'^[^?]*'))
    END AS text,
    TO_JSON_STRING(STRUCT(
      severity, log_name, resource.labels, request.status, [${scalars(labels('labels', RELEASE_LABELS))}],
      [${scalars(payload(LEVEL_FIELDS))}, ${values(payload(RELEASE_FIELDS))}]
    )) AS origin,
    TO_JSON_STRING(STRUCT(
      insert_id AS insertId, timestamp, severity, log_name AS logName, trace, resource, labels,
      text_payload AS textPayload, json_payload AS jsonPayload, request AS httpRequest,
      STRUCT(lines AS line) AS protoPayload
    )) AS entry
  FROM candidates
  WHERE service IS NOT NULL`;

/** A route's own rules may tell apart what the masks would merge. An unrouted service needs one row, to be named. */
const SIGNED = `
  SELECT
    service, millis, entry,
    CASE
      WHEN NOT REGEXP_CONTAINS(service, @routed) THEN 0
      WHEN REGEXP_CONTAINS(service, @ruled) THEN FARM_FINGERPRINT(CONCAT(origin, text))
      ELSE FARM_FINGERPRINT(CONCAT(origin, ${masked('text')}))
    END AS signature,
    FARM_FINGERPRINT(REGEXP_REPLACE(text, r'\\w*\\d\\w*', '')) AS wording
  FROM (
    -- A failed request that logged its own error is that error, not a second bug.
    SELECT * FROM described WHERE TRUE
    QUALIFY NOT is_bare OR trace IS NULL OR LOGICAL_AND(is_bare) OVER (PARTITION BY service, IFNULL(trace, insert_id))
  )
  WHERE receive_timestamp >= @since`;

const COUNTED = `
  SELECT
    service, signature, MAX(millis) AS millis, COUNT(*) AS events, ANY_VALUE(entry) AS entry,
    MIN(wording) AS wording, slot,
    SUM(COUNT(*)) OVER (PARTITION BY service, signature) AS total
  FROM (SELECT *, DIV(millis, ${TICK_WIDTH}) AS slot FROM signed)
  GROUP BY service, signature, slot`;

const POOLED = `
  SELECT
    service, IF(place <= @exactRows, place, -ABS(MOD(wording, @pools))) AS pool,
    MAX(millis) AS millis, SUM(events) AS events, ANY_VALUE(entry) AS entry
  FROM (SELECT *, DENSE_RANK() OVER (PARTITION BY service ORDER BY total DESC, signature) AS place FROM counted)
  GROUP BY service, pool, slot`;

/** Text that every service matching a route must hold. Too little of it only makes the server group less. */
function sureText({ match }: Route): string {
  if (/[!\\|+@]/.test(match)) return '';
  const pieces = match.split(/\{.*\}|\[.*\]|\(.*\)|[*?]/);
  return pieces.reduce((longest, piece) => (piece.length > longest.length ? piece : longest));
}

/** The errors of a window: a row for each masked text, with a whole entry as its sample and its counts over time. */
export function errorQuery(
  table: string,
  window: Window,
  settings: { routes: readonly Route[]; platformLines: readonly string[] },
): { query: string; params: Record<string, string | number | Date> } {
  const ruled = settings.routes.filter(({ grouping }) => Object.values(grouping).some((rules) => rules.length > 0));
  const masks = SERVER_MASKS.flatMap(({ pattern, replacement }, index) => [
    [`mask${index}`, pattern],
    [`masked${index}`, replacement],
  ]);
  return {
    query: `WITH candidates AS (${candidates(table)}),
described AS (${DESCRIBED}),
signed AS (${SIGNED}),
counted AS (${COUNTED}),
pooled AS (${POOLED})
SELECT
  service, pool > 0 AS exact, ARRAY_AGG(entry ORDER BY millis DESC LIMIT 1)[OFFSET(0)] AS entry,
  ARRAY_AGG(STRUCT(millis, events)) AS ticks
FROM pooled
GROUP BY service, pool`,
    params: {
      since: new Date(window.from),
      until: new Date(window.to),
      writtenSince: new Date(window.from - MAX_LATENESS),
      platformLines: anyOf([...PLATFORM_LINES, ...settings.platformLines]),
      errorLevel: `(?i)${ERROR_WORDS}|\\b[56]0\\b`,
      errorPrefix: String.raw`\b(?:${ERROR_WORDS.toUpperCase()})\b|(?i:(?:level\W{1,4}|^|\[)(?:${ERROR_WORDS}))`,
      routed: anyOf(settings.routes.map(sureText)),
      ruled: anyOf(ruled.map(sureText)),
      ...ROW_LIMITS,
      ...Object.fromEntries(masks),
    },
  };
}
