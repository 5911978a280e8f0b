// How runtimes print their errors, as far as is needed to see where one begins and ends.
import { anyOf } from '../../text/patterns.ts';

/**
 * What a line says, once its header is off:
 * - `frame`: a place in a trace
 * - `detail`: anything else that never starts an entry, such as an indented line, a brace or `Caused by:`
 * - `crash`: the runtime's own report of an uncaught error
 * - `exception`: the head of a trace, which a logger's line may have introduced
 * - `prose`: anything else
 */
export type LineKind = 'frame' | 'detail' | 'crash' | 'exception' | 'prose';

/** Enough of a line to tell its kind. */
const HEAD_CHARS = 1000;

/** The first line that is not empty. */
export function headOf(text: string): string {
  const end = text.indexOf('\n');
  return end === 0 ? headOf(text.trimStart()) : text.slice(0, Math.min(end < 0 ? HEAD_CHARS : end, HEAD_CHARS));
}

export const FRAME = anyOf([
  /at (?:async |new )?[^\s(]+(?: \[as \S+\])?(?:\(.*\)|\(.*\) .*| \(.*\)|:\d+)(?: \{|,)?$/, // at total (cart.js:2:3)
  /at [^(]+ \(\S+:\d+:\d+\)/, // at get error (zod.js:55:31)
  /(?:\| +|> )?File "[^"]+", line \d/, // File "cart.py", line 2, in total
  /#\d+ (?:\S+\(\d+\): |\{main\}|\[internal|\S+\.php)/, // #0 /app/cart.php(2): total()
  /PHP +\d+\. /, // PHP   1. {main}() /app/index.php:0
  /(?:\[[^\]]*\] +)*(?:from |[\w-]+ \([\d.]+\) )?[^\s:]*(?::\\[^\s:]+)?:\d+:in [`'][^']*'$/, // cart.rb:2:in 'total'
  /\S+\.go:\d+(?: \+0x\w+.*| \(0x\w+\))?$/, // /app/cart.go:2 +0x1d
  /\(\w+(?: [\d.]+\S*)?\) \S+:\d+: /, // (shop 0.1.0) lib/cart.ex:2: Cart.total/1
  /[^\sA-Z\d(]{1,6} (?:[\w`<>+]+\.){2,}[\w`<>|$[\]]+\(.*\)/, // bei Shop.Cart.Total() in Cart.cs:Zeile 2
]);
const FRAME_LINE = new RegExp(String.raw`^\s*(?:${FRAME.source})`);
const FRAME_IN_TEXT = new RegExp(String.raw`\n[ \t]*(?:${FRAME.source})`, 'm');

export const holdsFrame = (text: string): boolean => FRAME_IN_TEXT.test(text);
/** Quick, and so only for the commonest forms. A frame that opens the error's properties stays. */
export const withoutFrames = (text: string): string => text.replace(/\n[ \t]*(?:at |File "|#\d+ )[^\n{]*(?=\n|$)/g, '');
export const isPythonFrame = (line: string): boolean => /^\s*(?:\| +|> )?File "/.test(line);

export const PYTHON_CHAIN = /^(?:During handling of the above exception|The above exception was the direct cause)/;
const NODE_SOURCE =
  /^(?:(?:\/|file:\/\/|[A-Z]:\\)\S*\.[cm]?[jt]sx?|node:[\w/]+|internal\/[\w/]+\.js|events\.js|<anonymous_script>|\[(?:eval|stdin)\]):\d+$/;
const CARETS = /^\s*[~^]*\^[~^]*\s*$/;

/** The head of an error that another one wraps. Like any exception's, its message may run over several lines. */
export const CAUSE = /^\s*(?:[Cc]aused by:|Suppressed: |---> |\[cause\]: |Next [\w\\]+: |\[previous exception\] )/;

export const INDENTED = /^(?! {2}\+ Exception Group Traceback)(?:\t|\s\s)/;
export const CLOSER = /^\s*["'\]})>]+[,;:]?(?: \[\])?\s*$/;

/** Lines of a trace that are neither frames nor indented. */
export const TRACE_PART = anyOf([
  CAUSE,
  CARETS,
  PYTHON_CHAIN,
  /^(?:Node\.js v\d|Require stack:|- \/|Emitted 'error' event|\(Use `node --trace|> +\d+ \|)/, // Node
  /^\s*(?:\.\.\. \d+ (?:more|common frames)|--- .* ---$)/, // Java and .NET
  /^(?:goroutine \d+ .*\]:$|\[signal |created by |exit status \d|panic\(|runtime stack:|runtime: |\.\.\.\d* ?(?:additional )?frames elided)/, // Go
  /^(?![\w.$]*(?:Error|Exception)$)(?=[^\s(]*\.[\w(])[\w./%[\]-]+(?:\(\*?[\w.[\]]+\)\.[\w.[\]-]+)?\(.*\)$/, // main.(*Cart).Add(0x1)
  /^(?:(?:PHP )?Stack trace:|\[stacktrace\]|thrown in \/)/, // PHP
  /^Did you mean\?/, // Ruby
  /^(?:[Ss]tack backtrace:|note: )/, // Rust
  /^(?:(?:DETAIL|HINT|CONTEXT|STATEMENT|QUERY|LINE \d+): |\[(?:SQL|parameters): |\(Background on this error)/, // databases
]);

const RUBY_RAISE = /^(?<file>[^\s:]+):(?<line>\d+):in [`'](?<rescue>rescue in )?(?<method>[^']+)': /;
const RUBY_CALLER = /^\s+from (?<file>[^\s:]+):(?<line>\d+):in [`'](?<method>[^']+)'/;

export const CRASH = anyOf([
  /^(?:panic: |fatal error: |Exception in thread |Exception ignored |Unhandled [Ee]xception[.:]|#<Thread:)/,
  /^(?:thread '.*panicked at |(?:PHP )?(?:Fatal|Parse) error: |Segmentation fault|Killed$)/,
  NODE_SOURCE,
  RUBY_RAISE,
]);

export const TRACEBACK = /(?:^|\s)Traceback \(most recent call last\):$/;
/** `java.io.IOException: `, `System.FormatException (0x80004005): ` */
export const QUALIFIED_EXCEPTION = /^(?:(?:[a-z]\w*\.){2,}[A-Z][\w$]*|(?:\w+\.)+\w*Exception(?: \(\w+\))?)(?::|$)/;

const EXCEPTION = anyOf([
  /^(?: {2}\+ Exception Group )?Traceback \(most recent call last\):/,
  /^(?:Uncaught |\[| ?[⨯✖] )?[\w$.\\:]*(?:Error|Exception|Throwable)\w{0,40}(?: \[\w+\])?(?::|$| \()/,
  /^\*\* \([\w.]+\) /, // ** (KeyError) key :fee not found
  QUALIFIED_EXCEPTION,
]);

export function kindOf(line: string): LineKind {
  if (FRAME_LINE.test(line)) return 'frame';
  if (INDENTED.test(line) || CLOSER.test(line) || TRACE_PART.test(line)) return 'detail';
  if (CRASH.test(line)) return 'crash';
  return EXCEPTION.test(line) ? 'exception' : 'prose';
}

/** The last line of a traceback: a class of any name, alone or before a colon. Unlike code, it has no brackets. */
export const endsTraceback = (line: string): boolean =>
  /^(?:[\w<>]+\.)*(?:_?[A-Z]\w*[a-z]\w*|(?<=\.)\w+(?=:))(?::(?: |$)|$)/.test(line);

/** Lines whose next one belongs to them, whatever it looks like. */
const LEADS_ON = anyOf([
  /^(?:thread '.*panicked at \S+|Exception in thread .*|Exception ignored .*|#<Thread:.*):$/,
  /^(?:Exception ignored in|runtime: goroutine stack exceeds)/,
  PYTHON_CHAIN,
  NODE_SOURCE,
]);

/** Whether the line after `line` belongs to the same entry. Node's crash report has its carets before the error. */
export function leadsOn(line: string, firstLine: string): boolean {
  return LEADS_ON.test(line) || (CARETS.test(line) && NODE_SOURCE.test(firstLine));
}

export const isRubyRaise = (line: string): boolean => RUBY_RAISE.test(line);

/**
 * Ruby prints a cause after its wrapper with nothing between them, just as it prints two crashes. It is a cause when
 * its trace passes through the method that raised the wrapper, a little above the `raise`.
 */
export function isRubyCause(wrapperRaise: string, causeRaise: string, frame: string): boolean {
  const wrapper = RUBY_RAISE.exec(wrapperRaise)?.groups;
  const cause = RUBY_RAISE.exec(causeRaise)?.groups;
  if (!wrapper || !cause || (wrapper.file === cause.file && wrapper.line === cause.line)) return false;
  return [RUBY_CALLER.exec(frame)?.groups, wrapper.rescue ? cause : undefined].some(
    (place) =>
      place !== undefined &&
      place.file === wrapper.file &&
      place.method === wrapper.method &&
      Number(place.line) <= Number(wrapper.line),
  );
}
