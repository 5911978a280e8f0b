import { messageIn } from '../message.ts';
import { withoutPrefix } from '../prefix.ts';
import type { Language } from './language.ts';
import { moduleOf } from './place.ts';

/** Before Rust 1.73 the message came first, in quotes. */
const PANIC = /panicked at (?:'(.{0,2000})', )?(\S{1,500}\.rs):(\d+):\d+:?/;
const SYMBOL = /^\s*\d+: +(?:0x\w+ - )?(\S.*)/;
const PLACE = /^\s*at (.+):(\d+):\d+$/;
const BACKTRACE = /^\s*(?:(?:stack )?backtrace:$|0: +(?:0x|\S+::))/i;
const LIBRARY_PATH = /^\/rustc\/|\/\.?cargo\/(?:registry|git)\/|\/rustlib\/|^library\//;
const LIBRARY_SYMBOL = /^[<&]*(?:std|core|alloc|anyhow|eyre|backtrace|tokio|futures\w*|__rustc)::|^<\w+ as |^[^:]*$/;

/** A report of a returned error lists its causes, the root last. */
function rootMessage(header: string[]): string {
  const isCause = (line: string, index: number): boolean =>
    /^\s+\S|^\d+: /.test(line) || header[index - 1] === 'Caused by:';
  const last = header.includes('Caused by:') ? header.findLast(isCause) : undefined;
  return last?.replace(/^\s*(?:\d+: )?/, '') ?? withoutPrefix(messageIn(header));
}

export const rust: Language = {
  marker: /panicked at (?:'|\S{1,500}\.rs:)|^\s*[Ss]tack backtrace:$|^Caused by:$/,

  causes(lines, marked) {
    const found = lines.findIndex((line) => BACKTRACE.test(line));
    const start = found < 0 ? lines.length : found;
    const backtrace = lines.slice(start);
    const panic = PANIC.exec(lines[marked] ?? '');
    if (!panic) return [{ message: rootMessage(lines.slice(0, start)), stack: backtrace }];
    const message =
      panic[1] ?? messageIn([panic.input.slice(panic.index + panic[0].length), ...lines.slice(marked + 1, start)]);
    // What stands above the runtime's entry point belongs to a panic hook.
    const unwound = backtrace.findLastIndex((line) => line.includes('rust_begin_unwind'));
    return [{ message, stack: [...backtrace.slice(unwound + 1), `at ${panic[2]}:${panic[3]}:0`] }];
  },

  frameAt(stack, index) {
    const name = SYMBOL.exec(stack[index] ?? '')?.[1]?.replace(/::h[\da-f]{16}$|\[[\da-f]{8,16}\]/g, '');
    const isPanicPlace = index === stack.length - 1 && stack[index]?.endsWith(':0');
    const [, path, line] = PLACE.exec(stack[isPanicPlace ? index : index + 1] ?? '') ?? [];
    if (!name && !isPanicPlace) return undefined;

    return {
      path,
      line: line ? Number(line) : undefined,
      function: name,
      inApp: !LIBRARY_PATH.test(path ?? '') && !(name && LIBRARY_SYMBOL.test(name)),
    };
  },

  nameOf: ({ path, function: name }) =>
    name?.replace(/::\{\{closure\}\}|::\{closure#\d+\}|::<.*/g, '') ?? moduleOf(path),
};
