import { dumpIn, summaryOf } from './dumps.ts';
import { withoutPrefix } from './prefix.ts';

const MOST_MESSAGE_LINES = 6;
const MOST_BLOCK_LINES = 200;

/** `***********`, `+--------+` or `╚════╝`. */
const RULE = /^[-=*#~_+|!\u2500-\u259f ]{3,}$|^[*#|\u2500-\u259f]+$/;
/** The sides of a box: `# STARTUP FAILED #`. */
const BOX_SIDES = /^[*#|!\u2500-\u259f]+ +| [*#|!\u2500-\u259f]{1,20}$/g;
/** `Description:` */
const LABEL = /^\w+:$/;
/** `Invalid input:`, `3 validation errors for Order`, `Invalid query in` or `./src/cart.ts:6:1`. */
const LEADS_ON = /(?:[:,([{]| in| -)$|^\d+ (?:\w+ )?errors?\b|^\W{0,3}\S{1,300}:\d+:\d+$/;
/** `An unhandled exception occurred.`, which says only that something failed. */
const VAGUE =
  /^(?:\W{0,5}\b(?:an?|the|errors?|exception|unhandled|uncaught|unexpected|occurr?ed|has|was|thrown|caught|fatal|something|went|wrong)\b){1,8}\W{0,5}$/i;
/** The place and the lines of a quoted piece of code: `/app/cart.js:12:3` or `→ 12 total += price`. */
const EXCERPT = /^\S{1,300}:\d+:\d+$|^(?:[→>] *)?\d+(?: |$)/;

/** A property of an object that is printed without brackets: `status = StatusCode.UNAVAILABLE`. */
const ASSIGNMENT = /^\s*\w+ = /;
const QUOTED_ASSIGNMENT = /^(\w+) = "(.*?)"?$/;
/** What stands between a message's own words and its object: a bracket, or `<_InactiveRpcError of RPC that terminated with:`. */
const OPENING = / ?[[{]$|<\w+ [\w ]{1,80}:$/;

/** The lines from an opening bracket at the end of one line to the bracket that closes it. */
function blockAt(lines: string[], start: number): string {
  const block: string[] = [];
  let depth = 1;
  for (const line of lines.slice(start + 1, start + MOST_BLOCK_LINES)) {
    const text = line.trim();
    depth += Number(/[[{]$/.test(text)) - Number(/^[\]}]/.test(text));
    if (depth === 0) break;
    // Such a value is printed as it is, with its own quotes inside.
    const [, key, value = ''] = QUOTED_ASSIGNMENT.exec(text) ?? [];
    block.push(key ? `${key} = "${value.replaceAll('"', "'")}"` : text);
  }
  return block.join(' ');
}

/** What an object that is printed over several lines says, behind the words that introduce it. */
function blockMessage(lines: string[], start: number, text: string): string | undefined {
  const opens = text.endsWith(':') ? ASSIGNMENT.test(lines[start + 1] ?? '') : /[[{]$/.test(text);
  if (!opens) return undefined;
  const block = blockAt(lines, start);
  const summary = summaryOf(dumpIn(block), text.endsWith('[') || block.includes('[ {'));
  return summary && `${text.replace(OPENING, '').trimEnd()} ${summary}`.trimStart();
}

/**
 * The first line that says something, and those that it leads into. Further lines hold details that vary: rows,
 * queries, hints. A banner's heading leads into its report.
 */
export function messageIn(lines: string[]): string {
  if (lines.length === 1) return lines[0]?.trim() ?? '';
  const kept: string[] = [];
  let isBanner = false;
  for (let index = 0; index < lines.length && kept.length < MOST_MESSAGE_LINES; index++) {
    const line = lines[index]?.trim() ?? '';
    if (RULE.test(line)) {
      isBanner = true;
      continue;
    }
    const text = isBanner ? line.replace(BOX_SIDES, '').trim() : line;
    const last = kept.at(-1);
    if (text === '' || (isBanner && LABEL.test(text)) || (last?.endsWith(' in') && EXCERPT.test(text))) continue;
    // A diff of two values is data.
    if (last && text.startsWith('+ ')) break;
    const block = blockMessage(lines, index, text);
    const isHeading = isBanner && kept.length < 2 && (!/\p{Ll}/u.test(text) || isFramed(lines, index));
    const isOpen = isHeading || VAGUE.test(text);
    kept.push(block ?? (isOpen && hasMore(lines, index) ? text.replace(/[.:!]?$/, ':') : text));
    if (block || !(isOpen || LEADS_ON.test(text))) break;
  }
  return kept.join(' ');
}

/** The message that starts with the rest of one line, and may go on in `lines` at `next`. */
export function messageFrom(said: string, lines: string[], next: number): string {
  return next >= lines.length ? said.trim() : messageIn([said, ...lines.slice(next, next + MOST_BLOCK_LINES)]);
}

function isFramed(lines: string[], index: number): boolean {
  return [lines[index - 1], lines[index + 1]].every((line) => RULE.test(line?.trim() ?? ''));
}

function hasMore(lines: string[], index: number): boolean {
  return lines.some((line, at) => at > index && /\p{L}/u.test(line));
}

/** A header that names only who is logging: `Shop.Cart[0]` or `com.shop.Cart total`. */
const LOGGER_NAME =
  /^(?:(?:[\w$]+\.){1,20}[A-Z][\w$]*(?:\[\d+\]| -|(?<!Error|Exception):)|(?:[a-z]\w*\.){2,20}[A-Z][\w$]* [\w$<>]+|[-:|]?)$/;

/** The message of an entry whose first line starts with a logger's header. */
export function loggedMessage(lines: string[]): string {
  const first = withoutPrefix(lines[0] ?? '');
  if (lines.length < 2) return first || messageIn(lines);
  const said = LOGGER_NAME.test(first) ? [withoutPrefix(lines[1] ?? ''), ...lines.slice(2)] : lines.with(0, first);
  return messageIn(said) || first || messageIn(lines);
}
