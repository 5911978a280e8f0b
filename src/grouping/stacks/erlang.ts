import type { Language } from './language.ts';

/** A frame as a term, `{cart,total,1,[{file,"src/cart.erl"},{line,7}]}`, in which a list of arguments may stand for the arity. */
const TERM_FRAME =
  /\{(\w{1,80}),('[^']{1,80}'|\w{1,80}),(?:\d+|\[.{0,400}?\]),\[\{file,"([^"]{1,300})"\},\{line,(\d+)\}/g;
/** A frame as prose: `in function  cart:total/1 (src/cart.erl, line 7)`. */
const FRAME = /^\s*in (?:function|call from) +(\w+):('[^']+'|\w+)\/\d+ \(([^,]+), line (\d+)\)/;
/** `exception error: no match of right hand side value`, before the value. */
const EXCEPTION = /exception (?:error|exit|throw): ([a-z][\w :/]{0,200})/;
/** The atom that opens a reason: `{badarith,[{` or `{{badmatch,`. */
const REASON = /(?:termination ==\*\*|exit value:|[Rr]eason:|exception \w+:)\{+([a-z]\w*)/;
const OTP_MODULE =
  /^(?:gen(?:_\w+)?|proc_lib|supervisor|erlang|erl_\w+|lists|maps|dict|ets|io|io_lib\w*|string|timer|application\w*|(?:cowboy|ranch)\w*)$/;

/** The reports of OTP: of a `gen_server` that terminates, a crash report, or an error in a process. */
export const erlang: Language = {
  marker: /\{file,"[^"]{1,300}\.erl"\}|\.erl, line \d+\)/,

  // A term is broken into lines wherever it is too wide.
  causes(lines) {
    const compact = lines.join('').replace(/(?<=[,{[:*=]) +/g, '');
    const terms = [...compact.matchAll(TERM_FRAME)].map(
      ([, module, name, path, line]) => `in function ${module}:${name}/0 (${path}, line ${line})`,
    );
    const message = EXCEPTION.exec(lines.join('\n'))?.[1]?.replace(/(?<= value) .*/, '') ?? REASON.exec(compact)?.[1];
    return [{ message: message ?? '', stack: terms.length > 0 ? terms : lines }];
  },

  frameAt(stack, index) {
    const [, module = '', name, path, line] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!name) return undefined;
    return { path, line: Number(line), function: `${module}:${name}`, inApp: !OTP_MODULE.test(module) };
  },

  // The compiler names a fun `'-total/1-fun-0-'`.
  nameOf: ({ function: name = '' }) => name.replace(/'-?(\w+).*/s, '$1'),
};
