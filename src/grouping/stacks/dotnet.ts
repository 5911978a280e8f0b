import { causeOf } from './header.ts';
import { type Language, SETS_UP } from './language.ts';

/** The runtime translates `at`, `in` and `line`: `bei Lager.Regal.Buchen() in C:\src\Lager.cs:Zeile 14`. */
const AT = String.raw`(?:at|[^\s\d.:(]{1,10}:?(?= [A-Z]\w*\.[^\s(.]+\.))`;
const FRAME = new RegExp(
  String.raw`^\s*${AT} ([^\s(]+) ?\([^)]*\)(?: \[0x\w+\])?(?: [^\s/\\]{1,10} (?!<)(.+):(?:[^\s\d:]{1,10} )?(\d+))?`,
);
/** Dependencies ship without symbols, but so do some applications: a path proves nothing. */
const LIBRARY =
  /^(?:System|Microsoft|Mono|Interop|Newtonsoft|Npgsql|MySql\w*|MongoDB|StackExchange|Dapper|Polly|Serilog|NLog|Grpc|Google|Amazon|Azure|AutoMapper|MediatR|MassTransit|Hangfire|FluentValidation|Castle)\.|^lambda_method/;

const INNER = '---> ';

export const dotnet: Language = {
  marker: new RegExp(
    String.raw`^\s*${AT} [^\s(.]+\.[^\s(]+ ?\([^)/:]*\)(?: in | \[0x|$| \S{1,10} .{1,500}\.(?:cs|vb|fs):)`,
  ),

  // Inner exceptions are announced outermost first, and their frames then follow innermost first.
  causes(lines, marked) {
    const above = lines.slice(0, marked);
    const inner = above.findLastIndex((line) => line.includes(INNER));
    const header = above.slice(Math.max(inner, 0));
    const [first = ''] = header;
    header[0] =
      inner < 0 ? first.replace(/^Unhandled exception\. /, '') : first.slice(first.lastIndexOf(INNER) + INNER.length);
    const cause = causeOf(header, lines.slice(marked));
    // Some loggers glue the class to their own sentence: `… executing the request.System.IOException: `.
    return [{ ...cause, type: cause.type?.replace(/^[a-z]+(?:\.(?=[A-Z]\w*\.)|(?=System\.))/, '') }];
  },

  frameAt(stack, index) {
    const [, name, path, line] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!name) return undefined;
    return { path, line: line ? Number(line) : undefined, function: name, inApp: !LIBRARY.test(name) };
  },

  // The compiler wraps async methods, lambdas and local functions: `Cart.<>c.<Total>b__0_1`, `Cart+<Total>d__3.MoveNext`.
  nameOf: ({ function: name = '' }) =>
    name
      .replace(/[.+]<>c(?:__DisplayClass\w+)?|`\d+|\[[\w,]*\]/g, '')
      .replace(/[.+]<+([\w.]+)>[$>]*(?:g__(\w+))?.*/s, (_, outer: string, local?: string) => `.${local ?? outer}`),

  isNameless: ({ function: name = '' }) => SETS_UP.test(/<(\w+)>[$>]*b__/.exec(name)?.[1] ?? ''),
};
