import { MASK } from '../text/masks.ts';

const DATE = '[0-9]{4}-[0-9]{2}-[0-9]{2}';
const TIME = '[0-9]{2}:[0-9]{2}:[0-9]{2}';
const ID_LENGTH = 14;

/** RE2 cannot look ahead, so there is one alternative for each place where a digit or `aBC` shows an id to be random. */
const RANDOM_ID = Array.from({ length: ID_LENGTH }, (_, before) => {
  const rest = (used: number): string => `[A-Za-z0-9]{${Math.max(ID_LENGTH - before - used, 0)},}`;
  return `[A-Za-z]{${before}}(?:[0-9]${rest(1)}|[a-z][A-Z]{2}${rest(3)})`;
}).join('|');

/**
 * RE2 replacements, applied in order, with which a log store can collapse rows. Texts that are equal after them share
 * a fingerprint: a replacement has the form of what it replaces, and the fingerprint applies them too.
 */
export const SERVER_MASKS: { pattern: string; replacement: string }[] = [
  // A time keeps its form, since a space in it decides where a field ends.
  { pattern: String.raw`\b${DATE}T${TIME}`, replacement: '2000-01-01T00:00:00' },
  { pattern: String.raw`\b${DATE} ${TIME}`, replacement: '2000-01-01 00:00:00' },
  { pattern: '00:00:00[.][0-9]+', replacement: '00:00:00.0' },
  { pattern: '00:00:00,[0-9]+', replacement: '00:00:00,0' },
  {
    pattern: String.raw`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`,
    replacement: '00000000-0000-0000-0000-000000000000',
  },
  { pattern: String.raw`_(?:${RANDOM_ID})\b`, replacement: `_${'0'.repeat(ID_LENGTH)}` },
];

const COMPILED = SERVER_MASKS.map(({ pattern, replacement }) => ({ regex: new RegExp(pattern, 'g'), replacement }));
/** Part of every match of a mask, and far quicker to rule out. */
const HINT = new RegExp(String.raw`:\d\d:|-[\da-f]{4}-|_[A-Za-z\d]{${ID_LENGTH}}`);

function applyServerMasks(text: string): string {
  return HINT.test(text)
    ? COMPILED.reduce((masked, { regex, replacement }) => masked.replace(regex, replacement), text)
    : text;
}

const REDACTED = new RegExp(MASK, 'g');
/** A number too long to be a code. Unlike a mask it also passes for part of a word, a path or a URL. */
const ANY_VALUE = '1000000';

/** The text with one value in place of all that a log store or the redaction may have replaced. */
export function withNeutralValues(text: string): string {
  return applyServerMasks(text.includes('[redacted') ? text.replace(REDACTED, ANY_VALUE) : text);
}
