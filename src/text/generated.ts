/** `get`, `HTTP`, `Client` and `2` in `getHTTPClient2`. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** Digits inside a word or letters that nobody can say: `ab407cd`, `a1b2c3`, `xkcdqrst`. `Sha256Hash` is a name. */
const JUMBLE =
  /[a-z](?!128|256|384|509|512|8601)\d{3,}[a-z]|\d[a-z]{1,9}\d+[a-z]{1,9}\d|[b-df-hj-np-tv-xz]{7}|^[\da-f]{12,}$/i;

const RUN = /[A-Za-z\d]{8,}/g;

function isJumble(run: string): boolean {
  if (!/[a-z]/i.test(run)) return false;
  const pieces = run.match(PIECE)?.length ?? 0;
  return JUMBLE.test(run) || (pieces >= 5 && run.length < 2.8 * pieces);
}

/** Whether a machine made up any part of `text`, as in a key or a hash. */
export function looksGenerated(text: string): boolean {
  return text.match(RUN)?.some(isJumble) ?? false;
}

/** The same, but in both letter cases, which rules out most ids and checksums. */
export function looksLikeToken(text: string): boolean {
  return text.match(RUN)?.some((run) => /[a-z]/.test(run) && /[A-Z]/.test(run) && isJumble(run)) ?? false;
}
