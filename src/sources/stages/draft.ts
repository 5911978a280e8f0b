import { clipEvent } from '../../grouping/clip.ts';
import { isBelowError, type Level } from '../../grouping/levels.ts';
import { hasTime, levelIn, withoutPrefix } from '../../grouping/prefix.ts';
import { requestIn } from '../../grouping/request-line.ts';
import { type LogRecord, MAX_EVENT_CHARS } from '../records/log-record.ts';
import { momentOf } from '../records/time.ts';
import { endsTraceback, INDENTED, kindOf, type LineKind, QUALIFIED_EXCEPTION, TRACEBACK } from './line-kinds.ts';
import { Progress } from './progress.ts';
import { afterPrefix, sharedPrefix } from './shared-prefix.ts';
import type { Entry } from './stage.ts';
import { isPlatformFailure, isWarning, MAY_COUNT, mentionsTrouble, statesFailure } from './wording.ts';

/** Lines that were stamped this close together were one write. */
const SAME_WRITE_MS = 100;

/** `Jan 02, 2027 8:00:00 AM com.shop.Cart total`: the level and the message are on the next line. */
const PREFACE = /\d:\d\d:\d\d(?: \S{1,8})? [\w$.]+(?: [\w$<>]+)?$/;
/** A line inside a printed object, whose indentation a carrier may have taken. */
const DATA = /^(?:["'{[<]|[\w$()-]+: (?!.*Error: )|\.\.\. |\d)/;

/** An indented line that is no header, cause, bracket or start of a traceback, and has no line after it. */
const PLAIN_INDENT = /^(?:\t| {2})\s*(?:[a-z/~^]|File "|\d+: )[^\n]*[^{[\n]$/;

/** The level in a line's header. An indented line has none, unless its logger pads a time or a level in capitals. */
export function ownLevel(line: string): Level | undefined {
  const isPadded = INDENTED.test(line) && !/^ {1,5}(?:[A-Z]{3}|\[?\d[\d:/-]{7})/.test(line);
  return isPadded ? undefined : levelIn(line);
}

/** A record as it would read inside one entry. */
export interface Line {
  record: LogRecord;
  /** Its first line, without `prefix`. */
  text: string;
  kind: LineKind;
  /** What it repeats of the entry's first line. */
  prefix?: string;
}

/** An entry that is being put together from records. */
export class Draft {
  readonly first: LogRecord;
  readonly firstLine: string;
  /** The level in its own header. */
  level: Level | undefined;
  /** Whether it has been passed on, or turned out to be part of an earlier entry. */
  isClosed = false;
  /** Whether its own header puts it below error, and nothing in its first record could make it count. */
  readonly isRoutine: boolean;
  /** Its records' texts, once there are several. */
  private texts: string[] | undefined;
  private trouble: boolean | undefined;
  private chars = 0;
  private prefix: string | undefined;
  private last: LogRecord;
  private followed: Progress | undefined;

  constructor(record: LogRecord, firstLine: string, level: Level | undefined) {
    this.first = record;
    this.last = record;
    this.firstLine = firstLine;
    this.level = level;
    this.isRoutine = isBelowError(level) && !MAY_COUNT.test(record.text);
  }

  /** Most entries are one line of information, so where one stands is worked out only when a line might continue it. */
  get progress(): Progress {
    if (!this.followed) {
      const { firstLine } = this;
      const kind = kindOf(firstLine);
      const said = kind === 'prose' ? withoutPrefix(firstLine) : firstLine;
      this.followed = new Progress(said, said === firstLine ? kind : kindOf(said));
      this.followed.followRest(this.first.text);
    }
    return this.followed;
  }

  get hasStarted(): boolean {
    return this.texts !== undefined;
  }

  get hasPrefix(): boolean {
    return this.prefix !== undefined;
  }

  /** `Error: ` is part of a message, and no header. */
  get hasLevel(): boolean {
    return this.level !== undefined && kindOf(this.firstLine) === 'prose';
  }

  /** Whether it is an error, as far as its first line shows. */
  get isTrouble(): boolean {
    if (this.level !== undefined) return this.level === 'error';
    const { hasException, hasFrames, inTraceback } = this.progress;
    if (this.first.level === 'error' || hasException || hasFrames || inTraceback) return true;
    this.trouble ??= statesFailure(this.firstLine);
    return this.trouble;
  }

  /** Whether nothing marks it as an entry of its own. `ERROR: ` may be a database's line in an exception's message. */
  get isBare(): boolean {
    const { hasFrames, hasException, inTraceback } = this.progress;
    const hasHeader = this.level === 'error' ? hasTime(this.firstLine) : this.level !== undefined;
    return this.first.isPrinted === true && !hasHeader && !hasFrames && !hasException && !inTraceback;
  }

  read(record: LogRecord, head: string): Line {
    // Frames that came without a prefix show that there is none.
    const mayLearn = record.isPrinted && !(this.hasStarted && this.progress.hasFrames && !this.progress.inTraceback);
    const prefix = this.prefix ?? (mayLearn ? sharedPrefix(this.firstLine, head) : undefined);
    const rest = prefix === undefined ? undefined : afterPrefix(prefix, head);
    const text = rest ?? head;
    return {
      record,
      text,
      kind: text.trim() === '' ? 'detail' : kindOf(text),
      prefix: rest === undefined ? undefined : prefix,
    };
  }

  /** Whether the next line of its stream is more of this entry. */
  takes(line: Line): boolean {
    const { record, text, kind } = line;
    const { progress } = this;
    if (!record.isPrinted) return this.takesLogged(line);
    if (kind === 'frame') return true;
    const level = kind === 'exception' || kind === 'crash' ? undefined : ownLevel(text);
    if (kind === 'detail') return !INDENTED.test(text) || !this.isIndentedEntry(line, level);
    if (progress.inTraceback && (endsTraceback(text) || (!progress.isIndented && !level && !TRACEBACK.test(text))))
      return true;
    if (progress.openBrackets > 0 && kind === 'prose' && DATA.test(text) && !hasTime(text)) return true;
    if (level !== undefined) return this.isPreface() && !hasTime(text);
    if (progress.awaitsLine) return true;
    if (kind === 'crash' || progress.inTraceback) return false;
    return (kind === 'exception' ? this.introduces(line) : this.goesOnWith(line)) && this.isSameWrite(record);
  }

  /** Whether a line is more of its trace, although lines of something else have come between. */
  resumesWith({ record, text, kind, prefix }: Line): boolean {
    const { inTraceback, endsInFrame } = this.progress;
    if (inTraceback)
      return kind === 'frame' || kind === 'detail' || /^[\w.]*(?:\.|Error|Exception)\w*(?::|$)/.test(text);
    const isOwn = kind === 'frame' ? endsInFrame || prefix !== undefined : prefix !== undefined && text.trim() === '';
    return isOwn && this.isSameWrite(record);
  }

  add({ record, text, kind, prefix }: Line): void {
    const isPreface = kind === 'prose' && this.isPreface();
    this.prefix ??= prefix;
    this.last = record;
    this.progress.follow(text, kind);
    this.progress.followRest(record.text);
    if (isPreface && ownLevel(text)) [this.level, this.texts] = [ownLevel(text), []];
    if (record.level === 'error') this.first.level = 'error';
    this.append(record.text);
  }

  /** Takes an indented line under its frames, which most lines of a trace are, with no further question. */
  followsFrames(record: LogRecord): boolean {
    if (!this.followed?.hasFrames || !PLAIN_INDENT.test(record.text)) return false;
    this.followed.followIndented(record.text);
    this.last = record;
    this.append(record.text);
    return true;
  }

  addBlank(): void {
    this.append('');
  }

  /** Takes over a later draft that was only more of its message. */
  absorb(later: Draft): void {
    later.isClosed = true;
    for (const text of later.texts ?? [later.first.text]) this.append(text);
    this.progress.rubyRaise = later.progress.rubyRaise || this.progress.rubyRaise;
  }

  isSameWrite(record: LogRecord): boolean {
    const now = momentOf(record);
    const before = now === undefined ? undefined : momentOf(this.last);
    if (before === undefined || now === undefined) return true;
    // A clock of whole seconds may tick in the middle of a write.
    return Math.abs(now - before) <= (now % 1000 === 0 && before % 1000 === 0 ? 1000 : SAME_WRITE_MS);
  }

  finish(): Entry {
    const entry: Entry = this.first;
    this.isClosed = true;
    entry.level = this.level ?? entry.level;
    if (entry.isPrinted) entry.firstLine = this.firstLine;
    if (this.isRoutine && !this.hasStarted) {
      entry.isRoutine = true;
      return entry;
    }
    if ((this.followed || (entry.isPrinted && !isBelowError(entry.level))) && this.progress.isFragment)
      entry.isFragment = true;
    if (this.hasStarted) entry.text = this.text();
    if (entry.isPrinted || this.hasStarted) entry.text = entry.text.trimEnd();
    return entry;
  }

  private text(): string {
    const { prefix, texts = [] } = this;
    return (prefix === undefined ? texts : texts.map((text) => afterPrefix(prefix, text) ?? text)).join('\n');
  }

  private append(text: string): void {
    this.texts ??= [this.first.text];
    this.texts.push(text);
    this.chars += text.length + 1;
    if (this.chars <= 8 * MAX_EVENT_CHARS) return;
    this.texts = [clipEvent(this.text(), MAX_EVENT_CHARS), ''];
    this.chars = MAX_EVENT_CHARS;
  }

  /** Loggers pad their columns, and programs indent what they print. */
  private isIndentedEntry({ record, text, prefix }: Line, level: Level | undefined): boolean {
    if (level !== undefined || (prefix !== undefined && requestIn(record.text))) return true;
    const isPrint = this.level === undefined && this.progress.openBrackets === 0 && !this.progress.isFragment;
    return (
      isPrint &&
      !this.isTrouble &&
      !isWarning(this.firstLine) &&
      !this.progress.leadsIn &&
      statesFailure(text.trim()) &&
      !/^\s*["']?\w+["']?: /.test(text)
    );
  }

  private isPreface(): boolean {
    return this.level === undefined && !this.hasStarted && PREFACE.test(this.firstLine);
  }

  /** A logger's record is an entry of its own, unless the logger was handed a trace in pieces. */
  private takesLogged({ record, text, kind }: Line): boolean {
    const { hasFrames, hasException, inTraceback, awaitsLine } = this.progress;
    if (record.isListed && record.at === undefined) return false;
    if (kind === 'frame' || (inTraceback && endsTraceback(text))) return this.isSameWrite(record) || !record.isListed;
    const isInTrace = kind === 'detail' ? hasFrames || hasException || inTraceback || awaitsLine : awaitsLine;
    return isInTrace && this.isSameWrite(record);
  }

  /** Whether this entry begins with a header, and the line does not. */
  private outranks({ record, text, prefix }: Line): boolean {
    if (hasTime(text) || (prefix !== undefined && levelIn(prefix))) return false;
    if (this.hasLevel || (this.first.stamp && record.stamp === undefined)) return true;
    return prefix === undefined && hasTime(this.firstLine);
  }

  /** Whether a trace that comes next is the one that this entry speaks of, and no crash that happened to follow it. */
  private introduces(line: Line): boolean {
    const { hasFrames, hasException, kind } = this.progress;
    const { firstLine, level } = this;
    if (hasFrames || kind === 'crash' || kind === 'exception' || (hasException && this.hasStarted)) return false;
    if (!this.outranks(line)) return level === undefined && firstLine.endsWith(':');
    // Java and .NET mark an uncaught exception as such. A bare one was logged, or printed by chance under information.
    const isLogged = level === 'warning' || this.texts?.at(-1) === '' || /DEBUG|TRACE|FINE|DBG/.test(firstLine);
    if (isLogged && QUALIFIED_EXCEPTION.test(line.text)) return true;
    return level === 'error' || this.progress.leadsIn || mentionsTrouble(firstLine);
  }

  /** A line without the stream's header continues the entry. But programs print too, between their logger's lines. */
  private goesOnWith(line: Line): boolean {
    const { inMessage, hasFrames, leadsIn } = this.progress;
    const { text, record } = line;
    const isOwnEntry = (): boolean => isPlatformFailure(text) || (!leadsIn && requestIn(text) !== undefined);
    if (!this.outranks(line)) {
      // Where a platform calls each line an error, only the text can show that one goes on.
      const isError = record.level === 'error' && record.at !== undefined && !hasTime(text);
      return isError && (leadsIn || (inMessage && this.hasStarted)) && !statesFailure(text) && !isOwnEntry();
    }
    const isOpen = hasFrames ? inMessage : this.level === 'error' || this.level === 'warning';
    return (isOpen || leadsIn || !statesFailure(text)) && !isOwnEntry();
  }
}
