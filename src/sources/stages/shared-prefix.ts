// Learns what stands before every line of an entry from the lines themselves: pm2's time, a pod's name, or the whole
// header of a logger that was given a trace line by line.
import { hasTime, levelIn, withoutPrefix } from '../../grouping/prefix.ts';
import { CLOSER, kindOf } from './line-kinds.ts';

/** Lines that are alike for longer than this have the same message. */
const PREFIX_CHARS = 220;
/** A frame can share this many words with the line above it, if that is a frame too. */
const SHARED_WORDS = 2;

const isDigit = (text: string, index: number): boolean => text.charCodeAt(index) >= 48 && text.charCodeAt(index) <= 57;

function digitsEnd(text: string, from: number): number {
  let end = from;
  while (isDigit(text, end)) end++;
  return end;
}

/** How far two lines read alike, in each of them. Times and counters may differ, but not `web.1` and `web.2`. */
function agreement(model: string, line: string): [inModel: number, inLine: number] {
  let [here, there] = [0, 0];
  while (here < model.length && there < line.length && there < PREFIX_CHARS) {
    if (isDigit(model, here) && isDigit(line, there)) {
      const [modelEnd, lineEnd] = [digitsEnd(model, here), digitsEnd(line, there)];
      if (lineEnd === there + 1 && model[here] !== line[there] && !isDigit(line, there - 2)) break;
      [here, there] = [modelEnd, lineEnd];
    } else if (model.charCodeAt(here) === line.charCodeAt(there)) {
      here++;
      there++;
    } else break;
  }
  return [here, there];
}

/** The line without a prefix like this one. Undefined where it has none. */
export function afterPrefix(prefix: string, line: string): string | undefined {
  const [inPrefix, inLine] = agreement(prefix, line);
  if (inPrefix < prefix.trimEnd().length) return undefined;
  // A prefix that opens a quotation has it closed at the end of the line.
  return line.slice(inLine, prefix.endsWith('"') && line.endsWith('"') ? -1 : undefined);
}

const endsField = (line: string, index: number): boolean => ' \t"|:]'.includes(line.charAt(index - 1));

/**
 * What `line` repeats of the first line of an entry, if that is a prefix. It is one if a piece of a trace or an indented
 * line follows it, or if it is all the header that the line has.
 */
export function sharedPrefix(firstLine: string, line: string): string | undefined {
  const [inFirst, shared] = agreement(firstLine, line);
  if (
    shared < 2 ||
    shared >= PREFIX_CHARS ||
    (inFirst >= firstLine.trimEnd().length && withoutPrefix(firstLine) !== '')
  )
    return undefined;
  const trimmed = line.trimEnd();
  const header = trimmed.length - withoutPrefix(trimmed).length;
  let end = shared;
  for (let words = 0; words <= SHARED_WORDS && end > 1; words++, end--) {
    while (end > 0 && end < trimmed.length && !endsField(line, end)) end--;
    if (line.slice(0, end).trim() === '') break;
    const rest = line.slice(end);
    const said = rest.trim().replace(line[end - 1] === '"' ? /"$/ : /^$/, '');
    const isPartOfTrace =
      said !== '' && (kindOf(said) === 'frame' || (kindOf(said) === 'detail' && (header > 0 || !CLOSER.test(said))));
    // A padded column of the header looks like indentation too.
    const isIndented = words === 0 && /^(?:\t|\s\s|$)/.test(rest) && header <= line.length - rest.trimStart().length;
    if (isPartOfTrace || (isIndented && /[\d\]|:>-]\s*$/.test(line.slice(0, end)))) return line.slice(0, end);
    while (line[end - 1] === ' ' && line[end - 2] === ' ') end--;
  }
  return header > 0 && header <= shared && (hasTime(line) || !levelIn(line)) ? line.slice(0, header) : undefined;
}
