// The third stage: joins each stream's lines into entries.
import { clipEvent } from '../../grouping/clip.ts';
import { isBelowError } from '../../grouping/levels.ts';
import { hasTime } from '../../grouping/prefix.ts';
import { type LogRecord, MAX_EVENT_CHARS } from '../records/log-record.ts';
import { Carrier } from './carrier.ts';
import { resumesWith, takes } from './continuation.ts';
import { Draft, type Line, ownLevel } from './draft.ts';
import { Layout } from './layout.ts';
import { CAUSE, headOf, isRubyCause, PYTHON_CHAIN } from './line-kinds.ts';
import { Order } from './order.ts';
import type { Entry, Stage } from './stage.ts';
import { MAY_HOLD_CRASH } from './wording.ts';

/** An entry can get more lines until this many later ones have begun, in its own stream or in others. */
const OPEN_ENTRIES = 200;
/** The most lines of an exception's message that may stand between its head and its first frame. */
const MESSAGE_LINES = 40;
/** The most entries that may begin in the middle of a trace. */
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
  private readonly layout = new Layout();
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
    const current = drafts.at(-1);
    if (record.isPrinted && current?.addUnderFrames(record)) return;
    const head = headOf(record.text);
    const known = record.isPrinted ? this.layout.levelOf(head) : undefined;
    if (record.isPrinted && !known && record.text.trim() === '') {
      current?.addBlank();
      return;
    }
    const level = known ?? (record.isPrinted ? ownLevel(head) : undefined);
    if (!known && isBelowError(level)) this.layout.learn(head, record.stamp !== undefined);
    if (current && mayContinue(current, record, level, known !== undefined) && join(drafts, record, head)) return;
    const draft = new Draft(record, head, level);
    drafts.push(draft);
    if (this.queue.push(draft) === 2 * OPEN_ENTRIES) this.release(OPEN_ENTRIES);
  }

  end(): void {
    this.release(this.queue.length);
  }

  private release(count: number): void {
    const streams = new Set<string | undefined>();
    for (const draft of this.queue.splice(0, count)) {
      if (draft.isClosed) continue;
      const entry = draft.finish();
      streams.add(entry.stream);
      if (entry.text.length > MAX_EVENT_CHARS) entry.text = clipEvent(entry.text, MAX_EVENT_CHARS);
      if (entry.at !== undefined || isBelowError(draft.level) || hasTime(draft.firstLine)) this.lastWithHeader = entry;
      else if (entry.isPrinted) entry.above = this.lastWithHeader;
      this.emit(entry);
    }
    for (const stream of streams) {
      const open = this.streams.get(stream)?.filter(({ isClosed }) => !isClosed) ?? [];
      if (open.length > 0) this.streams.set(stream, open);
      else this.streams.delete(stream);
    }
  }
}

/** Rules out, cheaply, what most logs are made of: a line of information after another, and a logger's whole records. */
function mayContinue(
  current: Draft,
  { isPrinted, text }: LogRecord,
  level: Draft['level'],
  hasHeader: boolean,
): boolean {
  if (!isPrinted)
    return /^[\s#]/.test(text) || (!text.includes('\n') && (current.hasStarted || !current.first.text.includes('\n')));
  if (!isBelowError(level)) return true;
  return isBelowError(current.level)
    ? current.hasPrefix || (!current.isRoutine && MAY_HOLD_CRASH.test(current.firstLine))
    : !hasHeader;
}

/** Adds the record to the entry that it continues. False where it begins one. */
function join(drafts: Draft[], record: LogRecord, head: string): boolean {
  const current = drafts.at(-1);
  if (!current) return false;
  const line = current.read(record, head);
  const isTaken = takes(current, line);
  const isInDoubt = isTaken ? line.prefix !== undefined && line.text.startsWith('[') : record.isPrinted;
  const isAside = !current.hasStarted && !current.isTrouble;
  if ((isAside || isInDoubt) && resume(drafts, record, head, isAside)) return true;
  if (!isTaken) return false;
  if (line.kind === 'frame' || line.kind === 'detail') reclaim(drafts, line);
  drafts.at(-1)?.add(line);
  return true;
}

/** Threads, pods, stdout and stderr share one file, so a trace may have other lines in its middle. */
function resume(drafts: Draft[], record: LogRecord, head: string, isAfterAside: boolean): boolean {
  let isNearest = isAfterAside;
  for (let index = drafts.length - 2; index >= 0 && index >= drafts.length - 1 - INTERRUPTIONS; index--) {
    const draft = drafts[index];
    if (!draft?.isTrouble || (!isNearest && draft.hasStarted && !draft.hasPrefix) || !draft.progress.isInTrace)
      continue;
    const line = draft.read(record, head);
    if ((isNearest || (line.prefix !== undefined && !line.text.startsWith('['))) && resumesWith(draft, line)) {
      draft.add(line);
      drafts.push(...drafts.splice(index, 1));
      return true;
    }
    isNearest = false;
  }
  return false;
}

/** A piece of a trace shows that the lines just before it, each taken for an entry so far, were part of that trace. */
function reclaim(drafts: Draft[], { record, text, kind }: Line): void {
  const last = drafts.length - 1;
  let index = last;
  while (last - index < MESSAGE_LINES && drafts[index]?.isBare) index--;
  const head = drafts[index];
  const joinFrom = (owner: number): void => {
    for (const later of drafts.splice(owner + 1)) drafts[owner]?.absorb(later);
  };
  if (index < last && head?.progress.inMessage && head.isTrouble && head.isSameWrite(record)) {
    const isSure = kind === 'frame' || CAUSE.test(text) || PYTHON_CHAIN.test(text);
    if (isSure || !drafts.slice(index + 1).some(({ isTrouble }) => isTrouble)) joinFrom(index);
  } else if (head && !head.hasStarted && head.progress.kind === 'crash') {
    if (isRubyCause(drafts[last - 1]?.progress.rubyRaise ?? '', head.firstLine, text)) joinFrom(last - 1);
  }
}
