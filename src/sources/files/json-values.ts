import { hasTime, levelIn } from '../../grouping/prefix.ts';
import { parseJson } from '../../text/json.ts';
import { asFields, checkLength, type Fields, isFields } from '../records/log-record.ts';
import { readRecord } from '../records/record.ts';
import type { Collector } from './collector.ts';

/** The fields in which CloudWatch, Cloud Logging and OTLP list their records. */
const LIST_FIELD = '"(?:events|logEvents|results|entries|resourceLogs)"\\s*:\\s*';
const ENDS_IN_LIST_FIELD = new RegExp(`${LIST_FIELD}$`);
/** The most that an API's answer holds before its list. */
const ENVELOPE_CHARS = 2000;
const DOCUMENT_START = new RegExp(
  String.raw`^(?:\[\s*(?:\[\s*)?(?:\{\s*["}]|\]\s*$)|\{[ \t]*[\r\n]\s*"|\{[^\n]{0,${ENVELOPE_CHARS}}?(?:${LIST_FIELD}\[|\}\{"))`,
);
const BANNER_LINES = 3;

/** Whether a file's JSON is laid out in any other way than a record a line. A tool's banner may stand above it. */
export function isJsonDocument(head: string): boolean {
  const start = head.search(/^[ \t]*(?:\{|\[\s*[[\]{])/m);
  if (start < 0) return false;
  const [banner, json] = [head.slice(0, start).trim(), head.slice(start).trimStart()];
  if (banner.split('\n').length > BANNER_LINES || hasTime(banner) || levelIn(banner) || /[[{:,]$/.test(banner))
    return false;
  return DOCUMENT_START.test(json) && !readRecord(parseJson(json.split('\n', 1)[0] ?? ''));
}

/** Reads arrays, API answers and pretty-printed objects of any size, a record at a time. Yields after each chunk. */
export async function* readJsonValues(chunks: AsyncIterable<string>, collector: Collector): AsyncGenerator<void> {
  const splitter = new Splitter(collector);
  for await (const chunk of chunks) {
    splitter.write(chunk);
    yield;
  }
  splitter.end();
}

const LOOK_AHEAD = 16;
const IN_STRING = /["\\\n]/g;
const IN_VALUE = /["[\]{},\n]/g;

/** Finds where each record ends by counting brackets. Parsing the record is left to `JSON.parse`. */
class Splitter {
  /** What the current record, or line of other text, has from earlier chunks. */
  private held = '';
  private chunk = '';
  private start = 0;
  private depth = 0;
  /** The depth at which the values are records: 0 at the top, 1 in an array, 2 in an API's answer. */
  private listDepth = 0;
  private mode: 'between' | 'text' | 'value' | 'string' = 'between';
  /** The fields before the list in an API's answer. Defined until the answer ends. */
  private envelope: Fields | undefined;
  private carried = '';
  private readonly collector: Collector;

  constructor(collector: Collector) {
    this.collector = collector;
  }

  write(next: string): void {
    this.chunk = this.carried + next;
    this.start = 0;
    // A step may look at the characters after its own, so the last few wait for the next chunk.
    const limit = this.chunk.length - LOOK_AHEAD;
    let index = 0;
    while (index < limit) index = this.step(index, limit);
    this.held = checkLength(this.held + this.chunk.slice(this.start, index));
    this.carried = this.chunk.slice(index);
  }

  end(): void {
    this.write(' '.repeat(LOOK_AHEAD));
    const rest = this.held.trimEnd();
    if (this.mode === 'text') this.collector.addLine(rest);
    else if (!this.envelope || this.listDepth > 0) this.addRecord(rest);
  }

  private step(index: number, limit: number): number {
    if (this.mode === 'between') return this.begin(index);
    if (this.mode === 'text') return this.readText(index, limit);
    const pattern = this.mode === 'string' ? IN_STRING : IN_VALUE;
    pattern.lastIndex = index;
    const found = pattern.test(this.chunk) ? pattern.lastIndex - 1 : limit;
    if (found >= limit) return limit;
    const char = this.chunk[found];
    if (this.mode === 'value') this.readMark(char, found);
    else if (char === '\\') return found + 2;
    else this.mode = 'value';
    return char === '\n' ? this.resumeAfterDamage(found + 1) : found + 1;
  }

  /** Outside any value, a line is JSON or a program's other output. */
  private begin(index: number): number {
    const ahead = this.chunk.slice(index, index + LOOK_AHEAD);
    if (/^\s*[{[]\s*(?:["[\]{}]|$)/.test(ahead)) this.mode = 'value';
    else if (ahead.startsWith(',')) this.cut(index, index + 1);
    else this.mode = 'text';
    return this.mode === 'between' ? index + 1 : index;
  }

  private readText(index: number, limit: number): number {
    const end = this.chunk.indexOf('\n', index);
    if (end < 0 || end >= limit) return limit;
    this.collector.addLine(this.cut(end, end + 1).trimEnd());
    this.mode = 'between';
    return end + 1;
  }

  private readMark(char: string | undefined, index: number): void {
    if (char === '"') this.mode = 'string';
    else if (char === '{') this.depth++;
    else if (char === '[') this.openArray(index);
    else if (char === '}' || char === ']') this.close(index);
    else if (char === ',' && this.listDepth > 0 && this.depth === this.listDepth)
      this.addRecord(this.cut(index, index + 1));
  }

  private openArray(index: number): void {
    this.depth++;
    if (this.listDepth > 0 || this.depth > 2) return;
    if (this.depth === 2) {
      const before = this.held + this.chunk.slice(this.start, index);
      if (before.length > ENVELOPE_CHARS || !ENDS_IN_LIST_FIELD.test(before)) return;
      const fields = this.envelope ?? parseJson(`${before}[]}`);
      if (!isFields(fields) || readRecord(fields)) return;
      this.envelope = fields;
    }
    this.listDepth = this.depth;
    this.cut(index, index + 1);
  }

  private close(index: number): void {
    if (this.depth === this.listDepth) {
      this.addRecord(this.cut(index, index + 1));
      this.listDepth = 0;
    }
    if (--this.depth > 0) return;
    const text = this.cut(index + 1, index + 1);
    if (!this.envelope) this.addRecord(text);
    this.leaveValue();
  }

  /** Only a new record opens a brace in the first column, so the one before it was cut off. */
  private resumeAfterDamage(index: number): number {
    if (this.chunk[index] !== '{' || this.listDepth > 0 || this.depth === 0) return index;
    this.addRecord(this.cut(index, index));
    this.leaveValue();
    return index;
  }

  private leaveValue(): void {
    this.mode = 'between';
    this.depth = 0;
    this.envelope = undefined;
  }

  /** The text up to `end`. The next one starts at `next`. */
  private cut(end: number, next: number): string {
    const text = this.held + this.chunk.slice(this.start, end);
    this.held = '';
    this.start = next;
    return text;
  }

  private addRecord(text: string): void {
    if (text.trim() === '') return;
    const value = parseJson(text);
    const { logGroup, logStream = '' } = asFields(this.envelope);
    // A subscription names the log group once, for all of its events.
    const inGroup = logGroup !== undefined && isFields(value);
    this.collector.addValue(inGroup ? { logGroup, logStreamName: logStream, ...value } : value, text);
  }
}
