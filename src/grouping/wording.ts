import { dumpIn, fieldIn, summaryOf } from './dumps.ts';

/** A driver's code and text as Python prints the pair: `(1054, "Unknown column 'note'")`, `('42S22', "…")`. */
const CODE_AND_TEXT = /\((?:(\d{2,5})|'([\dA-Z]{5})'), b?(?:"(.{1,2000})"|'(.{1,2000})')\)/;
/** PostgreSQL's own fields, as some drivers print them: `{'S': 'ERROR', 'C': '42703', 'M': 'column …'}`. */
const SERVER_FIELDS = /\{'S': '\w+',[^}]{0,40}?'C': '(\w{5})', 'M': (['"])(.{1,2000}?)\2(?:, '[A-Za-z]': .*)?\}/;
/** The chain of drivers that an ODBC error passed through: `[42S22] [Microsoft][ODBC Driver 18][SQL Server]`. */
const DRIVER_CHAIN = /^(?:\[[^\]]{1,80}\] ?){2,6}/;
/** The start of a web page that an upstream sent in place of an answer. */
const PAGE = /<(?:!doctype html|html[ >]|pre class=)/i;
const PAGE_TITLE = /<(?:title|h1)>([^<]{1,200})/i;
/** What libraries and servers append to a message: the statement with its values, the request, the template's path. */
const APPENDIX =
  / \((?:Connection: [^()]{1,200}, )?SQL: | \[SQL: | \(View: | \(attempted merging values |, client: \S+, server: |, referer: | for query (?=[A-Z]{4}|\/\*)/;
/** Cloud Run reports one failed start for the revision, the service and its configuration. */
const PREAMBLE =
  /^Ready condition status changed to False for .{1,200}? with message: (?:Revision \S+ is not ready and cannot serve traffic\. )?/;
/** A validator's complaints on one line: `[{"path": ["age"], "message": "Required"}]`. */
const COMPLAINTS = /\[ ?\{ ?["']?\w+["']?:/;
/** Part of every match of the patterns above, and far quicker to rule out. */
const HINT = /^Ready |, b?["']|<[!hHp]|SQL: |\(View: |\(attempted |, (?:client|referer): |for query |\[ ?\{/;

function withoutPage(message: string): string {
  const start = message.search(PAGE);
  if (start < 0) return message;
  const before = message.slice(0, start).replace(/\{"\w+": ?"$/, '');
  return before + (PAGE_TITLE.exec(message)?.[1]?.trim() ?? '(a web page)');
}

function withFirstComplaint(message: string): string {
  const start = message.search(COMPLAINTS);
  const dump = start < 0 ? undefined : dumpIn(message.slice(start));
  const summary = dump && fieldIn(dump) && summaryOf(dump, true);
  return summary ? message.slice(0, start) + summary : message;
}

/** The message as a sentence: out of a driver's tuple or a validator's list, and without a page or an appendix. */
export function plainMessage(message: string): string {
  if (!HINT.test(message)) return message;
  const [said = ''] = message.replace(PREAMBLE, '').split(APPENDIX, 1);
  return withFirstComplaint(withoutPage(said))
    .replace(SERVER_FIELDS, 'error $1: $3')
    .replace(
      CODE_AND_TEXT,
      (_, number?: string, state?: string, double?: string, single?: string) =>
        `error ${number ?? state}: ${(double ?? single ?? '').replace(/\\(?=["'])/g, '').replace(DRIVER_CHAIN, '')}`,
    );
}

/** The expressions that V8 quotes from the code: `e.map is not a function`, `of 'n' as it is undefined`. */
const QUOTED_CODE =
  /^.{1,200}?(?= is not (?:a function|a constructor|(?:async )?iterable|defined))|'[^']{1,200}'(?= as it is | before initialization)/g;
const SHORT_NAME = /(?<![\w$])[\w$]{1,2}(?![\w$])|^[\w$]{3}(?=\.|$)/g;
/** A minified class before its message: `Xe: ` or `t [HttpError]: `. */
const SHORT_CLASS = /^[\w$]{1,2}(?: \[(\w+)\])?(?=: )/;

/** A message from minified code, without the names that the next build will change. */
export function withoutMinifiedNames(message: string): string {
  return message.replace(SHORT_CLASS, '$1').replace(QUOTED_CODE, (code) => code.replace(SHORT_NAME, '_'));
}
