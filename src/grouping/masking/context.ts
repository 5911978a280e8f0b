import type { Token } from './tokens.ts';
import {
  GRAMMAR,
  isCommon,
  LEADS_TO_A_DEPENDENCY,
  NAMES_A_CODE,
  NAMES_A_PART,
  NAMES_A_VALUE,
  NAMES_AN_ERROR,
  NAMES_CODE,
} from './words.ts';

/** A token, with what is needed to judge it. */
export interface Place {
  message: string;
  tokens: Token[];
  index: number;
  token: Token;
  /** The word before it, and the one before that. */
  cue: string;
  earlier: string;
  /** The text behind it. */
  rest: string;
  /** Whether the token before it was masked as a name, which this one may continue. */
  inName: boolean;
  /** Whether a stack ties the error to one application function, so that most rare words can be taken for values. */
  isPinned: boolean;
  /** Whether the vocabulary can tell this message's own words from its values. */
  isEnglish: boolean;
}

/** What only a name in the program is said to be. */
const SAID_OF_CODE =
  /^ (?:is (?:required|null|undefined|not (?:defined|set|configured|iterable|a function))|must|object|column|field|property|parameter|header|table)\b/;

export function namesCode({ cue, earlier, rest }: Place): boolean {
  return (
    NAMES_CODE.has(cue) ||
    NAMES_A_CODE.has(cue) ||
    LEADS_TO_A_DEPENDENCY.has(`${earlier}_${cue}`) ||
    SAID_OF_CODE.test(rest)
  );
}

/** The program looked for a part of its own, and did not find it. */
const FAILED_LOOKUP =
  /\b(?:not (?:found|defined|registered|configured|bound|instantiable)|undefined|unknown|missing|no such|resolve|(?:did not|didn't) return|does not exist)\b/i;
/** Words joined as in code: `member_list`, `orders.show`, `App\Billing\Gateway` or `FeeRepository`. */
const COMPOUND = /^[A-Za-z]{2,}(?:(?:[_.\\]|::)[A-Za-z]{2,})+$|^(?:I?[A-Z][a-z]{2,}){2,}$/;
/** `com.shop.Cart` or `App\Models\Cart`, which no value looks like. */
const QUALIFIED_CLASS = /^(?:(?:[a-z]{2,}\.){2,}|(?:[A-Z]\w+\\){1,})[A-Z][a-z]\w+$/;
const HOST_NAME = /\.(?:com|net|org|edu|gov|io|dev|cloud|local|internal|example|test|invalid|co\.uk)(?::\d+)?$/;

/** Whether a name that stands out from its sentence is that of a route, a view, a binding or the like. */
export function namesPart({ message, cue, earlier, token }: Place, name: string): boolean {
  if (!/^[A-Za-z][A-Za-z_.:/\\-]*$/.test(name) || HOST_NAME.test(name) || name.includes('//')) return false;
  if (token.kind === 'quoted' && QUALIFIED_CLASS.test(name)) return true;
  if (NAMES_A_PART.has(cue) || cue === 'template') return !token.gap.includes('=');
  if (cue === 'for' && /^(?:function|method|view|template|route)$/.test(earlier)) return true;
  // A login can be written like a name in the code: `No account for "ann_lee"`.
  const isAboutData = NAMES_A_VALUE.has(cue) || (GRAMMAR.has(cue) && NAMES_A_VALUE.has(earlier)) || cue === 'key';
  return token.kind === 'quoted' && !isAboutData && COMPOUND.test(name) && FAILED_LOOKUP.test(message);
}

/** Whether a text is data though it stands where a name would: a host, or the value of a header that was named before. */
export function isDataInPlaceOfName({ token, tokens, index, cue }: Place, text: string): boolean {
  return HOST_NAME.test(text) || (cue === 'header' && token.gap === ': ' && tokens[index - 2]?.kind === 'code');
}

/** A key that is there twice is data: `Duplicate key paypal`, `… has already been added. Key: paypal`. */
export function isRepeatedKey({ token, cue, earlier }: Place): boolean {
  return (
    cue === 'key' &&
    /^(?:duplicate|same|added)$/.test(earlier) &&
    !/^(?:value|error|violat\w+|has|was|in|on|for|row|found)$/.test(token.lower)
  );
}

/** A missing key may be a field or someone's data. Within one function, a rare word is more likely data. */
export function isDataKey({ message, cue, isPinned, isEnglish }: Place, key: string): boolean {
  return (
    cue === 'key' &&
    isPinned &&
    isEnglish &&
    // MySQL calls an index a key.
    !message.includes('Duplicate entry') &&
    !/^[A-Z]+_[A-Z_]+$|\./.test(key) &&
    !isCommon(key.replace(/(?<=[a-z])(?=[A-Z][a-z])/g, '_').toLowerCase(), false)
  );
}

/** Whether a word follows `key=`, where the key does not name a failure. */
export function isFieldValue({ token, cue }: Place): boolean {
  if (token.lower === 'true' || token.lower === 'false') return true;
  return (
    token.gap !== ' ' &&
    /=[[({]?$/.test(token.gap) &&
    !NAMES_A_CODE.has(cue) &&
    !NAMES_AN_ERROR.has(cue) &&
    !NAMES_CODE.has(cue)
  );
}
