// The second stage: gcloud, Logs Insights and `journalctl -r` list the newest first, so a trace stands on its head.
import type { LogRecord } from '../records/log-record.ts';
import { momentOf } from '../records/time.ts';
import type { Entry, Stage } from './stage.ts';

/** The order is learned from this many records at the top. */
const SAMPLE_RECORDS = 1000;
/** Past this many characters, a block ends at the next pause in the log; at four times as many, it ends anyway. */
const BLOCK_CHARS = 2_000_000;
const RECORD_OVERHEAD_CHARS = 200;
const PAUSE_MS = 5;
const SAME_TRACE_MS = 1000;
const LINE_CHARS = 500;

const FRAME = /^[^\n]*(?:\sat \S.*(?:\)|:\d+)|File ".*", line \d.*)$/;
/** Pairs of lines that a runtime prints in this order, whatever stands before them. */
const IN_ORDER: [RegExp, RegExp][] = [
  [/Traceback \(most recent call last\):$/, /File ".*", line \d/],
  [/^(?!.*(?:\sat |Caused by|--->)).*(?:Error|Exception)\b/, /(?:^|\s)at \S.*(?:\)|:\d+)$/],
  [/panic/, /goroutine \d+ \[/],
];

/** What was written at one time: a record with a time, and the lines without one below it. */
interface Write {
  at: number | undefined;
  records: LogRecord[];
}

function writesOf(records: readonly LogRecord[]): Write[] {
  const writes: Write[] = [];
  for (const record of records) {
    const at = momentOf(record);
    const last = writes.at(-1);
    if (at === undefined && last?.at !== undefined) last.records.push(record);
    else writes.push({ at, records: [record] });
  }
  return writes;
}

const isFrame = (write: Write | undefined): boolean =>
  write?.records.length === 1 && FRAME.test(write.records[0]?.text.slice(0, LINE_CHARS) ?? '');

function leadsInto(earlier: Write, later: Write): boolean {
  const [last = '', first = ''] = [earlier.records.at(-1)?.text, later.records[0]?.text];
  if (last.length > LINE_CHARS || first.length > LINE_CHARS || `${last}${first}`.includes('\n')) return false;
  return IN_ORDER.some(([head, frame]) => frame.test(first) && head.test(last));
}

/** Traces that are spread over records decide, since only they need turning. Where there are none, the times do. */
function isNewestFirst(records: readonly LogRecord[]): boolean {
  const writes = writesOf(records.filter(({ text }) => text !== ''));
  let [insideTraces, byHeads, byTimes] = [0, 0, 0];
  for (const [index, later] of writes.entries()) {
    const earlier = writes[index - 1];
    if (!earlier) continue;
    const gap = (later.at ?? 0) - (earlier.at ?? later.at ?? 0);
    byTimes += Math.sign(gap);
    if (Math.abs(gap) > SAME_TRACE_MS) continue;
    if (isFrame(earlier) && isFrame(later)) insideTraces += Math.sign(gap);
    byHeads += Number(leadsInto(earlier, later)) - Number(leadsInto(later, earlier));
  }
  // Upside down, a log would end in the head of a trace.
  if (isFrame(writes.at(-1)) && records.length < SAMPLE_RECORDS) byHeads++;
  // Traces with nothing between them read almost as well backwards, so one voice does not overrule the times.
  return (insideTraces || (Math.abs(byHeads) > 1 || byTimes === 0 ? byHeads : 0) || byTimes) < 0;
}

/** Has `join` read a log in the order of time, and passes its entries on in the order of the log. */
export class Order implements Stage {
  private block: LogRecord[] = [];
  private chars = 0;
  private direction: 'unknown' | 'forwards' | 'backwards' = 'unknown';
  private readonly forwards: Stage;
  private readonly join: (emit: (entry: Entry) => void) => Stage;
  private readonly emit: (entry: Entry) => void;

  constructor(join: (emit: (entry: Entry) => void) => Stage, emit: (entry: Entry) => void) {
    this.forwards = join(emit);
    this.join = join;
    this.emit = emit;
  }

  add(record: LogRecord): void {
    if (this.direction === 'forwards') {
      this.forwards.add(record);
      return;
    }
    if (this.direction === 'backwards' && this.endsBlock(record)) this.flush();
    this.block.push(record);
    this.chars += record.text.length + RECORD_OVERHEAD_CHARS;
    if (this.direction === 'unknown' && (this.block.length === SAMPLE_RECORDS || this.chars > BLOCK_CHARS))
      this.decide();
  }

  end(): void {
    if (this.direction === 'unknown') this.decide();
    this.flush();
    this.forwards.end();
  }

  private decide(): void {
    this.direction = isNewestFirst(this.block) ? 'backwards' : 'forwards';
    if (this.direction === 'forwards') for (const record of this.block.splice(0)) this.forwards.add(record);
  }

  private endsBlock(next: LogRecord): boolean {
    const last = this.block.at(-1);
    if (this.chars < BLOCK_CHARS || !last) return false;
    const at = momentOf(next);
    return this.chars > 4 * BLOCK_CHARS || (at !== undefined && Math.abs(at - (momentOf(last) ?? at)) > PAUSE_MS);
  }

  private flush(): void {
    const entries: Entry[] = [];
    const joiner = this.join((entry) => entries.push(entry));
    for (const { records } of writesOf(this.block).reverse()) for (const record of records) joiner.add(record);
    joiner.end();
    for (const entry of entries.reverse()) this.emit(entry);
    this.block = [];
    this.chars = 0;
  }
}
