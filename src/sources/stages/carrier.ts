// The first stage: takes off what a carrier put around a program's line.
import { levelNamed, levelOf, withoutColour } from '../../grouping/levels.ts';
import { levelIn, withoutPrefix } from '../../grouping/prefix.ts';
import { parseJson } from '../../text/json.ts';
import { inside, readAppRecord } from '../records/app-record.ts';
import { checkLength, isFields, type LogRecord, type Piece } from '../records/log-record.ts';
import { leadingTime, timeOf } from '../records/time.ts';
import type { Stage } from './stage.ts';

const TIME = String.raw`(?<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d))`;

/**
 * Prefixes that say where a line came from, which has to be known before any two lines are compared. Every other prefix
 * is learned from the lines themselves: see `shared-prefix.ts`.
 */
const SOURCE_TAGS = [
  // 2027-01-02T08:00:00Z stderr F
  `${TIME} (?<stream>stdout|stderr) (?<tag>[PF])(?: |$)`,
  // Jan 02 08:00:00 web shop[71]:
  String.raw`(?:${TIME}|(?<clock>[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d)) (?:[\w.-]+ )?(?<stream>(?<service>[\w.-]+)\[[\w.]+\]):(?: |$)`,
  // 2027-01-02 08:00:00 default[20270102t0700]
  String.raw`(?<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) (?<stream>(?<service>[\w-]+)\[(?<revision>[\w.-]+)\])(?<flat> {2}|$)`,
  // 2027-01-02T08:00:00.123456Z E resize:
  String.raw`${TIME} (?<level>[DINWECA?]) (?<stream>(?<service>[\w-]+)):(?: |$)`,
  // 2027-01-02T08:00:00.123456Z<tab>ERROR<tab>
  String.raw`(?<time>\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d{6,9}Z|(?:\.\d+)?Z(?=\t\t)))\t(?:(?<level>[A-Z]*)(?:\t|$))?`,
  // [pod/shop-7d9c/app]
  String.raw`(?<stream>\[pod/[\w.-]+/(?<service>[\w.-]+)\])(?: ${TIME})?(?: |$)`,
  // shop-1  |
  String.raw`(?<stream>(?<service>[a-z][\w.-]{0,80})[-_]\d{1,3}) +\|(?: ${TIME})?(?: |$)`,
  // shop  |, 0|shop  |, 08:00:00 web.1 |
  String.raw`(?<clock>\d\d:\d\d:\d\d (?=\w+\.\d))?(?<stream>(?:\d+\|)?(?<name>[a-z][\w-]{0,80})(?:\.\d+)?) +\|(?: ${TIME})?(?: |$)`,
];
const TAGS = SOURCE_TAGS.map((tag) => new RegExp(`^${tag}`));
const unnamed = (source: string): string => source.replace(/\(\?<\w+>/g, '(?:');
/** Far quicker to rule out than each of the tags. */
const ANY_TAG = new RegExp(unnamed(`^(?:${SOURCE_TAGS.join('|')})`));
/** A time in this form comes off alone too. Docker, Kubernetes and CloudWatch's exports put one before every line. */
const TIME_ALONE = new RegExp(unnamed(`${TIME}(?= |$)`), 'y');
const JSON_LINE_CHARS = 200;

/** gcloud writes the line breaks of App Engine's traces as two spaces. */
const unflattened = (text: string): string =>
  / {3}(?:at|File) |\tat /.test(text) ? text.replace(/(?<=\S) {2}/g, '\n') : text;

function takeTime(record: Piece): boolean {
  TIME_ALONE.lastIndex = 0;
  if (record.text[10] !== 'T' || !TIME_ALONE.test(record.text)) return false;
  const time = record.text.slice(0, TIME_ALONE.lastIndex);
  record.text = record.text.slice(time.length + 1);
  record.stamp = record.at === undefined ? time : undefined;
  record.at ??= timeOf(time);
  record.stream ??= '';
  return true;
}

/** Takes the tag off the record's text, and keeps what it says. False where there is none. */
function takeTag(record: Piece): boolean {
  if (!ANY_TAG.test(record.text)) return takeTime(record);
  for (const tag of TAGS) {
    const found = tag.exec(record.text);
    if (!found?.groups) continue;
    const { time, clock, stream, service, name, revision, level, flat } = found.groups;
    if (name !== undefined && levelNamed(name)) break;
    const text = record.text.slice(found[0].length);
    record.text = flat ? unflattened(text) : text;
    record.isCut = found.groups.tag === 'P';
    record.level ??= levelOf(level);
    record.service ??= service ?? name;
    record.revision ??= revision;
    record.stamp = record.at === undefined ? (time ?? clock ?? '') : undefined;
    record.at ??= timeOf(time);
    record.stream = `${record.stream ?? ''}${stream ?? ''}`;
    return true;
  }
  return false;
}

/** A logger's JSON is a whole entry, with or without a header before it. */
function withoutEnvelope(record: LogRecord): LogRecord {
  const { text } = record;
  if (text.charCodeAt(text.length - 1) !== 0x7d) return record;
  const start = text.indexOf('{"');
  if (start < 0 || start > JSON_LINE_CHARS) return record;
  const header = text.slice(0, start);
  const json =
    header === '' || (/^\S/.test(header) && withoutPrefix(header) === '') ? parseJson(text.slice(start)) : undefined;
  const own = isFields(json) ? readAppRecord(json) : undefined;
  if (!own || (header !== '' && own.level === undefined && own.status === undefined)) return record;
  return inside(
    header === ''
      ? record
      : { ...record, level: record.level ?? levelIn(header), at: record.at ?? leadingTime(header) },
    own,
  );
}

/** Gives each printed line as the program wrote it: whole, without colours, and without the tag of its source. */
export class Carrier implements Stage {
  private readonly unfinished = new Map<string | undefined, Piece>();
  /** The last line of the file that had a tag. Many carriers tag only the first line of what was written at once. */
  private tagged: LogRecord | undefined;
  private readonly next: Stage;

  constructor(next: Stage) {
    this.next = next;
  }

  add(record: Piece): void {
    if (!record.isPrinted) {
      this.next.add(record);
      return;
    }
    record.text = withoutColour(record.text);
    const isFromFile = record.stream === undefined;
    if (!record.isCut && takeTag(record)) {
      if (isFromFile) this.tagged = record;
    } else if (isFromFile) {
      record.stream = this.tagged?.stream ?? '';
      record.service ??= this.tagged?.service;
    }
    const start = this.unfinished.size > 0 ? this.unfinished.get(record.stream) : undefined;
    const line = start ? { ...start, text: checkLength(start.text + record.text) } : record;
    if (record.isCut) {
      this.unfinished.set(record.stream, line);
      return;
    }
    if (start) this.unfinished.delete(record.stream);
    this.next.add(withoutEnvelope(line));
  }

  end(): void {
    for (const line of this.unfinished.values()) this.next.add(withoutEnvelope(line));
    this.next.end();
  }
}
