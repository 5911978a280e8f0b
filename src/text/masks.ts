/** Any mask: `[redacted]`, `[redacted-email]`, `[redacted-string-12]`. */
export const MASK = /\[redacted[a-z0-9-]*\]/;
