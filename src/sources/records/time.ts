import { timeWritten } from '../../grouping/prefix.ts';
import type { LogRecord } from './log-record.ts';

const NUMERIC_DATE =
  /(?<year>[12]\d{3})[-/](?<month>\d\d)[-/](?<day>\d\d)[T ](?<clock>\d\d:\d\d(?::\d\d)?)(?:[.,](?<fraction>\d+))? ?(?<zone>[+-]\d\d(?::?\d\d)?\b)?/;
/** `02-Jan-2027 08:00:00` of PHP and Tomcat, and `02/Jan/2027:08:00:00 +0100` of web servers. */
const DAY_FIRST =
  /(?<day>\d\d)[-/ ](?<month>[A-Z][a-z]{2})[-/ ](?<year>\d{4})[ :](?<clock>\d\d:\d\d:\d\d)(?:[.,](?<fraction>\d+))?(?: (?<zone>[+-]\d{4}))?/;
/** `Jan 02, 2027 8:00:00 AM` of java.util.logging. */
const MONTH_FIRST = /^[A-Z][a-z]{2} \d\d?, \d{4} \d\d?:\d\d:\d\d [AP]M/;
const CLOCK = /(\d\d?):(\d\d):(\d\d)(?:[.,](\d{1,3}))?/;
const YEAR_1971 = Date.UTC(1971, 0);
const YEAR_3000 = Date.UTC(3000, 0);

/** The time in a line's header. */
export const leadingTime = (line: string): number | undefined => parseTime(timeWritten(line) ?? '');

/** The time of day, for a log that gives no date, or one that could be read in two ways. */
function clockOf(written: string): number | undefined {
  const [, hours, minutes, seconds, fraction = ''] = CLOCK.exec(written) ?? [];
  if (hours === undefined) return undefined;
  return ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(fraction.padEnd(3, '0'));
}

let lastDate = { text: '', time: Number.NaN };

/** A time that names no zone is taken as UTC, so every machine reads it alike. */
function parseTime(text: string): number | undefined {
  const head = text.slice(0, 64);
  const found = NUMERIC_DATE.exec(head) ?? DAY_FIRST.exec(head);
  if (!found?.groups) {
    const written = MONTH_FIRST.exec(head)?.[0];
    return written === undefined ? undefined : plausible(Date.parse(`${written} UTC`));
  }
  const { year, month = '', day, clock = '', fraction = '0', zone = '' } = found.groups;
  const offset = zone === '' ? '' : zone.replace(':', '').padEnd(5, '0');
  // Parsing a date is slow, and lines in a row mostly have the same.
  const date = `${year}/${month}/${day} 00:00 UTC${offset}`;
  if (date !== lastDate.text) lastDate = { text: date, time: Date.parse(date) };
  const seconds = (Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3, 5))) * 60 + Number(clock.slice(6));
  return plausible(lastDate.time + seconds * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3)));
}

/** A record's time field: a date in words or digits, or seconds to nanoseconds since the epoch. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value === 'number') return sinceEpoch(value);
  if (typeof value !== 'string') return undefined;
  if (value[10] === 'T' && value.endsWith('Z')) return plausible(Date.parse(value)) ?? parseTime(value);
  return /^\d+(\.\d+)?$/.test(value) ? sinceEpoch(Number(value)) : parseTime(value);
}

function sinceEpoch(count: number): number | undefined {
  return [count * 1e3, count, count / 1e3, count / 1e6].map(plausible).find((time) => time !== undefined);
}

/** Zero and the like stand for "no time" in many loggers. */
function plausible(time: number): number | undefined {
  return time >= YEAR_1971 && time < YEAR_3000 ? Math.floor(time) : undefined;
}

/** When a record was written, to compare with its neighbours. Where the log has no dates, that is a time of day. */
export function momentOf(record: LogRecord, text = record.text): number | undefined {
  const { at, stamp } = record;
  if (at !== undefined) return at;
  const written = timeWritten(stamp || text) ?? '';
  return parseTime(written) ?? clockOf(written);
}
