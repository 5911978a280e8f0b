import { messageFrom } from '../message.ts';
import type { Cause, Language } from './language.ts';

/** `** (KeyError) key :fee not found`, or `** (exit) …` and `** (stop) …` around it. */
const ERROR = /\*\* \(([A-Z][\w.]*|exit|stop|throw)(?: from [^)]{1,40})?\) ?/;
/** `(shop 0.1.0) lib/shop/cart.ex:20: anonymous fn/2 in Shop.Cart.total/1`. The application or the file can be missing. */
const FRAME =
  /^\s*(?:\((\w+)(?: [\w.+-]+)?\) )?(?:(\S+\.\w{2,4}):(\d+): )?(?:anonymous fn(?:\/\d+|\(.*\)) in )?([A-Z:][\w.]*\.(?:"[^"]+"|[^\s/(.]+|\/))(?:\/\d+$|\()/;
/** Each frame names its OTP application, but not whose that is. */
const LIBRARY_APPLICATION =
  /^(?:elixir|stdlib|kernel|erts|logger|crypto|ssl|inets|eex|mix|(?:phoenix|plug|ecto|telemetry|absinthe|oban|broadway|ash|nimble|ex_aws|opentelemetry)(?:_\w+)?|db_connection|postgrex|myxql|cowboy|ranch|bandit|thousand_island|jason|poison|decimal|finch|mint|req|tesla|httpoison|hackney|redix|gen_stage|swoosh|timex|sentry)$/;
/** The term that a message ends in: a map, a list, a string or a process. A struct keeps its name. */
const TERM = /(?<=[:,] )(?:(%[\w.]+)\{|%\{|\[|"|#\w+<|<<).*/s;

export const elixir: Language = {
  marker: /\*\* \((?:[A-Z][\w.]*|exit|stop|throw|EXIT from [^)]{1,40})\) /,

  // An exit announces the exception that caused it, and the frames of the caller's process may follow.
  causes(lines, marked): Cause[] {
    const first = lines.findIndex(
      (line, index) => index > marked && /:\d+: |^\s*\(\w+ /.test(line) && FRAME.test(line),
    );
    const header = lines.slice(marked, first < 0 ? undefined : first);
    const last = Math.max(
      header.findLastIndex((line) => ERROR.test(line)),
      0,
    );
    const [, type, said = ''] = header[last]?.split(ERROR) ?? [];
    const message = messageFrom(said, header, last + 1);
    return [{ type, message: message.replace(TERM, '$1…'), stack: first < 0 ? [] : lines.slice(first) }];
  },

  frameAt(stack, index) {
    const [, application, path, line, name] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!name || !(path || application)) return undefined;
    const isLibrary = name.startsWith(':') || LIBRARY_APPLICATION.test(application ?? '') || path?.startsWith('deps/');
    return { path, line: line ? Number(line) : undefined, function: name, inApp: !isLibrary };
  },

  // The compiler names a closure `"-total/1-fun-0-"`, and an overridden function `"call (overridable 2)"`.
  nameOf: ({ function: name = '' }) => name.replace(/"-?([\w?!]+).*/s, '$1'),
};
