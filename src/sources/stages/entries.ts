// The third stage: joins each stream's lines into entries.
import { clipEvent } from '../../grouping/clip.ts';
import { hasTime } from '../../grouping/prefix.ts';
import { type LogRecord, MAX_EVENT_CHARS } from '../records/log-record.ts';
import { Carrier } from './carrier.ts';
import { Draft, headOf, type Line, ownLevel } from './draft.ts';
import { CAUSE, isRubyCause, PYTHON_CHAIN } from './line-kinds.ts';
import { Order } from './order.ts';
import type { Entry, Stage } from './stage.ts';
import { MAY_HOLD_CRASH, statesFailure } from './wording.ts';

/** An entry can get more lines until this many later ones have begun, in its own stream or in others. */
const OPEN_ENTRIES = 200;
/** The most lines of an exception's message that may stand between its head and its first frame. */
const LINES_BETWEEN = 40;
const INTERRUPTIONS = 6;

/** The stages from records to entries. `emit` gets the entries in the order in which the log has them. */
export function entryStages(emit: (entry: Entry) => void): Stage {
  return new Carrier(new Order((each) => new Entries(each), emit));
}

/** The entries in records that are all at hand. */
export function entriesOf(records: readonly LogRecord[]): Entry[] {
  const entries: Entry[] = [];
  const stages = entryStages((entry) => entries.push(entry));
  for (const record of records) stages.add(record);
  stages.end();
  return entries;
}

class Entries implements Stage {
  private readonly queue: Draft[] = [];
  private readonly streams = new Map<string | undefined, Draft[]>();
  private lastWithHeader: Entry | undefined;
  private readonly emit: (entry: Entry) => void;

  constructor(emit: (entry: Entry) => void) {
    this.emit = emit;
  }

  add(record: LogRecord): void {
    if (record.text.includes('\r')) record.text = record.text.replace(/\r\n?/g, '\n');
    let drafts = this.streams.get(record.stream);
    if (!drafts) {
      drafts = [];
      this.streams.set(record.stream, drafts);
    }
    const head = headOf(record.text);
    if (record.isPrinted && head.trim() === '' && record.text.trim() === '') {
      drafts.at(-1)?.addBlank();
      return;
    }
    const level = record.isPrinted ? ownLevel(head) : undefined;
    if (mayContinue(drafts.at(-1), record, level) && join(drafts, record, head)) return;
    const draft = new Draft(record, head, level);
    drafts.push(draft);
    if (this.queue.push(draft) === 2 * OPEN_ENTRIES) this.release(OPEN_ENTRIES);
  }

  end(): void {
    this.release(this.queue.length);
  }

  private release(count: number): void {
    const released = new Map<string | undefined, number>();
    for (const draft of this.queue.splice(0, count)) {
      if (draft.isAbsorbed) continue;
      const entry = draft.finish();
      released.set(entry.stream, (released.get(entry.stream) ?? 0) + 1);
      if (entry.text.length > MAX_EVENT_CHARS) entry.text = clipEvent(entry.text, MAX_EVENT_CHARS);
      if (entry.at !== undefined || (draft.level !== undefined && draft.level !== 'error') || hasTime(draft.firstLine))
        this.lastWithHeader = entry;
      else if (entry.isPrinted) entry.above = this.lastWithHeader;
      this.emit(entry);
    }
    for (const [stream, number] of released) {
      const drafts = this.streams.get(stream);
      if (drafts?.length === number) this.streams.delete(stream);
      else drafts?.splice(0, number);
    }
  }
}

/** Rules out, cheaply, what most logs are made of: a line of information after another, and a logger's whole records. */
function mayContinue(current: Draft | undefined, { isPrinted, text }: LogRecord, level: Draft['level']): boolean {
  if (!current) return false;
  if (!isPrinted)
    return /^[\s#]/.test(text) || (!text.includes('\n') && (current.hasStarted || !current.first.text.includes('\n')));
  if (level === undefined || level === 'error' || current.level === undefined || current.level === 'error') return true;
  return current.hasStarted || MAY_HOLD_CRASH.test(current.firstLine);
}

/** Adds the record to the entry that it continues. False where it begins one. */
function join(drafts: Draft[], record: LogRecord, head: string): boolean {
  const current = drafts.at(-1);
  if (!current) return false;
  const line = current.read(record, head);
  const isTaken = current.takes(line);
  // Threads, pods, stdout and stderr share one file, so a trace may have other lines in its middle.
  let isAfterAside = !current.hasStarted && !current.isTrouble;
  for (const draft of isAfterAside || (!isTaken && record.isPrinted)
    ? drafts.slice(-1 - INTERRUPTIONS, -1).reverse()
    : []) {
    if (!draft.isTrouble) continue;
    const resumed = draft.read(record, head);
    if (draft.resumesWith(resumed, isAfterAside)) {
      draft.add(resumed);
      return true;
    }
    isAfterAside = false;
  }
  if (!isTaken) return false;
  const owner = line.kind === 'frame' || line.kind === 'detail' ? reclaim(drafts, line) : current;
  owner?.add(line);
  return true;
}

/** A piece of a trace shows that the lines just before it, each taken for an entry so far, were part of that trace. */
function reclaim(drafts: Draft[], { record, text, kind }: Line): Draft | undefined {
  const isBare = (draft: Draft): boolean =>
    draft.first.isPrinted === true &&
    !draft.progress.hasFrames &&
    !draft.progress.hasException &&
    !(draft.level && (draft.level !== 'error' || hasTime(draft.firstLine)));
  let index = drafts.length - 1;
  for (let draft = drafts[index]; draft && isBare(draft) && drafts.length - index <= LINES_BETWEEN; )
    draft = drafts[--index];
  const [head, before] = [drafts[index], drafts.at(-2)];
  const isSure = kind === 'frame' || CAUSE.test(text) || PYTHON_CHAIN.test(text);
  const isMessage =
    index < drafts.length - 1 &&
    head?.progress.inMessage &&
    head.isTrouble &&
    head.isSameWrite(record) &&
    (isSure || !drafts.slice(index + 1).some(({ firstLine }) => statesFailure(firstLine)));
  const isCause =
    before?.progress.rubyRaise &&
    !drafts.at(-1)?.hasStarted &&
    isRubyCause(before.progress.rubyRaise, drafts.at(-1)?.firstLine ?? '', text);
  if (isMessage || isCause) {
    const owner = isMessage ? index : drafts.length - 2;
    for (const later of drafts.splice(owner + 1)) drafts[owner]?.absorb(later);
  }
  return drafts.at(-1);
}
