import { parseJson } from '../../text/json.ts';
import { isFields, type LogRecord, printedLine } from '../records/log-record.ts';
import { readOtlp } from '../records/otlp.ts';
import { readRecord } from '../records/record.ts';
import { entryStages } from '../stages/entries.ts';
import type { Entry } from '../stages/stage.ts';

/** `{"`, `[{` or the like: meant as JSON, whether or not it is. */
const JSON_START = /^\s*(?:\{\s*(?:"|\}|$)|\[\s*[{"])|^\{/;
/** The end of a JSON record whose start is gone. */
const isJsonEnd = (line: string): boolean => line.endsWith('}') && line.includes('":') && !/\{[" ]/.test(line);

/** Takes a file's lines or JSON values, and collects the entries in them and the lines that are none. */
export class Collector {
  unreadable = 0;
  firstUnreadable: string | undefined;
  /** Entries of any level. */
  total = 0;
  private entries: Entry[] = [];
  private readonly stages = entryStages((entry) => {
    this.total++;
    this.entries.push(entry);
  });
  private jsonRecords = 0;
  private textLines = 0;

  addLine(line: string): void {
    const start = line.charCodeAt(0);
    const isAmongJson = this.jsonRecords >= this.textLines;
    // Only a brace, a bracket or white space can open JSON.
    if ((start === 0x7b || start === 0x5b || start <= 0x20) && JSON_START.test(line)) {
      const value = parseJson(line);
      // In a log of text, JSON that is no record is something that the program printed.
      if (value !== undefined && this.addValue(value, line, isAmongJson)) return;
      if (value === undefined && isAmongJson && !/^\s|^\{$|^\{ \w+:/.test(line)) {
        this.addUnreadable(line);
        return;
      }
    } else if (isAmongJson && isJsonEnd(line)) {
      this.addUnreadable(line);
      return;
    }
    if (line !== '') this.textLines++;
    this.addRecord(printedLine(line));
  }

  /** `source` is the text that the value was parsed from. False where it is no record, and need not be one. */
  addValue(value: unknown, source: string, mustBeRecord = true): boolean {
    const batch = isFields(value) ? readOtlp(value) : undefined;
    const record = batch ? undefined : readRecord(value);
    if (!batch && !record && !mustBeRecord) return false;
    this.jsonRecords++;
    if (record) this.addRecord(record);
    else if (batch) for (const each of batch) this.addRecord(each);
    else this.addUnreadable(source);
    return true;
  }

  addRecord(record: LogRecord): void {
    this.stages.add(record);
  }

  addUnreadable(text: string): void {
    this.unreadable++;
    this.firstUnreadable ??= text.trim();
  }

  end(): void {
    this.stages.end();
  }

  /** The entries that have been finished since the last call. */
  take(): Entry[] {
    const { entries } = this;
    this.entries = [];
    return entries;
  }
}
