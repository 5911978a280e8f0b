import type { Level } from '../../grouping/levels.ts';
import { readAppRecord } from './app-record.ts';
import { asFields, type Fields, isFields, type LogRecord } from './log-record.ts';

const DEEPEST = 8;
const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(asFields) : []);

/** `{"stringValue": "x"}` and its kin, as the plain value. */
function plainValue(value: unknown, depth: number): unknown {
  if (!isFields(value) || depth > DEEPEST) return undefined;
  if (value.kvlistValue) return attributesOf(asFields(value.kvlistValue).values, depth + 1);
  if (value.arrayValue) return listOf(asFields(value.arrayValue).values).map((item) => plainValue(item, depth + 1));
  return Object.values(value)[0];
}

function attributesOf(pairs: unknown, depth = 0): Fields {
  return Object.fromEntries(
    listOf(pairs).map(({ key, value }) => [typeof key === 'string' ? key : '', plainValue(value, depth)]),
  );
}

/** OpenTelemetry counts from 1 to 24, with warnings from 13 and errors from 17. Some writers give the enum's name. */
function levelOfSeverity(severity: unknown): Level | string | undefined {
  if (typeof severity === 'string') return severity.replace(/^SEVERITY_NUMBER_|\d$/g, '');
  if (typeof severity !== 'number' || severity === 0) return undefined;
  return severity >= 17 ? 'error' : severity >= 13 ? 'warning' : 'info';
}

function readLogRecord(record: Fields, resource: Fields): LogRecord {
  const body = plainValue(record.body, 0);
  const read = readAppRecord({
    ...resource,
    ...attributesOf(record.attributes),
    ...(isFields(body) ? body : { message: body }),
    severity: levelOfSeverity(record.severityNumber) ?? record.severityText,
    timestamp: Number(record.timeUnixNano) || record.observedTimeUnixNano,
    'trace.id': record.traceId,
  }) ?? { text: '' };
  // A collector that tails a file passes on its lines, with no level.
  return read.level === undefined ? { ...read, isPrinted: true } : read;
}

/** The records of an OTLP JSON request, or of one of its `resourceLogs`. Undefined for anything else. */
export function readOtlp(fields: Fields): LogRecord[] | undefined {
  if (fields.resourceLogs === undefined && fields.scopeLogs === undefined) return undefined;
  return listOf(fields.resourceLogs ?? [fields]).flatMap(({ resource, scopeLogs }) => {
    const attributes = attributesOf(asFields(resource).attributes);
    return listOf(scopeLogs).flatMap(({ logRecords }) =>
      listOf(logRecords).map((record) => readLogRecord(record, attributes)),
    );
  });
}
