import { parseJson } from '../text/json.ts';
import { MASK } from '../text/masks.ts';
import { NAMES_A_CODE } from './masking/words.ts';
import { withoutPrefix } from './prefix.ts';

/** A value of a structured record, under its lower-case dotted path. */
type Field = [key: string, value: string];

const MESSAGE = /^(?:fields\.|jsonpayload\.)?(?:msg|message|@m|@mt|renderedmessage|event|log|text|textpayload|body)$/;
/** Heroku's router has no message: `code=H10 desc="App crashed"`. */
const DESCRIPTION = /^desc(?:ription)?$/;
const ERROR_KEY = 'e|err|error|exc|exception|panic|recover|recovered|cause|previous';
const ERROR = new RegExp(`(?:^|\\.)(?:${ERROR_KEY})(?:[._]?(?:message|msg|value))?$`);
const ERROR_TYPE = new RegExp(`(?:^|\\.)(?:${ERROR_KEY})[._]?(?:type|class|name|kind)$`);
const STACK_KEY = /stack|trace|exc|err|throw|panic|^@x$/;
const FRAME = /^(?:[ |]*(?:at|File) |#\d|\t)|\d:in [`']/m;
/** A frame beyond doubt, for a field whose name does not announce a stack. */
const SURE_FRAME = /\n(?:\s{1,20}at \S|[ |]{1,20}File "|#\d+ \S*\/|\t\S+\.go:\d)|\.rb:\d+:in /;
const PAIR = /([\w.@-]+)=("(?:[^"\\]+(?=["\\])|\\.){0,20000}"|[^\s"]*)(?:\s+|$)/y;
const ESCAPES: Record<string, string> = { '\\n': '\n', '\\r': '\r', '\\t': '\t', '#012': '\n', '#011': '\t' };
const DEEPEST = 6;

function flatten(value: unknown, key: string, depth: number): Field[] {
  if (typeof value !== 'object' || value === null) return value === null ? [] : [[key, String(value)]];
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return [[key, value.join('\n')]];
  if (depth === DEEPEST) return [];
  if (Array.isArray(value)) return flatten(value[0] ?? null, key, depth + 1);
  return Object.entries(value).flatMap(([name, item]) =>
    flatten(item, `${key}${key && '.'}${name.toLowerCase()}`, depth + 1),
  );
}

/** Undoes the escapes of a string literal or of syslog. */
export function unescaped(text: string): string {
  return text.replace(/\\[nrt"'\\/]|#01[12]/g, (sequence) => ESCAPES[sequence] ?? sequence.slice(1));
}

/** A mask in place of a number stands without quotes, which JSON does not allow. */
const BARE_MASK = new RegExp(`(?<=[^\\\\]": ?)${MASK.source}`, 'g');
const quoteMasks = (json: string): string => (json.includes('[redacted') ? json.replace(BARE_MASK, '"$&"') : json);

function jsonIn(line: string): { head: string; fields: Field[] } | undefined {
  const start = line.search(/\{\s*"/);
  const end = line.lastIndexOf('}') + 1;
  // An object in a list is a validator's complaint, and no record.
  const record = start < 0 || line[start - 1] === '[' ? undefined : parseJson(quoteMasks(line.slice(start, end)));
  return record
    ? { head: line.slice(0, start) + line.slice(end).replace(/^ \[\]$/, ''), fields: flatten(record, '', 0) }
    : undefined;
}

function logfmtIn(line: string): { head: string; fields: Field[] } | undefined {
  const start = line.search(/(?<!\S)[\w.@-]+=/);
  if (start < 0) return undefined;
  const fields: Field[] = [];
  for (PAIR.lastIndex = start; PAIR.lastIndex < line.length; ) {
    const [, key, value = ''] = PAIR.exec(line) ?? [];
    if (!key) return undefined;
    fields.push([
      key.toLowerCase(),
      value.startsWith('"') ? String(parseJson(value) ?? unescaped(value.slice(1, -1))) : value,
    ]);
  }
  return { head: line.slice(0, start), fields };
}

function isStack([key, value]: Field): boolean {
  return STACK_KEY.test(key) ? FRAME.test(value) : !MESSAGE.test(key) && SURE_FRAME.test(value);
}

/** The deepest match, which in a chain of errors is the root cause. */
function deepest(fields: Field[], pattern: RegExp): string | undefined {
  const matches = fields.filter(([key, value]) => value !== '' && pattern.test(key));
  return matches.sort(([a], [b]) => b.split('.').length - a.split('.').length)[0]?.[1];
}

/** Fields that say which failure it was, as `key=value`. */
function codesIn(fields: Field[]): string[] {
  return fields
    .filter(([key, value]) => value !== '' && NAMES_A_CODE.has(key.slice(key.lastIndexOf('.') + 1)))
    .map(([key, value]) => `${key}=${value}`)
    .sort();
}

/**
 * What a JSON or logfmt line says, as plain text: its message and error, then its stack or else its codes. Other fields
 * describe the request. Beside the value of a panic, the message is only a recover handler's, and is left out too.
 */
export function unwrap(line: string, isPanic = false): string | undefined {
  const json = jsonIn(line);
  const { head, fields } = json ?? logfmtIn(line) ?? { head: '', fields: [] };
  const stack = fields
    .filter(isStack)
    .map(([key, value]) => (key.includes('cause.') ? `Caused by: ${value}` : value))
    .join('\n');
  const others = fields.filter((field) => !isStack(field));
  const message = (deepest(others, MESSAGE) ?? (json ? undefined : deepest(others, DESCRIPTION)))?.trim();
  const error = [deepest(others, ERROR_TYPE), deepest(others, ERROR)].filter(Boolean).join(': ');
  // JSON that merely follows a sentence is a logger's context. Behind a colon it is what the sentence is about.
  const isContext = json !== undefined && /[^\s:=,([]\s+$/.test(head.slice(-80)) && withoutPrefix(head) !== '';
  if (!message && !error && !stack && !isContext) return undefined;

  const said =
    error && (isPanic || stack.includes('panic')) ? [error] : [withoutPrefix(head).replace(/: ?$/, ''), message, error];
  const headline = [...new Set(said)].filter(Boolean).join(': ');
  return (stack ? `${headline}\n${stack}` : [headline, ...codesIn(others)].join(' ')).trim();
}
