import { familyOf } from '../kinds.ts';

/** A changed file's code, with no comments and with nothing inside a string that could pass for code. */
export interface Change {
  before: string;
  after: string;
}

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|(?<!\\)`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;
const SLASH_COMMENTS = new RegExp(`(${STRING.source})|//.*|/\\*[\\s\\S]*?\\*/`, 'g');
const PHP_COMMENTS = new RegExp(`${SLASH_COMMENTS.source}|#(?!\\[).*`, 'g');
const HASH_COMMENTS = new RegExp(`(${STRING.source})|#.*`, 'g');

export function codeOf(path: string, text: string): string {
  const family = familyOf(path);
  const slashes = family === 'php' ? PHP_COMMENTS : SLASH_COMMENTS;
  return text
    .replaceAll('\r', '')
    .replace(['python', 'ruby', 'perl', undefined].includes(family) ? HASH_COMMENTS : slashes, '$1')
    .replace(STRING, (literal) => `"${literal.slice(1, -1).replace(/[^\p{L}\d]/gu, '_')}"`);
}

/** How many more matches there are after the change than before. */
export function growth({ before, after }: Change, pattern: RegExp): number {
  return (after.match(pattern)?.length ?? 0) - (before.match(pattern)?.length ?? 0);
}
