import { withoutPrefix } from '../prefix.ts';
import { unwrap } from '../structured.ts';
import { type Frame, type Language, SETS_UP } from './language.ts';
import { folderOf, moduleOf } from './place.ts';

const PLACE = /^\s*(?:-> +)?((?:\w:)?[^\s:]+\.(?:go|s)):(\d+)(?: \+0x\w+.*| (\(0x\w+\)))?$/;
const GOROUTINE = /goroutine \d+ (?:\w+=\w+ )*\[[^\]]{1,80}\]:$/;
const PANIC_FRAME = /^\s*(?:panic(?:\(|$)|runtime\.gopanic)/;
/** The words of the runtime or of a recover handler, before the value of the panic. */
const PANIC_WORDS =
  /^(?:.{0,200}?\b(?:panic\w*|recover(?:ed|ing)?|crash(?:ed)?)\b.{0,120}?[:\]] |fatal error: )(?:panic(?: recovered)?: )?/i;
const HANDLER_WORDS = /^[^:]{0,200}\b(?:failed|died|aborted|error|exception)\b[^:]{0,120}: /i;
const LIBRARY_PATH =
  /\/pkg\/mod\/|@v\d|(?:^|\/)vendor\/|\/gocode\/src\/|(?:\/local\/go|\/go-?[\d.]+|\/libexec|\/x64)\/src\//;
const STANDARD_PACKAGE =
  /^(?:runtime|internal|net|os|io|sync|syscall|reflect|regexp|strings|strconv|bytes|bufio|fmt|log|sort|slices|maps|math|time|context|errors|encoding|database|crypto|text|html|testing)(?:\/[a-z\d/]+)?\.|^panic$/;

const NOISE = /^(?:$|\[signal |(?:stack|stack ?trace|backtrace):?$)/i;

/** The value of a panic, without the words of whoever reported it. */
function panicValue(header: string[], wasRecovered: boolean): string {
  const said = header.find((line) => /^(?:panic|fatal error): /.test(line)) ?? header.at(-1) ?? '';
  const text = (unwrap(said, wasRecovered) ?? said).replace(
    / \[recovered[a-z, ]*\]$|[,;]? stack(?: ?trace)?[:=]$/i,
    '',
  );
  const runtimeError = text.indexOf('runtime error: ');
  if (runtimeError >= 0) return text.slice(runtimeError);
  if (PANIC_WORDS.test(text)) return text.replace(PANIC_WORDS, '');
  const bare = withoutPrefix(text);
  return wasRecovered && bare !== text ? bare.replace(HANDLER_WORDS, '') : bare;
}

/** An error that carries a stack prints its cause, then its wrappers. A logger's line before them repeats the cause. */
function errorValue(header: string[]): string {
  const [first = '', second] = header;
  const said = second && first.includes(second) ? second : first;
  return withoutPrefix(unwrap(said) ?? said);
}

function functionAt(stack: string[], index: number, path: string, followsPlace: boolean): string {
  // Some recovery middleware prints the place first, then the function without its package.
  if (followsPlace) return `${folderOf(path) ?? 'main'}.${stack[index + 1]?.trim().split(':', 1)[0]}`;
  const call = stack[index - 1]?.trim() ?? '';
  return call.endsWith(')')
    ? call.slice(0, call.lastIndexOf('('))
    : call.replace(/^-> |^created by | in goroutine \d+$/g, '');
}

export const go: Language = {
  marker: PLACE,

  causes(lines, marked) {
    const placeComesFirst = PLACE.exec(lines[marked] ?? '')?.[3] || GOROUTINE.test(lines[marked - 1] ?? '');
    const start = placeComesFirst ? marked : Math.max(marked - 1, 0);
    const end = lines.findIndex((line, index) => index > marked && line.endsWith(']:') && GOROUTINE.test(line));
    const stack = lines.slice(start, end < 0 ? undefined : end);
    // What stands above the deepest call of panic belongs to recover handlers.
    const panicked = stack.findLastIndex((line) => PANIC_FRAME.test(line));
    const above = lines.slice(0, start);
    const isPanic = panicked >= 0 || above.some((line) => /panic|goroutine \d|^fatal error/i.test(line));
    const header = above.map((line) => line.replace(GOROUTINE, '').trim()).filter((line) => !NOISE.test(line));
    const message = isPanic ? panicValue(header, panicked > 0) : errorValue(header);
    return [{ message, stack: stack.slice(Math.max(panicked, 0)) }];
  },

  frameAt(stack, index): Frame | undefined {
    const [, path, line, address] = PLACE.exec(stack[index] ?? '') ?? [];
    if (!path) return undefined;
    const name = functionAt(stack, index, path, address !== undefined);
    return {
      path,
      line: Number(line),
      function: name,
      inApp: !LIBRARY_PATH.test(path) && !STANDARD_PACKAGE.test(name),
    };
  },

  nameOf({ path, function: printed = '' }) {
    const name = printed.replaceAll('[...]', '').replace(/[(*)]/g, '');
    const parts = name.slice(name.lastIndexOf('/') + 1).split('.');
    const named = parts.filter((part) => !/^(?:func|gowrap|deferwrap)?\d+$/.test(part));
    // An inlined closure is named after its callers too, so only its file and its last name are stable.
    return named.length < parts.length ? `${moduleOf(path)}.${named.at(-1)}` : parts.join('.');
  },

  isNameless: ({ function: name = '' }) => SETS_UP.test(/(\w+)\.func\d+(?:\.\d+)*$/.exec(name.slice(-200))?.[1] ?? ''),
};
