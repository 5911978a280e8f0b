import { withoutBuildHash } from '../stacks/place.ts';
import { isVariableWord, namesSubject } from './bare-words.ts';
import {
  isDataInPlaceOfName,
  isDataKey,
  isFieldValue,
  isRepeatedKey,
  namesCode,
  namesPart,
  type Place,
} from './context.ts';
import { identifiesFailure } from './numbers.ts';
import { isLongId } from './random.ts';
import { type Token, tokensOf } from './tokens.ts';
import {
  ENVIRONMENTS,
  GRAMMAR,
  NAMES_A_CODE,
  NAMES_A_VALUE,
  NAMES_AN_ERROR,
  NAMES_CODE,
  NOT_ENGLISH,
} from './words.ts';

const MASK = '<*>';
const IDENTIFIER = /^[\p{L}_$@:./][\p{L}\d_$@.:/\\#<>=?!-]*$/u;

/** The address of another service of the same system, whose name says which dependency failed. */
const INTERNAL_URL = /^https?:\/\/(?!localhost|.*@)[a-z-]+(?=[:/]|$|(?:\.[\w-]+)?\.(?:internal|svc)\b)/;

/** What a parser or a router goes on to say after these words depends on its input. */
const COMPLAINT =
  /\b(error parsing regexp|invalid character(?= ')|parsing time(?= ")|Unexpected token|[Nn]o (?:route|handler|mapping)[\w :]{0,20} [A-Z]{3,7}(?= "?\/)).*/s;

const MOST_WORDS = 60;
const FAILURE_PROSE = /\b(?:not?|cannot|failed|invalid|error|missing|refused|denied|timed? ?out|unexpected)\b/i;

/** A name in the program, without any directory, partition number or id in it. */
function codeName(name: string): string {
  const file = name.startsWith('/') ? name.slice(name.lastIndexOf('/') + 1) : name;
  const bare = /\.(?:[cm]?js|css)$/.test(file) ? withoutBuildHash(file) : file;
  return bare.replace(/[\p{L}\d]+/gu, (part) =>
    /^\p{L}+(?:\d|16|32|64)?$/u.test(part) && !isLongId(part) ? part : MASK,
  );
}

function keptQuote(place: Place): string | undefined {
  const { token, tokens, cue, rest } = place;
  const inner = token.text.slice(1, -1).replace(/\\(?=["'])/g, '');
  if (isFieldValue(place) || isDataKey(place, inner) || isDataInPlaceOfName(place, inner)) return undefined;
  if (namesPart(place, inner) && !isLongId(inner)) return `"${codeName(inner)}"`;
  const isKey = rest.startsWith(':') && /[{,]\s?$/.test(token.gap);
  const isCode = /^[A-Z]+\d?_[A-Z_]+$|^[\w.:$]+\([\w., ]*\)$/.test(inner);
  const isName = IDENTIFIER.test(inner) && !isLongId(inner) && !/.@|:\/\//.test(inner);
  if (isCode || (tokens.length === 1 && isName) || ((isName || /^[./]/.test(inner)) && (isKey || namesCode(place))))
    return `"${codeName(inner)}"`;
  const isSentence = inner.includes(' ') && (FAILURE_PROSE.test(inner) || /^[A-Z]{3,7} \//.test(inner));
  return isSentence || tokens.length === 1 || NAMES_AN_ERROR.has(cue) || NAMES_A_CODE.has(cue)
    ? `"${maskMessage(inner, false)}"`
    : undefined;
}

/** The token as the masked message shows it, or undefined if it is variable. */
function kept(place: Place): string | undefined {
  const { message, tokens, index, token } = place;
  if (isRepeatedKey(place)) return undefined;
  const standsOut = token.kind !== 'quoted' && (token.gap === ' [' || (token.gap === ' ' && /[./]/.test(token.text)));
  if (standsOut && namesPart(place, token.text) && !isLongId(token.text)) return token.text;
  switch (token.kind) {
    case 'value':
      return INTERNAL_URL.exec(token.text)?.[0].concat(`/${MASK}`);
    case 'quoted':
      return keptQuote(place);
    case 'number':
      if (identifiesFailure(message, tokens, index) || namesSubject(place)) return token.text;
      return /^(?:column|constraint|index|table|relation)$/.test(place.cue) && /^[a-z]{3}/i.test(token.text)
        ? codeName(token.text)
        : undefined;
    default:
      if (isVariableWord(place)) return undefined;
      // `1 item` and `2 items` are one message.
      return token.gap === ' ' && /^\d+$/.test(tokens[index - 1]?.text ?? '')
        ? token.text.replace(/(?<=[a-z]{2}[^s])s$/, '')
        : token.text;
  }
}

function readsAsEnglish(tokens: Token[]): boolean {
  return (
    tokens.filter(({ kind }) => kind === 'common').length >= 2 && !tokens.some(({ text }) => NOT_ENGLISH.has(text))
  );
}

/** In `module named x`, `coupon code x` and `key not found: x`, the first noun is still the cue. */
function keepsCue({ lower }: Token, cue: string): boolean {
  return lower.startsWith('name')
    ? NAMES_CODE.has(cue)
    : lower === 'code' && NAMES_A_VALUE.has(cue) && !GRAMMAR.has(cue);
}

/**
 * The message with its variable parts masked. Where a stack pins the error to one application function, the message
 * only has to tell that function's errors apart, so that more of its rare words can be taken for values.
 */
export function maskMessage(said: string, isPinned: boolean): string {
  const message = said.replace(COMPLAINT, '$1');
  const tokens = tokensOf(message);
  const isEnglish = readsAsEnglish(tokens);
  let [masked, cue, earlier, inName, wasMasked] = ['', '', '', false, false];
  for (const [index, token] of tokens.entries()) {
    const rest = message.slice(token.end);
    const text = kept({ message, tokens, index, token, cue, earlier, rest, inName, isPinned, isEnglish });
    if (text !== undefined || !wasMasked || /[()[\]{}<>]/.test(token.gap)) masked += token.gap + (text ?? MASK);
    wasMasked = text === undefined;
    inName = wasMasked && (token.kind === 'rare' || token.kind === 'code');
    if (token.lower === 'found' && cue === 'not') cue = earlier;
    else if (!keepsCue(token, cue)) [earlier, cue] = [cue, wasMasked ? '' : token.lower];
  }
  return masked + message.slice(tokens.at(-1)?.end ?? 0);
}

/**
 * The words that decide the fingerprint. Punctuation and the number of masks change with the values, as in a list or
 * an empty field, and names such as `orders-staging` with the environment.
 */
export function wordsOf(masked: string): string {
  const words = masked.match(/[\p{L}\p{M}\p{N}]+/gu)?.slice(0, MOST_WORDS);
  return words ? words.filter((word) => !ENVIRONMENTS.has(word)).join(' ') : masked;
}
