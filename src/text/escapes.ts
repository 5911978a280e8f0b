/** One layer of escapes taken off a text. */
export interface Decoded {
  text: string;
  /** Where the character at `index` stood in the escaped text. */
  origin: (index: number) => number;
}

/** `\"`, `\n`, `\x22`, `\u0022` */
export const BACKSLASHES = /\\(?:x[\da-f]{2}|u[\da-f]{4}|["'`\\/nrt])/gi;
/** `&quot;`, `&#34;`, `&#x22;` */
export const ENTITIES = /&(?:quot|apos|amp|lt|gt|#\d{2,3}|#x[\da-f]{2});/gi;
/** `%22` */
export const PERCENTS = /%[\da-f]{2}/gi;

const NAMED: Record<string, string> = { n: '\n', r: '\r', t: '\t', quot: '"', apos: "'", amp: '&', lt: '<', gt: '>' };

function characterOf(sequence: string): string {
  const name = sequence.slice(1).replace(/;$/, '');
  if (/^#\d/.test(name)) return String.fromCharCode(Number(name.slice(1)));
  const hex = /^(?:#?x|u|)([\da-f]{2,4})$/i.exec(name)?.[1];
  return hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (NAMED[name.toLowerCase()] ?? name);
}

export function decode(escaped: string, escapes?: RegExp): Decoded {
  if (!escapes || escaped.search(escapes) < 0) return { text: escaped, origin: (index) => index };
  const origins: number[] = [];
  let copied = 0;
  const text = escaped.replace(escapes, (sequence: string, index: number) => {
    while (copied <= index) origins.push(copied++);
    copied = index + sequence.length;
    return characterOf(sequence);
  });
  return { text, origin: (index) => origins[index] ?? copied + index - origins.length };
}
