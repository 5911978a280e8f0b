import { loggedMessage, messageFrom } from '../message.ts';
import { withoutPrefix } from '../prefix.ts';
import type { Cause } from './language.ts';

/** `TypeError: `, `a.b.SocketException (111): ` or `Error [ERR_CODE]: `, anywhere in a line. */
const ERROR_TYPE = /(?<![\w$.+\\/-])((?!\d)[\w$.+\\]*(?:Error|Exception))(?: \[\w+\]| \([\w-]+\))?(?::(?!:)|$)/g;
/** A class of any name that leads its line: `com.shop.OutOfStock: `. */
const QUALIFIED_TYPE = /^\s*((?!\d)(?:[\w$]+\.){1,20}[A-Z][\w$+]*)(?:: |$)/;
/** The last resort: `OutOfStock: ` or `Shop\Sold: `, at the start of a clause. */
const ANY_TYPE = /(?<=^|[:\]] |\t)((?:\w+[.\\]){1,20}[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*): /;

/** The last type in the line, because both a logger's own words and wrappers come before it. */
function errorTypeIn(line: string): RegExpExecArray | null {
  if (!line.includes('Error') && !line.includes('Exception')) return QUALIFIED_TYPE.exec(line);
  let last: RegExpExecArray | null = null;
  ERROR_TYPE.lastIndex = 0;
  for (let match = ERROR_TYPE.exec(line); match; match = ERROR_TYPE.exec(line)) {
    const isProse = !match[0].endsWith(':') || (match[1] === 'Error' && line[match.index - 2] !== ':');
    if (!last || !isProse) last = match;
  }
  return last ?? QUALIFIED_TYPE.exec(line);
}

const anyTypeIn = (line: string): RegExpExecArray | null => ANY_TYPE.exec(withoutPrefix(line));

/** The error that the lines above a stack announce, behind whatever a logger put before it. */
export function causeOf(header: string[], stack: string[]): Cause {
  for (const typeIn of [errorTypeIn, anyTypeIn]) {
    for (let index = header.length - 1; index >= 0; index--) {
      const match = typeIn(header[index] ?? '');
      if (!match) continue;
      const said = match.input.slice(match.index + match[0].length);
      return { type: match[1], message: messageFrom(said, header, index + 1), stack };
    }
  }
  const last = header.findLast((line) => line.trim() !== '') ?? '';
  // The last line may only close a printed object or a banner.
  return { message: /[\p{L}\d]/u.test(last) ? withoutPrefix(last) : loggedMessage(header), stack };
}

const FRAMES_START = /^\s*(?:at (?!\[\w+: )|\.\.\. \d)/;

/** The error of a section that reads: words that introduce it, its header, then frames that start with `at`. */
export function causeAbove(section: string[], introduction: RegExp, framesStart = FRAMES_START): Cause {
  const found = section.findIndex((line) => framesStart.test(line));
  const first = found < 0 ? section.length : found;
  const header = section.slice(0, first);
  if (header[0]) header[0] = header[0].replace(introduction, '');
  return causeOf(header, section.slice(first));
}
