// Patterns with which a log store picks the lines that may be errors. Whether they are is decided by the stages.
import { ERROR_LEVELS } from '../grouping/levels.ts';
import { CRASH, FRAME } from './stages/line-kinds.ts';
import { FAILURE, MAY_HOLD_CRASH, NAMES_EXCEPTION, PLATFORM_LINES } from './stages/wording.ts';

/**
 * A regular expression for a server that finds at least the given texts. It holds only letters, digits, spaces and
 * wildcards, so no text can end it or mean anything in the query around it.
 */
export function anyText(texts: readonly string[]): string {
  if (texts.length === 0) return String.raw`\b\B`;
  return texts.map((text) => text.replace(/[^\p{L}\p{N}_ ]/gu, '.')).join('|');
}

/** An escape, a class, the start of a group, or one character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?<?[!=]|\?<\w+>)?|./gsu;
/** A group that may be absent, at the start of an alternative. It decides nothing, and widened it could backtrack. */
const IDLE_START = /(?<=(?:^|\|)\(\?:)\(\?:[^()]*\)\*/g;
const BLANK = '[^!-~]';
const NO_WORD = '[^0-9A-Za-z]';
const IN_CLASS: Record<string, string> = { '\\d': '0-9', '\\w': '0-9A-Z_a-z' };
const WIDER: Record<string, string> = {
  '^': `(?:^|${NO_WORD})`,
  $: `(?:$|${NO_WORD})`,
  '\\b': '',
  '\\d': '[0-9]',
  '\\w': '[0-9A-Z_a-z]',
  '\\W': NO_WORD,
  '\\s': BLANK,
  '\\n': BLANK,
  '\\t': BLANK,
  '\\S': '[^ ]',
  // Each of these is inside its range.
  '"': '[!-#]',
  '/': '[.-0]',
  '\\/': '[.-0]',
  '\\[': '[Z-^]',
  '\\]': '[Z-^]',
  '\\^': '[~^]',
};

function widenToken(token: string): string {
  if (token in WIDER) return WIDER[token] ?? '';
  if (token.startsWith('(?<')) return '(?:';
  if (/^\\[.(){}|+*?$]$/.test(token)) return `[${token[1]}]`;
  if (!token.startsWith('[')) return token.startsWith('\\') ? '.' : token;
  const listed = token.replace(/\\[dw]/g, (name) => IN_CLASS[name] ?? '');
  if (!/[\\"/[]/.test(listed.slice(1))) return listed;
  const hasBlank = /\\[stn]| /.test(token);
  return hasBlank === token.startsWith('[^') ? '[^ ]' : '.';
}

/**
 * A pattern that finds at least what `regex` does, also behind a prefix. It has no look-around, backslash, quote or
 * slash, so it reads the same to RE2 and inside the strings of each query language.
 */
export function widened({ source }: RegExp): string {
  let insideLookAround = 0;
  return source.replace(IDLE_START, '').replace(TOKEN, (token) => {
    if (insideLookAround === 0 && !/^\(\?<?[!=]/.test(token)) return widenToken(token);
    insideLookAround += Number(token.startsWith('(')) - Number(token === ')');
    return '';
  });
}

/** A level's name as a word of its own, or straight after a colour code. To be matched in any case. */
export const ERROR_LEVEL = `(?:^|[^a-z]|[0-9]m)(?:${ERROR_LEVELS.join('|')})(?:$|[^a-z])`;
/** `E0102 08:00:00`, `E, [2027`, `[E 270102`, `08:00:00 E Cart:` */
const LETTER_LEVEL = '(?:^.?|[0-9] .?)[EF](?:[0-9]{4} |[^0-9A-Za-z])';
/** `" 500 `, `status=503`, `| 502 |`, but no time's milliseconds */
const SERVER_ERROR = '(?:^|[^0-9A-Z_a-z.,]|[0-9]m)5[0-9][0-9](?:$|[^0-9A-Z_a-z.:])';

/** Between them these find a line of every entry that can be an error. `words` is matched in any case. */
export function suspectPatterns(platformLines: readonly string[]): { words: string; shapes: string } {
  const shapes = [FRAME, CRASH, MAY_HOLD_CRASH, NAMES_EXCEPTION].map(widened);
  return {
    words: `(?i)${ERROR_LEVEL}|${widened(FAILURE)}`,
    shapes: [...shapes, LETTER_LEVEL, SERVER_ERROR, anyText([...PLATFORM_LINES, ...platformLines])].join('|'),
  };
}

/** The numbers that mean error or worse to syslog, pino and Monolog. */
export const ERROR_NUMBERS = [0, 1, 2, 3, 50, 60, 400, 500, 550, 600];
/** `"level":50`, in a line of JSON that was left as text */
export const NUMBERED_LEVEL = `(?i)level.:[ -#]*(?:${ERROR_NUMBERS.join('|')})[^0-9]`;
