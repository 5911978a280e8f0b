import { maskAnnouncedSecrets } from './announced-secrets.ts';
import { maskCredentials } from './credentials.ts';
import { maskValues } from './data.ts';
import { MASK, SECRET_MASK } from './masks.ts';
import { maskPersonalData } from './personal-data.ts';
import type { Kind } from './values.ts';

/** Unlike anything that a repository's own code says, so that an edit holding it is known to hold a mask. */
const SOURCE_MASK = '[redacted-by-logmend]';

/** Anything shorter would also mask ordinary words. */
const MIN_SECRET_LENGTH = 6;

/** A mask can uncover a neighbour, as when two secrets touch. */
const MAX_PASSES = 4;

/** A terminal's colour, which would hide a key or a quote from the scanner. It may be escaped for JSON. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it starts with one
const COLOUR = /(?:\x1b|\\u001b)\[[\d;]{0,20}m/g;

const WORD_OR_MASK = new RegExp(`${MASK.source}|[\\w\\u00c0-\\uffff]+`, 'g');
const MASKS_IN_A_ROW = /\[redacted\](?:[ .+/@-]\[redacted\])+/g;

const registered = new Set<string>();

/** From now on `value` is masked wherever it turns up: plain, or encoded for JSON, a URL or base64. */
export function registerSecret(value: string): void {
  const forms = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), ...base64Forms(value)];
  for (const form of forms) {
    if (form.length >= MIN_SECRET_LENGTH && !SOURCE_MASK.includes(form)) registered.add(form);
  }
}

/** Masks secrets and personal data, and in a dump every value that is not known to be diagnostic. */
export function redact(text: string): string {
  return maskAll(text, 'log');
}

/** For what a model or logmend wrote, where braces hold code: masks only recognised secrets and personal data. */
export function redactProse(text: string): string {
  return maskAll(text, 'words');
}

/**
 * Redacts a text that was put together from parts of `whole`, such as a title. What `whole` loses, it loses too, though
 * the key or the line break that gave a value away may not be in it.
 */
export function redactExcerpt(excerpt: string, whole: string): string {
  const redacted = redact(excerpt);
  if (excerpt === whole) return redacted;
  const [before, after] = [whole, redact(whole)].map((text) => new Set(text.match(WORD_OR_MASK)));
  const isLost = (word: string): boolean => before?.has(word) === true && !after?.has(word) && !MASK.test(word);
  return redacted
    .replace(WORD_OR_MASK, (word) => (isLost(word) ? SECRET_MASK : word))
    .replace(MASKS_IN_A_ROW, SECRET_MASK);
}

function maskAll(text: string, kind: Kind): string {
  let masked = text.replace(COLOUR, '');
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const before = masked;
    const recognised = maskPersonalData(maskCredentials(maskRegistered(before, SECRET_MASK), SECRET_MASK));
    masked = maskAnnouncedSecrets(maskValues(recognised, kind));
    if (masked === before) break;
  }
  return masked;
}

/** Masks only unmistakable credentials, and keeps line numbers. */
export function redactSource(text: string): string {
  return maskCredentials(maskRegistered(text, SOURCE_MASK), SOURCE_MASK);
}

/** Whether `text` holds a mask of `redactSource`. */
export function containsMask(text: string): boolean {
  return text.includes(SOURCE_MASK);
}

function maskRegistered(text: string, mask: string): string {
  const longestFirst = [...registered].filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((masked, secret) => masked.replaceAll(secret, secret.replace(/[^\r\n]+/g, mask)), text);
}

/** Inside a longer text, such as `user:secret`, a value encodes in one of three ways, by where it starts. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const parts = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
  return [bytes, ...parts].flatMap((part) => [part.toString('base64'), part.toString('base64url')]);
}
