import { messageIn } from '../message.ts';
import { causeOf } from './header.ts';
import type { Cause, Language } from './language.ts';
import { moduleOf } from './place.ts';

const CALL = /^\s*#\d+ (?:([^(]+)\((\d+)\)|\[internal function\]): ([^(]+)/;
const BEFORE_CALL = /\s(?=#\d+ (?:\/|\w:|\[internal|\{main|\S{1,300}\.php\())/;
/** Where the error was thrown, at the end of its message. Only an absolute path can hold spaces. */
const THROWN = / (?:in|at) (\S+\.php|(?:\/|\w:\\)(?:(?! in | at )[^:\n]){1,300}\.php)(?::| on line )(\d+)\)?/g;
/** A class of any name, as the runtime or a logger announces it. */
const ANNOUNCED = /(?:Uncaught |\[object\] \()([A-Z][\w\\]*)(?:\(code: [\w-]*\))?: /;

/** An error handler's report, with a line for each part. */
const REPORT = /^Type: (.*)\n(?:Code: .*\n)?Message: (.*)\nFile: (.*)\nLine: (\d+)\nTrace:/gm;

/** The template that an error arose in, whose compiled file is named by a hash: `(View: /app/views/home.blade.php)`. */
const VIEW = /\(View: ([^()]{1,300}\.php)\)/;
const COMPILED_VIEW = /[\\/]framework[\\/]views[\\/]\w+\.php$/;
/** The script that only starts the framework, and is at the bottom of every trace. */
const FRONT_CONTROLLER =
  /[\\/](?:(?:index|server)\.php|artisan|console|yii)\(\d+\): (?:require|[\w\\]*(?:Kernel|Application|App)(?:->|::))/;
const NO_NAME = /\{closure|@anonymous|^(?:require|include)/;
/** How far down the stack the place of a warning can be, below the handlers that made an exception of it. */
const MOST_HANDLER_CALLS = 4;

function lastMatch(pattern: RegExp, text: string): RegExpExecArray | undefined {
  let last: RegExpExecArray | undefined;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) last = match;
  return last;
}

/** The calls from the place of the throw on. Above it stand only the handlers that turned a warning into an exception. */
function callsFrom(place: string, calls: string[]): string[] {
  const raised = calls.slice(0, MOST_HANDLER_CALLS).findIndex((call) => call.includes(place));
  const isHandled = raised > 0 || (raised === 0 && /handle|error/i.test(CALL.exec(calls[0] ?? '')?.[3] ?? ''));
  return [`#0 ${place}throw`, ...(isHandled ? calls.slice(raised + 1) : calls)];
}

/** The first line of the stack is the place of the throw, written like a call. */
function causeIn(text: string): Cause {
  const calls = text.split(BEFORE_CALL);
  const header = calls.shift() ?? '';
  const thrown = lastMatch(THROWN, header);
  const said = header.slice(0, thrown?.index).replace(/\sStack trace:\s*$/, '');
  const stack = thrown ? callsFrom(`${thrown[1]}(${thrown[2]}): `, calls) : ['', ...calls];
  const announced = ANNOUNCED.exec(said);
  if (announced)
    return {
      type: announced[1],
      message: messageIn(said.slice(announced.index + announced[0].length).split('\n')),
      stack,
    };
  return causeOf(said.split('\n'), stack);
}

/** The runtime prints the root cause first; loggers print it last, as the previous exception. */
function chainIn(text: string): string[] {
  const rootLast = text.includes('revious ')
    ? text.split(/\[previous exception\]|^Previous (?:Error|Exception):?$/m)
    : [];
  if (rootLast.length > 1) return rootLast.reverse();
  return text.includes('Next ') ? text.split(/\sNext (?=[\w\\]+: )/) : [text];
}

export const php: Language = {
  marker: /\.php(?:\(\d+\): |:\d+\)|:\d+$|:\d+ Stack trace:| on line \d+$)/,

  causes(lines) {
    const unescaped = lines.join('\n').replace(/\\([\\"/])/g, '$1');
    const text = unescaped.includes('\nTrace:') ? unescaped.replace(REPORT, 'Uncaught $1: $2 in $3:$4') : unescaped;
    const causes = chainIn(text).map(causeIn);
    const view = text.includes('(View: ') ? VIEW.exec(text)?.[1] : undefined;
    if (!view) return causes;
    const inView = (call: string): string => {
      const path = CALL.exec(call)?.[1] ?? '';
      return COMPILED_VIEW.test(path) ? call.replace(path, () => view) : call;
    };
    return causes.map((cause) => ({ ...cause, stack: cause.stack.map(inView) }));
  },

  // A line gives a place and the function called there, so the function around the place is on the next line.
  frameAt(stack, index) {
    const [, path, line] = CALL.exec(stack[index] ?? '') ?? [];
    if (!path) return undefined;
    // A closure that a built-in calls is named after the function that passed it.
    const isCallback = /\[internal function\]: .*\{closure/.test(stack[index + 1]?.slice(0, 300) ?? '');
    const [, callerPath, callerLine, name] = CALL.exec(stack[index + (isCallback ? 3 : 1)] ?? '') ?? [];
    const isBuiltIn = index === 0 && callerPath === path && callerLine === line;
    return {
      path,
      line: Number(line),
      function: name,
      inApp:
        !isBuiltIn && !FRONT_CONTROLLER.test(stack[index] ?? '') && !/[\\/]vendor[\\/]|^\/usr\/share\/php\//.test(path),
    };
  },

  nameOf: ({ path, function: name }) =>
    name && !NO_NAME.test(name) && !path?.endsWith('.blade.php') ? name.replace(/->|::/, '.') : moduleOf(path),

  isNameless: ({ function: name = '' }) => name.includes('{closure'),
};
