import { readAppRecord } from './app-record.ts';
import { isCloudLoggingEntry, readCloudLoggingEntry } from './cloud-logging.ts';
import { insightsRow, isCloudWatchEvent, readCloudWatchEvent } from './cloudwatch.ts';
import { readDockerRecord, readJournalRecord } from './collectors.ts';
import { type Fields, isFields, type Piece } from './log-record.ts';

/** One parsed JSON record of any known logger or export. Undefined where the value is no log record. */
export function readRecord(value: unknown): Piece | undefined {
  const fields = Array.isArray(value) ? insightsRow(value) : value;
  if (!isFields(fields)) return undefined;
  if (isCloudLoggingEntry(fields)) return readCloudLoggingEntry(fields);
  if (isCloudWatchEvent(fields)) return readCloudWatchEvent(fields);
  return readDockerRecord(fields) ?? readJournalRecord(fields) ?? readOwnRecord(fields);
}

/** Fields that show a record to be a logger's or a collector's, and no item of a list that someone made. */
const LOGGER_NAMES = ['level', 'type', 'stream', 'source', 'logger', 'name', 'pid'];

/** The plainest record needs no level, since it is in a list of errors. Others without one are only output. */
function readOwnRecord(fields: Fields): Piece | undefined {
  const record = readAppRecord(fields);
  if (!record) return undefined;
  record.isListed =
    fields.message !== undefined && !record.context && LOGGER_NAMES.every((name) => fields[name] === undefined);
  if (record.isListed) record.level ??= 'error';
  else if (record.level === undefined) record.isPrinted = record.status === undefined;
  return record;
}
