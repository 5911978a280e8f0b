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

/** `2027-01-02 08:00:` and the zone behind the seconds. Parsing is slow, and lines in a row mostly have the same minute. */
let minute = { start: '\0', zone: '', time: 0 };
const SECONDS_AT = 17;

function parseTime(text: string): number | undefined {
  if (text.startsWith(minute.start) && text.endsWith(minute.zone)) {
    const seconds = Number(text.slice(SECONDS_AT, text.length - minute.zone.length).replace(',', '.'));
    if (seconds < 61) return minute.time + Math.floor(seconds * 1000 + 1e-6);
  }
  const time = parseAnew(text);
  const zone = /^\d{4}.{9}:\d\d:\d\d(?:[.,]\d+)?(.*)/.exec(text)?.[1];
  if (time !== undefined && zone !== undefined)
    minute = { start: text.slice(0, SECONDS_AT), zone, time: time - (time % 60_000) };
  return time;
}

/** A time that names no zone is taken as UTC, so every machine reads it alike. */
function parseAnew(text: string): number | undefined {
  const head = text.slice(0, 64);
  const found = NUMERIC_DATE.exec(head) ?? DAY_FIRST.exec(head);
  if (!found?.groups) {
    const written = MONTH_FIRST.exec(head)?.[0];
    return written === undefined ? undefined : plausible(Date.parse(`${written} UTC`));
  }
  const { year, month, day, clock, fraction = '0', zone = '' } = found.groups;
  const offset = zone === '' ? '' : zone.replace(':', '').padEnd(5, '0');
  return plausible(
    Date.parse(`${year}/${month}/${day} ${clock} UTC${offset}`) + Number(fraction.padEnd(3, '0').slice(0, 3)),
  );
}

/** A record's time field: a date in words or digits, or seconds to nanoseconds since the epoch. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value === 'number') return sinceEpoch(value);
  if (typeof value !== 'string') return undefined;
  return value[4] !== '-' && /^\d+(\.\d+)?$/.test(value) ? sinceEpoch(Number(value)) : parseTime(value);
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
  const written = timeWritten(stamp || text);
  return written === undefined ? undefined : (parseTime(written) ?? clockOf(written));
}
