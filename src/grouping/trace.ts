import { linesOf, withoutRepeatedPrefix } from './lines.ts';
import { messageIn } from './message.ts';
import { withoutPrefix } from './prefix.ts';
import { dotnet } from './stacks/dotnet.ts';
import { go } from './stacks/go.ts';
import { java } from './stacks/java.ts';
import type { Cause, Frame, Language } from './stacks/language.ts';
import { node } from './stacks/node.ts';
import { php } from './stacks/php.ts';
import { python } from './stacks/python.ts';
import { ruby } from './stacks/ruby.ts';
import { rust } from './stacks/rust.ts';

export type { Frame };

/** In order of precedence: a JVM or Node frame can look like a .NET one. */
const LANGUAGES = [java, node, python, go, dotnet, rust, php, ruby];

const ASSERTED =
  'that|true|false|equals?|no[nt]_?(?:null|nil|none|empty)|argument|state|present|defined|exists|found|positive|valid|ok|(?:no_?)?err(?:or)?';
const HELPER_NAMES = [
  `(?:ensure|require|check|must|expect|verify)_?(?:${ASSERTED})?`,
  String.raw`assert\w*|must_?(?:parse|get|load|read|open|atoi|compile|decode|have|be)\w*`,
  String.raw`(?:raise|throw|panic|fail)(?:_?(?:if|unless|on)\w*|_?err(?:or)?)?`,
  '(?:new|create|make|wrap)_?(?:err|error|exception)',
  'invariant|precondition|die|bail|abort|unreachable|valueOf|<(?:(?:list|dict|set)comp|genexpr|lambda)>',
  String.raw`(?:asserts?|assertions?|guards?|ensure|must|require|preconditions|throwhelper)(?:[.#]|::|->)\w+`,
];
/** Functions that only act for their caller, which is where the bug is: they raise or build an error, or have no name. */
const HELPER = new RegExp(String.raw`(?:^|[.:#>$/\\])_?(?:${HELPER_NAMES.join('|')})(?:!|\[[\w.]*\])?$`, 'i');

/** The errors of parsers, but for a database's: there the input is the program's own query. */
const PARSE_ERROR =
  /(?:Parser?|Syntax|Decode|Format|JsonReader|Malformed\w{1,9})(?:Error|Exception)$(?<!(?:[Ss]ql|SQL|pg|PG).{0,80})/;

export interface RootCause {
  type?: string;
  message: string;
  /** The innermost application frame, or else the innermost of all. */
  frame?: Frame;
  /** Whether a dependency's parser rejected the input of that frame. Its complaint then changes with the input. */
  isBadInput?: boolean;
  language?: Language;
}

interface Trace {
  language: Language;
  causes: Cause[];
}

function firstTrace(lines: string[]): Trace | undefined {
  for (let index = 0; index < lines.length; index++) {
    for (const language of LANGUAGES) {
      if (language.marker.test(lines[index] ?? '')) return { language, causes: language.causes(lines, index) };
    }
  }
  return undefined;
}

/** Where no line looks like a frame, a prefix of an unknown kind may hide them all. */
function traceIn(lines: string[]): Trace | undefined {
  return firstTrace(lines) ?? (lines.length > 2 ? firstTrace(withoutRepeatedPrefix(lines)) : undefined);
}

/** All frames, the root cause's innermost first. */
export function framesOf(text: string): Frame[] {
  const trace = traceIn(linesOf(text));
  if (!trace) return [];
  return trace.causes.flatMap(({ stack }) => stack.flatMap((_, index) => trace.language.frameAt(stack, index) ?? []));
}

/** Wrappers are searched too, since a cause that arose in a library has no frame of the application. */
function culprit({ language, causes }: Trace, appFrames: readonly string[]): Frame | undefined {
  let fallback: Frame | undefined;
  for (const { stack } of causes) {
    for (let index = 0; index < stack.length; index++) {
      const frame = language.frameAt(stack, index);
      if (!frame) continue;
      if (appFrames.length > 0)
        frame.inApp = appFrames.some((part) => `${frame.path ?? ''} ${frame.function ?? ''}`.includes(part));
      if (frame.inApp && !HELPER.test(frame.function ?? '')) return frame;
      if (!fallback || (frame.inApp && !fallback.inApp)) fallback = frame;
    }
  }
  return fallback;
}

function aroseInLibrary({ stack }: Cause, language: Language): boolean {
  for (let index = 0; index < stack.length; index++) {
    const frame = language.frameAt(stack, index);
    if (frame || stack[index]?.endsWith('(<anonymous>)')) return !frame?.inApp;
  }
  return false;
}

/** With `appFrames`, only frames that hold one of those texts are the application's. */
export function rootCauseOf(text: string, appFrames: readonly string[] = []): RootCause {
  const lines = linesOf(text);
  const trace = traceIn(lines);
  if (!trace) return { message: messageIn(lines.with(0, withoutPrefix(lines[0] ?? ''))) || messageIn(lines) };
  const root = trace.causes.find(({ type, message }) => type || message);
  const frame = culprit(trace, appFrames);
  return {
    type: root?.type,
    message: root?.message.trim() ?? '',
    frame,
    isBadInput: frame?.inApp && root && PARSE_ERROR.test(root.type ?? '') && aroseInLibrary(root, trace.language),
    language: trace.language,
  };
}
