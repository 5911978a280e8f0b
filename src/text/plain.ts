import { stripVTControlCharacters } from 'node:util';
import { redact } from './redact.ts';

/** Controls, bidi overrides, zero-width and tag characters, and halves of surrogate pairs. Joiners belong to scripts. */
const UNSEEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]|[\u{e0100}-\u{e01ef}]|(?<!\P{ASCII})[\u200c\u200d]/gu;

/** Redacted text with nothing in it that a reader cannot see. Colour codes go first: one may stand inside a secret. */
export function plainText(text: string, mask = redact): string {
  const lines = stripVTControlCharacters(text).replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, '\n');
  return mask(lines.replace(UNSEEN, ''));
}

export function plainLine(text: string, mask = redact): string {
  return plainText(text, mask).replace(/\s+/g, ' ').trim();
}
