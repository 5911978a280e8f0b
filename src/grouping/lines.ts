import { stripVTControlCharacters } from 'node:util';
import { unescaped, unwrap } from './structured.ts';

/** A line break that a logger escaped, before something that looks like a frame. */
const ESCAPED_STACK = /(?:\\n|#012)(?:['"`] \+\s+['"`])?(?:\\t|#011| [ |]*(?:at|File) |#\d+ |[^\s\\]{1,300}:in )/;
const STACK_FIELD = /(?:stack|trace|exception|exc_info|err(?:or)?)['"]?[=:] ?(['"`])/i;
/** The start of a frame whose line break a logger replaced. */
const FLATTENED_FRAME = /[ \u2028|](?=(?:\t| {3})at \S)|(?<! )(?=\tat \S)/;
/** A time or a container's name on a line in mid-trace: some collectors repeat it on every line. */
const REPEATED_PREFIX =
  /^(?:\[?\d[\d/-]{4,9}[T ]\d\d:|[A-Z][a-z]{2} [ \d]\d \d\d:|[\w.|-]{1,80} {1,40}\| |\[[\w./-]{1,120}\] )/;

/** The lines without the words that they all start with, apart from digits. */
export function withoutRepeatedPrefix(lines: string[]): string[] {
  // A line with nothing but the prefix has lost its trailing space.
  const shapes = lines.filter(Boolean).map((line) => `${line.slice(0, 200)} `.replace(/\d/g, '0'));
  let [shared = ''] = shapes;
  for (const shape of shapes) {
    while (!shape.startsWith(shared)) shared = shared.slice(0, -1);
  }
  const length = shared.lastIndexOf(' ') + 1;
  return lines.map((line) => line.slice(length));
}

/** Each line without its trailing space. This loop takes half the time of `split` and `map`. */
function trimmedLines(text: string): string[] {
  const lines: string[] = [];
  let start = 0;
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', start)) {
    lines.push(text.slice(start, end).trimEnd());
    start = end + 1;
  }
  lines.push(text.slice(start).trimEnd());
  return lines;
}

function split(text: string): string[] {
  const plain = text.includes('\u001b') ? stripVTControlCharacters(text) : text;
  const lines = trimmedLines(plain.includes('\r') ? plain.replace(/\r\n?/g, '\n') : plain);
  if (lines.length === 1 && FLATTENED_FRAME.test(plain))
    return plain.split(FLATTENED_FRAME).map((line) => line.trimEnd());
  return lines.length > 2 && REPEATED_PREFIX.test(lines[1] ?? '') ? withoutRepeatedPrefix(lines) : lines;
}

/** The trace inside a string literal of no known format, such as a language's own dump of an object. */
function quotedTrace(dump: string): string {
  const joined = dump.replace(/\\n['"`] \+\s+['"`]/g, '\\n');
  const opening = STACK_FIELD.exec(joined);
  if (!opening) return unescaped(joined);
  const literal = joined.slice(opening.index + opening[0].length);
  const closing = new RegExp(String.raw`(?<!\\)${opening[1]}(?![\w'"])`, 'g');
  closing.lastIndex = literal.lastIndexOf('\\n');
  return unescaped(literal.slice(0, closing.exec(literal)?.index));
}

/** What is inside a structured logger's envelope, which fills the event or its first line. */
function opened(text: string): string | undefined {
  const lineEnd = text.indexOf('\n');
  const [first, rest] = lineEnd < 0 ? [text, ''] : [text.slice(0, lineEnd), text.slice(lineEnd)];
  const isRecord = /^(?:\{|\w+=)/.test(first);
  const isEscaped = ESCAPED_STACK.test(first.trimEnd().endsWith('{') ? text : first);
  // A logger's fields follow the last line of its message.
  if (rest && text.endsWith('}') && /^[a-z]+: /.test(first)) {
    const last = text.slice(text.lastIndexOf('\n') + 1);
    if (ESCAPED_STACK.test(last)) return unwrap(last);
  }
  // Braces or `key=` in the first of several lines otherwise belong to an error's own message.
  if (rest && !isRecord && !isEscaped) return undefined;
  const whole = isRecord && rest ? unwrap(text) : undefined;
  if (whole !== undefined) return whole;
  const inner = unwrap(first);
  if (inner !== undefined) return inner + rest;
  return isEscaped ? quotedTrace(text) : undefined;
}

/** An event's lines as the program wrote them: without colours, escapes or envelopes. */
export function linesOf(event: string): string[] {
  const text = event.trim();
  const inner = opened(text);
  // A container runtime puts its own envelope around the logger's.
  return split(inner === undefined ? text : (opened(inner) ?? inner));
}
