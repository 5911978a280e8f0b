import { truncate } from './clip.ts';
import { CLOSING_KEYWORD } from './defuse.ts';
import { plainLine, plainText } from './plain.ts';
import { redactProse } from './redact.ts';

// History is kept for ever and searched with grep, so commit text is changed visibly, never by a hidden character.

const WIDTH = 72;

const REWRITES: [RegExp, string][] = [
  [CLOSING_KEYWORD, 'see'],
  [/(?<![a-z0-9])@(?=\w)|@(?=[a-z])/gi, '(at)'],
  [/ ?#(?=\d)|\/(?:issues|pull|discussions)\/(?=\d)/gi, ' no. '],
  [/(?<=GH)-(?=\d)/gi, ' '],
  [/\[([^[\]]{0,20}\b(?:skip|no[ _-]ci)\b[^[\]]{0,20})\]/gi, '($1)'],
  [/\*(?=NO_CI)/gi, '* '],
  [/>(?=[8%])|[8%](?=<)/g, '$& '], // scissors, above which `git am` may drop everything
  [/!(?=\[)|\](?=\()|<(?=[!/]|\w+\s+\w+=|script|img)|=(?=\?)/gi, '$& '], // images, links, HTML, a mail header's encoded words
];

/** What git takes for the start of a patch or of another mail, and a URL, which it takes for a trailer. */
const MAIL_SYNTAX = /^(?=---|diff -|>?From |\[PATCH|[\w-]+ ?:\/\/)/gm;
const TRAILER = /^([ \t]*[\w-]+)[ \t]*:(?!\/\/)[ \t]*/gm;

/** One line of at most 72 characters, which `git am` leaves as it is. */
export function commitSubject(text: string): string {
  const line = rewrite(plainLine(text, redactProse))
    .replace(/^(?:re:|fixup!|squash!|amend!|[:\s])+/i, '')
    .replace(/^\[([^\]]*)\]?/, '($1)');
  return truncate(line.replace(/ +/g, ' '), WIDTH);
}

/** Wrapped text in which neither GitHub, CI nor `git am` finds an instruction. */
export function commitBody(text: string): string {
  const lines = rewrite(plainText(text, redactProse)).trim().split('\n').flatMap(wrap);
  return lines
    .join('\n')
    .replace(TRAILER, '$1 - ')
    .replace(/(?<! ) +$/gm, '')
    .replace(MAIL_SYNTAX, '| ')
    .replace(/\n{3,}/g, '\n\n');
}

function rewrite(text: string): string {
  return REWRITES.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}

/** Leaves room for the characters that disarming a line adds. A longer word keeps its own line. */
function wrap(line: string): string[] {
  if (line.length <= WIDTH - 4) return [line.trimEnd()];
  return line.replace(/\s+/g, ' ').match(new RegExp(`\\S.{0,${WIDTH - 5}}(?= |$)|\\S+`, 'g')) ?? [];
}
