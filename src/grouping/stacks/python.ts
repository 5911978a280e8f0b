import { messageFrom } from '../message.ts';
import { causeOf } from './header.ts';
import { type Cause, indentOf, type Language, sections } from './language.ts';
import { moduleOf } from './place.ts';

const FRAME = /^[\s|>]*File "([^"]+)", line (\d+)(?:, in (.+))?/;
const LINK = /^\s*(?:The above exception was the direct cause|During handling of the above exception)/;
const GROUP_MEMBER = /^\s*\+[-+]+ \d+ -+$/;
const ERROR = /^\s*([A-Za-z_][\w.<>]*)(?::(?: |$)|$)/;
const LIBRARY =
  /(?:site|dist)-packages[\\/]|[\\/]lib(?:64)?[\\/]python[\d.]*[\\/]|\\Lib\\|^<(?!stdin)|^\/var\/runtime\//;

/** Where the indent is lost, a line of code can look like the error. But code follows a frame, or leads to the next. */
function isFlatError(section: string[], index: number): boolean {
  const [before = '', line = '', after = ''] = section.slice(index - 1, index + 2);
  if (/^\s*[\w.]+(?:Error|Exception)(?::|$)/.test(line)) return true;
  if (FRAME.test(after)) return false;
  return FRAME.test(before) ? /^\s*(?:\w+\.)*[A-Z]\w*: /.test(line) : /^\s*(?:[\w.]+: |(?:\w+\.)*[A-Z]\w*$)/.test(line);
}

/** One traceback: its frames, outermost first, then the first line that is indented less than they are. */
function causeIn(section: string[]): Cause {
  const first = section.findIndex((line) => FRAME.test(line));
  const frameIndent = section[first]?.indexOf('File "') ?? Number.POSITIVE_INFINITY;
  const isFlat = first >= 0 && (frameIndent <= 1 || !section.some((line) => line.startsWith('  ')));
  const isError = (line: string, index: number): boolean =>
    isFlat ? isFlatError(section, index) : indentOf(line) < frameIndent && ERROR.test(line);
  const last = section.findIndex((line, index) => index > first && isError(line, index));
  const stack = section.slice(Math.max(first, 0), last < 0 ? undefined : last).reverse();
  // Some runtimes print the error above its frames.
  if (last < 0)
    return causeOf(
      section.slice(0, first).filter((line) => !line.includes('Traceback (')),
      stack,
    );
  const [announced = '', type] = ERROR.exec(section[last] ?? '') ?? [];
  const said = section[last]?.slice(announced.length) ?? '';
  const message = announced.includes(':') ? messageFrom(said, section, last + 1) : '';
  // A pool of processes wraps an error in one whose message is the quoted traceback.
  return message === '"""' ? { message: '', stack } : { type, message, stack };
}

/** Whether the error was raised on purpose, and is no second bug inside an `except` block. */
function wasRaised({ stack }: Cause): boolean {
  const innermost = stack.findIndex((line) => FRAME.test(line));
  return innermost < 1 || /\b(?:re)?raise/.test(stack[innermost - 1] ?? '');
}

function chainIn(lines: string[]): Cause[] {
  let chain: Cause[] = [];
  for (const section of sections(lines, (line) => LINK.test(line))) {
    const cause = causeIn(section);
    if (section[0]?.includes('During handling') && !wasRaised(cause)) chain = [];
    chain.push(cause);
  }
  return chain;
}

/** An exception group counts as its first member that is no group itself. */
function causesInGroup(lines: string[]): Cause[] {
  const bare = lines.map((line) => line.replace(/^\s*\| ?/, ''));
  const [group = [], ...members] = sections(bare, (line) => GROUP_MEMBER.test(line)).map(chainIn);
  return [...(members.find(([root]) => !root?.type?.endsWith('Group')) ?? []), ...group];
}

export const python: Language = {
  marker: FRAME,

  causes: (lines, marked) => (/^\s*\|/.test(lines[marked] ?? '') ? causesInGroup(lines) : chainIn(lines)),

  frameAt(stack, index) {
    const [, path, line, name] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!path) return undefined;
    const below = stack[index - 1];
    const source = below === undefined || FRAME.test(below) ? undefined : below.trim() || undefined;
    return { path, line: Number(line), function: name, source, inApp: !LIBRARY.test(path) };
  },

  nameOf: ({ path, function: name = '<module>' }) => `${moduleOf(path)}.${name}`,
};
