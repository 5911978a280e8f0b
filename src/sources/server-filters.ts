/** What an error says of itself in a stream that carries no severity. Valid in RE2 and in Logs Insights. */
export const ERROR_WORDS = 'error|exception|fatal|panic|critical|severe|emerg|traceback';

/**
 * A regular expression for a server that finds at least the given texts. It holds only letters, digits, spaces and
 * wildcards, so no text can end it or mean anything in the query around it.
 */
export function anyOf(texts: readonly string[]): string {
  if (texts.length === 0) return String.raw`\b\B`;
  return texts.map((text) => text.replace(/[^\p{L}\p{N}_ ]/gu, '.')).join('|');
}
