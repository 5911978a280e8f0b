/** Any mask: `[redacted]`, `[redacted-email]`, `[redacted-string-12]`. */
export const MASK = /\[redacted[a-z0-9-]*\]/;

/** Stands for a secret, whose length is a secret too. */
export const SECRET_MASK = '[redacted]';

const NUMBER = /^[-+]?\d+(?:\.\d+)?$/;

/** The mask for one value: its type and, unless it is a secret, its length. */
export function maskOf(value: string, { quoted, secret }: { quoted: boolean; secret: boolean }): string {
  const type = !quoted && NUMBER.test(value) ? 'number' : 'string';
  if (!secret && !MASK.test(value)) return `[redacted-${type}-${value.length}]`;
  return type === 'number' ? '[redacted-number]' : SECRET_MASK;
}
