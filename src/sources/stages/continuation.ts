// Whether a line continues an entry.

import type { Level } from '../../grouping/levels.ts';
import { hasTime, levelIn } from '../../grouping/prefix.ts';
import { requestIn } from '../../grouping/request-line.ts';
import { type Draft, type Line, ownLevel } from './draft.ts';
import { endsTraceback, INDENTED, kindOf, QUALIFIED_EXCEPTION, TRACEBACK } from './line-kinds.ts';
import { isPlatformFailure, isWarning, mentionsTrouble, statesFailure } from './wording.ts';

/** npm reports a script that failed in a dozen lines, each with a level and none with a time. */
const NPM_REPORT = /^npm (?:ERR!|error)/;
/** `./src/cart.ts:6:1`: a compiler gives the place, and on the next line the error. */
const ONLY_A_PLACE = /^\W{0,3}\S+:\d+:\d+$/;
/** A line inside a printed object, whose indentation a carrier may have taken. */
const DATA = /^(?:["'{[<]|[\w$()-]+: (?!.*Error: )|\.\.\. |\d)/;

/** Whether the next line of its stream is more of the entry. */
export function takes(draft: Draft, line: Line): boolean {
  const { record, text, kind } = line;
  const { progress } = draft;
  if (!record.isPrinted) return takesLogged(draft, line);
  if (
    kind === 'frame' ||
    (NPM_REPORT.test(record.text) && NPM_REPORT.test(draft.firstLine) && draft.isSameWrite(record))
  )
    return true;
  const level = kind === 'exception' || kind === 'crash' ? undefined : ownLevel(text);
  if (kind === 'detail') return !INDENTED.test(text) || !isIndentedEntry(draft, line, level);
  if (progress.inTraceback && (endsTraceback(text) || (!progress.isIndented && !level && !TRACEBACK.test(text))))
    return true;
  if (progress.openBrackets > 0 && kind === 'prose' && DATA.test(text) && !hasTime(text)) return true;
  if (level !== undefined) return draft.isPreface && !hasTime(text);
  if (progress.awaitsLine) return true;
  if (kind === 'crash' || progress.inTraceback) return false;
  return (kind === 'exception' ? introduces(draft, line) : goesOnWith(draft, line)) && draft.isSameWrite(record);
}

/** Whether a line is more of the entry's trace, although lines of something else have come between. */
export function resumesWith(draft: Draft, { record, text, kind, prefix }: Line): boolean {
  const { inTraceback, endsInFrame } = draft.progress;
  if (inTraceback) return kind === 'frame' || kind === 'detail' || /^[\w.]*(?:\.|Error|Exception)\w*(?::|$)/.test(text);
  const isOwn = kind === 'frame' ? endsInFrame || prefix !== undefined : prefix !== undefined && text.trim() === '';
  return isOwn && draft.isSameWrite(record);
}

/** Loggers pad their columns, and programs indent what they print. */
function isIndentedEntry(draft: Draft, { record, text, prefix }: Line, level: Level | undefined): boolean {
  if (level !== undefined || (prefix !== undefined && requestIn(record.text))) return true;
  const isPrint = draft.level === undefined && draft.progress.openBrackets === 0 && !draft.progress.isFragment;
  return (
    isPrint &&
    !draft.isTrouble &&
    !isWarning(draft.firstLine) &&
    !draft.progress.leadsIn &&
    statesFailure(text.trim()) &&
    !/^\s*["']?\w+["']?: /.test(text)
  );
}

/** A logger's record is an entry of its own, unless the logger was handed a trace in pieces. */
function takesLogged(draft: Draft, { record, text, kind }: Line): boolean {
  const { hasFrames, hasException, inTraceback, awaitsLine } = draft.progress;
  if (record.isListed && record.at === undefined) return false;
  if (kind === 'frame' || (inTraceback && endsTraceback(text))) return draft.isSameWrite(record) || !record.isListed;
  const isInTrace = kind === 'detail' ? hasFrames || hasException || inTraceback || awaitsLine : awaitsLine;
  return isInTrace && draft.isSameWrite(record);
}

/** Whether the entry begins with a header, and the line does not. */
function outranks(draft: Draft, { record, text, prefix }: Line): boolean {
  if (hasTime(text) || (prefix !== undefined && levelIn(prefix))) return false;
  // `Error: ` is part of a message, and no header.
  const hasLevel = draft.level !== undefined && kindOf(draft.firstLine) === 'prose';
  if (hasLevel || (draft.first.stamp && record.stamp === undefined)) return true;
  return prefix === undefined && hasTime(draft.firstLine);
}

/** Whether a trace that comes next is the one that the entry speaks of, and no crash that happened to follow it. */
function introduces(draft: Draft, line: Line): boolean {
  const { hasFrames, hasException, kind } = draft.progress;
  const { firstLine, level } = draft;
  if (hasFrames || kind === 'crash' || kind === 'exception' || (hasException && draft.hasStarted)) return false;
  if (!outranks(draft, line)) return level === undefined && firstLine.endsWith(':');
  // Java and .NET mark an uncaught exception as such. A bare one was logged, or printed by chance under information.
  const isLogged = level === 'warning' || draft.endsInBlank || /DEBUG|TRACE|FINE|DBG/.test(firstLine);
  if (isLogged && QUALIFIED_EXCEPTION.test(line.text)) return true;
  return level === 'error' || draft.progress.leadsIn || mentionsTrouble(firstLine);
}

/** A line without the stream's header continues the entry. But programs print too, between their logger's lines. */
function goesOnWith(draft: Draft, line: Line): boolean {
  const { inMessage, hasFrames, leadsIn } = draft.progress;
  const { text, record } = line;
  const isOwnEntry = (): boolean => isPlatformFailure(text) || (!leadsIn && requestIn(text) !== undefined);
  if (!outranks(draft, line)) {
    if (!draft.hasStarted && ONLY_A_PLACE.test(draft.firstLine)) return draft.isTrouble;
    // Where a platform calls each line an error, only the text can show that one goes on.
    const isError = record.level === 'error' && record.at !== undefined && !hasTime(text);
    return isError && (leadsIn || (inMessage && draft.hasStarted)) && !statesFailure(text) && !isOwnEntry();
  }
  const isOpen = hasFrames ? inMessage : draft.level === 'warning' || draft.isTrouble;
  return (isOpen || leadsIn || !statesFailure(text)) && !isOwnEntry();
}
