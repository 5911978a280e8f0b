import { dumpIn, summaryOf } from './dumps.ts';

/** Where a table or a tracker cuts a title. */
const VISIBLE_CHARS = 200;
const MOST_CHARS = 1500;

/** The packages before a class: `org.hibernate.` or `App\Models\`. */
const NAMESPACE = /(?<![\w./\\@:-])(?:(?:[a-z]\w{0,40}\.){2,12}|(?:[A-Z]\w{0,40}\\){2,12})(?=[A-Z][a-z])/g;
/** The folders before a source file: `/srv/shop/app/`. */
const FOLDERS =
  /(?<=[ '"([])(?:[A-Z]:)?(?:[\\/][\w.@-]{1,60}){2,20}[\\/](?=[\w.-]{1,80}\.(?:[cm]?[jt]s|php|py|rb|class)\b)/g;
/** The start of a dumped object: `{"error":` or `{'code':`. */
const OBJECT = /\{ ?["']\w+["']:/;
/** The wrappers that a message names before its root cause. */
const WRAPPERS = /^.*(?:nested exception is|with root cause|[Cc]aused by:) (?=\S)/s;

interface TitleParts {
  type?: string;
  message: string;
  /** These three are empty where they would add nothing. */
  function: string;
  route: string;
  called: string;
}

/** Cuts between words: half a word would count as a word, and half a secret would escape redaction. */
export function shortened(text: string): string {
  if (text.length <= MOST_CHARS) return text;
  const space = text.lastIndexOf(' ', MOST_CHARS);
  return `${text.slice(0, space < 0 ? MOST_CHARS : space)} …`;
}

/** An upstream's answer, `{"error": {"code": 429, "message": "…"}}`, as a sentence. */
function withoutBraces(message: string): string {
  const start = message.includes('{') ? message.search(OBJECT) : -1;
  const dump = start < 0 ? undefined : dumpIn(message.slice(start, start + MOST_CHARS));
  const summary =
    dump?.has('message') && ['code', 'status', 'type'].some((key) => dump.has(key)) && summaryOf(dump, false);
  return summary ? message.slice(0, start) + summary : message;
}

/** A long message without what would push its telling words out of sight. */
function condensed(message: string): string {
  return shortened(message.replace(WRAPPERS, '')).replace(NAMESPACE, '').replace(FOLDERS, '');
}

export const withoutNamespace = (type: string): string =>
  type.slice(type.lastIndexOf(type.includes('\\') ? '\\' : '.') + 1);

function placeOf({ message, function: name, route, called }: TitleParts): string {
  if (!route && !called) return name && `in ${name}`;
  const isNew = route !== '' && !message.includes(route);
  return [name && `in ${name}`, isNew && `on ${route}`, called && `calling ${called}`].filter(Boolean).join(' ');
}

/** `TypeError: x is null (in cart.total)`. Behind a long message the place would be cut off, so it then comes first. */
export function titleOf(parts: TitleParts): string {
  const { type } = parts;
  const message = withoutBraces(parts.message);
  const kind = type && withoutNamespace(type);
  const where = placeOf(parts);
  const room = VISIBLE_CHARS - (kind?.length ?? 0) - where.length - ':  ()'.length;
  const said = message.length > room ? condensed(message) : message;
  if (kind && where && said.length > room) return `${kind} ${where}: ${said}`;
  const error = kind && said ? `${kind}: ${said}` : kind || said;
  if (!where) return error || 'Error without a message';
  return error ? `${error} (${where})` : `Error ${where}`;
}
