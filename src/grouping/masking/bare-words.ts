import { isDataKey, isFieldValue, namesCode, type Place } from './context.ts';
import { isForeignValue } from './foreign.ts';
import {
  ACTS_ON_A_VALUE,
  GRAMMAR,
  LEADS_TO_A_VERB,
  LEADS_TO_PROSE,
  NAMES_A_VALUE,
  NAMES_AN_ERROR,
  SERVICES,
  UNITS,
} from './words.ts';

/** The verb of a sentence about a value, which can be up to three words long. */
const SAID_OF_VALUE = /^(?: [^\s:,]+){0,2} (?:is|was|has|does|did|cannot|could not|not found|already|exceeded)\b/;
/** What is only said of a person. */
const SAID_OF_PERSON =
  /^(?: [^\s:,]+){0,2} (?:has no|does not have|tried|is not (?:allowed|authori[sz]ed|permitted|a member)|cannot (?:access|view|edit|delete|publish))\b/;
/** What is said of a field that fails validation, when it opens the message. */
const SAID_OF_FIELD = /^ is (?:too|invalid|missing|empty|blank|negative|malformed)\b/;
/** pydantic's words before the first field at fault: `2 validation errors for Order `. */
const FIELD_OF_MODEL = /\d validation errors? for \S+ $/;
/** The marks of a Chinese or Japanese sentence, as opposed to a name. */
const CJK_PROSE = /[不无已未]|失[败敗]|错误|超时|异常|ませ|まし|です|エラー/;
/** After `user`, these words go on with the sentence. */
const PART_OF_USER = /^(?:id|name|input|agent|role|type|token|session|data|profile|account|email|from|in|on|or|with)$/;

const introducesError = (cue: string): boolean => NAMES_AN_ERROR.has(cue) || cue === 'failed';

/** Whether the next word shows this one to be a verb or an adjective: `spawn the`, `lab report`. */
function leadsOn({ tokens, index }: Place): boolean {
  const next = tokens[index + 1];
  if (next?.kind !== 'common' || next.gap !== ' ') return false;
  return (
    /^(?:the|an?)$/.test(next.text) ||
    !(GRAMMAR.has(next.text) || /^[A-Z]|(?:ed|ing|[^s]s|found|left|sent)$/.test(next.text))
  );
}

/** Whether a rare word stands where only the program's own words do. */
function isProse(place: Place): boolean {
  const { token, cue, earlier, rest } = place;
  if (CJK_PROSE.test(token.text)) return true;
  // A colon on its left makes a Ruby symbol.
  if (token.gap.endsWith(' :') || (namesCode(place) && !isDataKey(place, token.text))) return true;
  if (token.gap.includes(':')) return introducesError(cue);
  if (LEADS_TO_PROSE.has(cue) || (cue === 'to' && LEADS_TO_A_VERB.has(earlier))) return true;
  return (cue === '' && SAID_OF_FIELD.test(rest)) || ((GRAMMAR.has(cue) || !NAMES_A_VALUE.has(cue)) && leadsOn(place));
}

function hasSurname({ token, tokens, index }: Place): boolean {
  const next = tokens[index + 1];
  return next?.kind === 'rare' && /^\p{Lu}\p{Ll}\S* \p{Lu}\p{Ll}/u.test(token.text + next.gap + next.text);
}

/** In an English sentence: a word with a foreign letter, `O'Brien`, or a first and a last name. */
function looksLikeName(place: Place): boolean {
  const { gap, text } = place.token;
  return (gap === ' ' || gap === ' (') && (/[^ -~]|^[A-Z]'[A-Z]/.test(text) || hasSurname(place));
}

/** Whether the words around a rare one announce a value. Without a stack, nothing less makes it one. */
function isAnnounced({ token, tokens, index, cue, earlier, rest }: Place): boolean {
  // Capitals are an acronym, unless they follow a noun such as `coupon`.
  if (/^[A-Z]+$/.test(token.text)) return NAMES_A_VALUE.has(cue) && !GRAMMAR.has(cue);
  if (NAMES_A_VALUE.has(cue) || (ACTS_ON_A_VALUE.has(cue) && /^(?:to|not|cannot)$/.test(earlier))) return true;
  return token.gap === ' ' && tokens[index - 1]?.kind === 'common' && SAID_OF_VALUE.test(rest);
}

function isRareValue(place: Place): boolean {
  const { message, token, index, cue, rest, inName, isPinned, isEnglish } = place;
  if (rest.startsWith('(') || rest.startsWith('=')) return false;
  if (!isEnglish) return isForeignValue(place) || (token.gap === ' ' && hasSurname(place));
  // A health check handles nobody's data.
  if (/\b(?:health|probe)\b/i.test(message)) return false;
  if (FIELD_OF_MODEL.test(message.slice(0, token.end - token.text.length))) return false;
  if ((inName && token.gap === ' ') || (cue === 'is' && token.gap === ' (')) return true;
  if (isProse(place)) return false;
  if (token.gap === ':' || SAID_OF_PERSON.test(rest)) return true;
  return isPinned ? index > 0 || SAID_OF_VALUE.test(rest) : isAnnounced(place) || looksLikeName(place);
}

/** Account names are often ordinary words: `for user backup`, `for mail from 10.0.0.1`. */
function isAccountName({ token, cue, earlier, rest }: Place): boolean {
  if (cue === 'for') return /^ from \d+\./.test(rest);
  if (cue !== 'user' || token.gap.trim() !== '' || PART_OF_USER.test(token.lower)) return false;
  return SERVICES.has(token.text) || /^(?:for|by|as|from|invalid|unknown|illegal)$/.test(earlier);
}

/** A member that an enum lacks came from outside. So, mostly, did a long dotted name in mid-sentence: a host or an app. */
function isQualifiedValue(place: Place): boolean {
  const { token, index, cue, earlier, rest, isPinned } = place;
  if (earlier === 'enum' || (/^:\d/.test(rest) && token.text.split('.').length > 2)) return true;
  // A login such as `k.mensah`.
  if (NAMES_A_VALUE.has(cue) && token.gap === ' ' && /^[a-z]\.[a-z]+$/.test(token.text)) return true;
  if (isPinned || index === 0 || rest.startsWith('(') || namesCode(place) || introducesError(cue)) return false;
  return token.gap === ':' || /^[a-z_-]+(?:\.[a-z_-]+){2,}$/.test(token.text);
}

/** Whether a short code with a digit names what failed, as in `B2 upload failed`. */
export function namesSubject(place: Place): boolean {
  return place.index === 0 && /^[A-Z]{1,4}\d$/.test(place.token.text) && leadsOn(place);
}

/** Whether an unquoted word without digits is a value. */
export function isVariableWord(place: Place): boolean {
  const { token, tokens, index } = place;
  if (tokens[index - 1]?.kind === 'number' && token.gap === ' ' && UNITS.has(token.lower)) return true;
  if (isFieldValue(place) || isAccountName(place)) return true;
  return token.kind === 'rare' ? isRareValue(place) : token.kind === 'code' && isQualifiedValue(place);
}
