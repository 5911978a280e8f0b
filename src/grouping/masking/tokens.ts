import { looksRandom } from './random.ts';
import { GRAMMAR, isCommon, TERM_WITH_DIGITS } from './words.ts';

export interface Token {
  /**
   * `value` is variable wherever it stands, and `common` and `code` are part of the message.
   * For `number`, `quoted` and `rare`, the words around them decide.
   */
  kind: 'value' | 'number' | 'quoted' | 'code' | 'common' | 'rare';
  text: string;
  /** In lower case, without quotation marks. */
  lower: string;
  /** The spaces and punctuation before it. */
  gap: string;
  /** Where it ends in the message. */
  end: number;
}

/** Scripts that put no spaces between words, so that a number or a Latin word starts a new token. */
const UNSPACED = String.raw`\u0e00-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af`;
const LETTER = String.raw`(?:[\w$]|(?![\0-\x7f${UNSPACED}])[\p{L}\p{M}\p{N}])`;
const QUOTED = [
  String.raw`"(?:[^"\\]|\\.)*"`,
  String.raw`(?<!\w{2})'(?:[^']|'(?=\p{L}))*'`,
  "`[^`']*[`']",
  '«[^»]*»|「[^」]*」|『[^』]*』|[“„][^“”]*[”“]|‘[^’]*’|《[^》]*》',
].join('|');
const VALUE = [
  String.raw`[a-zA-Z][a-z\d+]{1,15}:\/\/[^\s"'<>)\]]*`,
  String.raw`(?<![\w)])(?:~|\.{1,2}|[A-Za-z]:)?[\\/][^\s"',;:()<>[\]]+`,
  String.raw`(?<![\w.])[\da-fA-F]{0,4}(?::[\da-fA-F]{0,4}){2,7}(?<![^:]:)(?![\w.])`,
  String.raw`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?(?= +(?:\d|[A-Z][a-z]{2} +\d))|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?= +\d)`,
  String.raw`[a-z\d-]+(?:\.[a-z\d-]+)+(?=:\d\d)`,
  String.raw`(?<=:\d\d )[A-Z]{1,3}[TC]\b|#<.*>`,
].join('|');
const WORD = String.raw`${LETTER}+(?:(?:[-.+@/\\%'’~|]{1,3}|::)${LETTER}+)*|[${UNSPACED}]+(?:@[\w.-]+|\.[a-z]{3,4}\b)?`;
/** The small words of `van der Berg` belong to the name. */
const PARTICLES = String.raw`(?:van|von|bin|ibn)(?: de[nr]?)? \p{Lu}\p{Ll}+`;
/** A plain word comes early only because it is by far the most frequent. */
const TOKEN = new RegExp(`${PARTICLES}|[a-z]+(?= |$)|(${QUOTED})|(${VALUE})|${WORD}`, 'gu');

const HOST_OR_FILE =
  /\.(?:com|net|org|edu|gov|io|dev|cloud|local|example|[cm]?js|css|html?|json|xml|ya?ml|csv|txt|pdf|png|jpe?g|gif|svg|webp|mp[34]|gz|zip|tar|wav|mov|heic|bak|tmp|xlsx?|docx?)$|\.(?!id|ip|is|at|to|of|on|no|db|ok|[fp]k)[a-z]{2}$/;
const CONSTANT_WITH_DIGIT = /^(?:[A-Z]+\d?_)+[A-Z]{3,}$/;
/** A qualified name, a constant, an errno or a class. */
const CODE = /\w(?:\.|::|\\)\w|^[A-Z]+_[A-Z_]+$|^(?:E|SIG)[A-Z]{3,}$|^(?:[A-Z]+[a-z]{2,}){2,}$/;

function kindOf(text: string, lower: string, isFirst: boolean): Token['kind'] {
  if (/\d/.test(text)) return TERM_WITH_DIGITS.test(lower) || CONSTANT_WITH_DIGIT.test(text) ? 'common' : 'number';
  // An id can end like an English word.
  if (/.[A-Z_]/.test(text) && looksRandom(text)) return 'value';
  if (isCommon(lower, text !== lower && !isFirst) && !/^[A-Z]+_/.test(text)) return 'common';
  if (/\p{Nd}|@|\/.*[/.]/u.test(text) || HOST_OR_FILE.test(lower) || looksRandom(text)) return 'value';
  return CODE.test(text) ? 'code' : 'rare';
}

const isCapitalised = (token: Token | undefined): boolean => /^\p{Lu}\p{Ll}/u.test(token?.text ?? '');

/** Whether a common word is part of a name, as in `to New York` and `Nguyễn Văn An`. */
function isInName(tokens: Token[], index: number): boolean {
  const [before, token, after] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  if (token?.kind !== 'common' || token.gap !== ' ' || !isCapitalised(token)) return false;
  if (isCapitalised(before)) return index > 1 && before?.kind === 'rare' && token.text.length <= 2;
  return GRAMMAR.has(before?.text ?? '') && after?.kind === 'rare' && after.gap === ' ' && isCapitalised(after);
}

export function tokensOf(message: string): Token[] {
  const tokens: Token[] = [];
  let end = 0;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(message); match; match = TOKEN.exec(message)) {
    const [text, quoted, value] = match;
    const lower = (quoted ? text.slice(1, -1) : text).toLowerCase();
    const kind = quoted ? 'quoted' : value ? 'value' : kindOf(text, lower, tokens.length === 0);
    tokens.push({ kind, text, lower, gap: message.slice(end, match.index), end: TOKEN.lastIndex });
    end = TOKEN.lastIndex;
  }
  for (const token of tokens.filter((_, index) => isInName(tokens, index))) token.kind = 'rare';
  return tokens;
}
