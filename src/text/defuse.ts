import { anyOf } from './patterns.ts';

/** A zero-width space: readers do not see it, and it breaks syntax for Markdown and for bots that read raw text. */
export const BREAK = '\u200b';

export const CLOSING_KEYWORD =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s{0,9}(?:[\w./-]{0,140}#\d|GH-\d|https?:))/gi;

const BOT_COMMAND = /^\/(?=[a-z-]{1,30}(?: |$))/;

/** Each matches the character after which the syntax is broken. */
const LIVE_SYNTAX = anyOf(
  [
    /(?<![a-z0-9])@(?=\S)|@(?!v?\d+\.\d|\s|$)/, // a mention or an address, but not package@1.2
    /#(?=\d)|(?<=GH)-(?=\d)|(?<=\/(?:issues|pull|discussions))\/(?=\d)/, // a reference
    /(?<!file:\/?)\/(?=\/\S)|(?<=ww)w(?=\.)|(?<=mailto|xmpp):/, // an autolink
    /!(?=\[)|\](?=[(:])|\[(?=[!^])/, // an image, a link or its definition, an alert, a footnote
    /<(?!=?\s|(?:anonymous|module|lambda|init|main)>)|(?<=-)-(?=>)|&(?=#?\w{1,32};)/, // HTML (but not a frame's name), an entity
    /`(?=``)|(?<=`)`(?=`)|~(?=~~)/, // a fence
    BOT_COMMAND, // a command to a bot, such as /approve
  ],
  'gim',
);

/** Bots read the raw text: a command, a call to a bot or an agent by its name, and a forged marker. */
const LIVE_IN_BLOCKS = anyOf(
  [
    BOT_COMMAND,
    /(?<![\w/])@(?=(?:[\w-]{0,39}bot|bors|claude|codex|coderabbitai|copilot|cursor|devin|gemini|jules|mergify)[\w-]{0,39}(?![\w/=-]))/,
    /<(?=!--\s{0,9}logmend)/,
  ],
  'gim',
);

/** `@ann`, but not `@acme/money`, and `#7`, but not a frame's `#7 /app/index.php`. */
const LIVE_IN_COMMITS = /(?<![\w/])@(?=[a-z\d][\w-]{0,39}(?![\w/=-]))|(?<!^)#(?=\d)/gim;

/** The same text to the eye, but it notifies nobody, links and loads nothing, and cannot leave a fence. */
export function defuse(text: string): string {
  return withoutClosing(text).replace(LIVE_SYNTAX, `$&${BREAK}`);
}

/** GitHub makes no mention or link in a code block, so it stays as it was logged, but for what other programs obey. */
export function defuseBlock(text: string): string {
  return text.replace(LIVE_IN_BLOCKS, `$&${BREAK}`);
}

/** A squash can make a pull request's body a commit message, in which a code block protects nothing. */
export function defuseForMerge(markdown: string): string {
  return withoutClosing(markdown).replace(LIVE_IN_COMMITS, `$&${BREAK}`);
}

function withoutClosing(text: string): string {
  return text.replace(CLOSING_KEYWORD, (word) => word.slice(0, 1) + BREAK + word.slice(1));
}

export function undefuse(text: string): string {
  return text.replaceAll(BREAK, '');
}
