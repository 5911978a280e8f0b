import { MASK } from './masks.ts';

// The tokens that dumps, forms, headers, statements and command lines share. A sticky pattern is tried at one place.
// All must run in linear time: a repetition either is bounded, or is consumed once it has been read.

const sticky = (patterns: (RegExp | string)[], joint = '|'): RegExp =>
  new RegExp(patterns.map((pattern) => (typeof pattern === 'string' ? pattern : pattern.source)).join(joint), 'y');

export const ANY_SYNTAX = /[:=[({<"'%&\\]|(?:^|\s)-/;
export const FILLER = /[ \t\r,;]+/y;
export const WORD = /[\w$@.%+~\u0080-\uffff-]+/y;
export const REST_OF_LINE = /.*/y;
export const LINE_BREAK = /\n/y;
/** A line that starts with a word ends any dump that was cut off above it. */
export const MARGIN = /[A-Za-z#]/y;
export const LINE_OPENING = /\n[ \t]*(?:[-<>] |:)?$/;

export const CODE_LINE = sticky([
  /(?<frame>[ \t]*at (?!\[Source).+?(?= \{\r?\n|\r?\n|$))/, // at total (/app/cart.js:2:21)
  /[\w./*()[\]-]{1,300}\(0x.*\)(?=\r?\n\t)/, // main.total(0xc000112000, {0x6b2f20, 0x2})
  /[ \t|]*File ".{1,300}", line \d+.*\r?\n[ |]{4}(?! *File ").*/, // Python's frame, and its line of code
  /.*\r?\n[ \t]*[~^]+[ \t\r]*(?=\n|$)/, // a line with carets under it
  /[ \t>→]*\d+ ?[|│] .*/, // > 12 | const a = 1;
]);

/** What Node and Python print in place of a value: `[Function: get]`, `<ref *1>`, `<Pool object at 0x7f>`. */
const PRINTED =
  /\[(?:(?:Async|Generator)?Function|class|Circular|Getter|Setter|Object|Array)\b[^[\]\n]{0,80}\]|<ref \*\d+>|\{closure(?::[^\s']{1,300})?\}|<[\w.]{1,99} (?:object|[\w.<>]{1,99}) at 0x[\da-f]+>/;
export const MARKER = sticky([`${MASK.source}(?! ?=>)`, PRINTED, /<\/?[\w:]{1,99}(?=>)/]);
/** What stands between a key and its value: those, or the type in `string(3) "Ann"`. */
export const MARKER_OF_TYPE = sticky([`(?:(?:${PRINTED.source}) ?|string\\(\\d+\\) |\\(\\*[\\w.]+\\))+`]);

const NAME = /\d{0,20}[A-Za-z_$@\u00c0-\uffff][\w$.%\u00c0-\uffff-]{0,99}(?:\[[\w-]{0,40}\]){0,5}/.source;
const SEPARATOR =
  /(?<separator> {0,40}=(?:>|&(?:amp;){0,9}gt;)\s{0,80}| -> | {1,40}:?= {1,9}|=(?![=>])| {0,40}:(?!:|\/\/) {0,40}| (?=["']))/
    .source;
export const KEY = sticky([
  /Content-Disposition: form-data; name=(?:\\*"|\\x22|&quot;)?(?<part>[\w.[\]-]{1,99}).{0,300}(?:\r?\n.{1,200}){0,3}\r?\n\r?\n/,
  // A database or validator repeats what it was given: Duplicate entry 'a', rejected value [a], VALUES (a)
  /(?<echo>(?:Duplicate entry|row contains|(?:rejected|key) value(?: is)?|params(?= \[)|(?<!(?:[Ii]nvalid|[Uu]n[a-z]{1,12}|enum) )[Vv]alue(?: was)?(?= ['\x22`])|VALUES|(?<=\) ?)values|\] -|Path `[\w.]{1,99}`) ?(?=['"`([])(?<![eE])|(?<=\))=(?=\()|IDENTIFIED (?:WITH \w{1,40} )?BY )/,
  /(?<![^\s"'[])(?<flag>-p(?=[^\s=]{0,40}[\dA-Z!@#$%])|-p(?<=mysql.{0,300})|--?[A-Za-z][\w.-]{0,99}(?=[= ]|, \w))(?:=|,? (?!-))?/,
  `(?:(?<word>(?:(?:[Aa]pi|API|[Ss]ecret|[Aa]ccess|[Ff]irst|[Ll]ast|[Ff]ull|[Cc]ard|[Pp]hone|[Aa]ccount) )?${NAME})` +
    `|[bu]?(?<quote>["'])(?<quoted>(?:(?!\\k<quote>)[^\\\\\\n]){1,99})\\k<quote>|(?:\\[|\\((?=[^()\\n]{1,99}\\)=\\())(?<bracketed>[^[\\]\\n]{1,99}?)[\\])])${SEPARATOR}`,
]);

/** A line of headers, YAML, an environment or local variables. */
export const DATA_LINE = sticky([
  /[A-Z][a-z]+(?:-[A-Za-z\d]+)+: |[Xx]-[\w-]+: |Host: /, // X-Tenant: acme
  /[A-Z][A-Z\d_]*=|[A-Z][A-Z\d]*_\w+: /, // DB_HOST=db
  /[\w.-]+ +=>? +|[\w.-]+=[^=\n]*(?:\n|$)/, // total = 12
  /(?<=[:\n] *\r?\n[ -]*|\n[ -]*[\w.-]{1,99}:(?: .{0,300})?\r?\n[ -]*)[\w.-]+:\s(?<=[ -][\w.-]+:\s|\n[a-z][\w.-]*:\s)/, // below another key
  /(?<=[ -])[\w.-]+: .{0,300}\r?\n[ -]*[\w.-]+:\s|[a-z][\w.-]*: (?:['"].{0,300}['"],|(?<=\n.{1,99}).{0,300}\r?\n[a-z][\w.-]*:\s)/, // above one
]);

export const BLOCK_GOES_ON = /[ \t]*(?:[-<>] |:)?(?:[\w.-]{1,99}(?::\s| ?=)|(?<=- ))/y;

export const OPENING = /(?<![\w)\]}\u00c0-\uffff])(?!","\w{1,99}":)(?:[bur]?['"]|`(?=[^`'\n]{0,99}`|[^`\n]{0,99}"))/y;
export const UNESCAPED_DUMP = /(?<=(["']))[[{]{1,3} ?\1(?![,:\s)\]])/y;
/** An apostrophe inside a word closes nothing. */
export const STRING_STOP = /\\.|''(?=[A-Za-z])|["`\n]|'(?![A-Za-z])/g;
export const LITERAL = /[bur]?["'`]|[[({]|[-+]?\d/y;

export const OPENER =
  /(?<bracket>[[({])|#<(?=(?:struct |data )?[A-Z][\w:]{0,99}(?::0x\w+)? @?\w+[:=])|<(?=[\w:]{1,99} [\w:-]{1,99}=)/y;
/** A bracket, behind any type: `Some("a")`, `[]string{"a"}`, `array(2) {`, `Array\n(`. */
export const OPENER_OF_VALUE = sticky([
  /(?:(?:new |[&*%\\]|\[\]|map\[\w+\])?[\w.:\\$]{1,99}(?:\([\w\\]{1,99}\)(?:#\d+ \(\d+\))?)?(?: Object)?(?:\s{1,80}(?=[[{(]\s)|(?=[[({](?:[bu]?["']|\s|[[({]|\w{1,99}[:=([{]|(?:true|false)\))|\{))|[&%])?(?<bracket>[[({])(?!redacted)/,
  /#<(?=(?:struct |data )?[A-Z][\w:]{0,99}(?::0x\w+)? @?\w+[:=])/,
]);
/** Behind a bracket: `User(name=`, `map[a:`, `login('ann', `. One argument is more often code: `getenv('HOME')`. */
export const ARGUMENTS =
  /(?<=\w[([])(?<!(?:Error|Exception|Warning|Index)\()(?:[A-Za-z_]\w{0,99}(?:=|: | -> )|(?<=map\[)|\[\(|(?:[\w.]{1,40}, ){0,5}[bu]?(["'])[^\n"']{0,200}\1, |(?:[\w.]{1,40}, ){1,5}["'])|(?<=array \()\r?\n|(?<=\[)[[(]b?["']/y;
/** `#0 /app/db.php(8): PDO->connect` */
export const PHP_CALL = /(?:\): |->|::)[\w\\{}]+$/;
export const BARE_MEMBERS = /(?![\s%{]|[A-Z]{3,7} [/[])(?:[^\s{}:=,"']{1,99} [^\n{}]{0,500}[{}]|(?<=&\{))/y;
export const ENDS_ON_ITS_LINE = /(?!(?<=\{)\s)[^\n[\](){}]{0,2000}[[\](){}]/y;

/** `>Ann</name>`, with the key behind the value. */
export const ELEMENT_TEXT =
  /(?<opening>>(?:<!\[CDATA\[)?)(?<content>[^<>]*?)(?:\]\]>)?<\/(?:[\w-]{1,40}:)?(?<key>[\w.-]{1,99})>/y;
export const HTML_TAG = /^(?:title|h\d|p|pre|center|body|div|span|b|i|u|a|em|strong|li|code)$/i;

export const ESCAPED_SYNTAX =
  /\\{1,40}(?:["']|[rn](?![a-z_]{2,30}[\\.])|x2[27]|x5c|u00(?:2[267]|3[cde]))|#?&(?:amp;){0,9}(?:quot|apos|lt|#10|#0?3[49]|#x2[27]);/iy;
export const PERCENT = /%[\dA-F]{2}/i;
export const REST_OF_ENCODED = /[\w.%~!*()+-]*/y;

// How far an unquoted value runs. A password may hold any sign, so a sign ends it only where the text goes on as syntax.
const NEXT_KEY = /[@:]?[A-Za-z_][\w.%[\]-]{0,60}(?:=|:(?!\/\/)| = | [=-]> )/.source;
const BALANCED = /<[a-z ]{1,20}>|\([^()\n]{0,200}\)|\[[^[\]\n]{0,200}\]/.source;
const CLOSER = /[)\]}>]{1,20}(?:[\s,;:.'"\\]|$)/.source;
const ESCAPE = /\\{1,40}(?:[nrt"']|u0026)/.source;
/** More would overflow the stack of the pattern matcher. */
export const MAX_RUN = 9999;
const run = (stop: string, space = ''): string =>
  `(?:${MASK.source}|(?!${CLOSER}|${ESCAPE}|${stop})(?:${BALANCED}|[^\\s"'\`]|(?<=\\w)["'](?=\\w)${space})){1,${MAX_RUN}}`;
const WORD_RUN = run(`[&,;](?:[\\s"'\\\\]|$|amp;|${NEXT_KEY})|/\\w{1,40}: `);

export const WORD_VALUE = sticky([WORD_RUN]);
export const QUERY_VALUE = sticky([run('[&#]|[,;:](?:\\s|$)')]);
export const QUERY_GOES_ON = /[^\s&"'=]{0,500}&(?:amp;)?[\w.%[\]-]{1,99}=/y;
/** `Ann Lee`, `12 High Street, Leeds` */
export const NAME_VALUE = sticky([`${WORD_RUN}(?:,? (?!${NEXT_KEY})(?=[A-Z\\d\\u00c0-\\u00de])${WORD_RUN}){0,12}`]);
/** `Bearer abc`, `a=1; b=2`, `Digest user="ann", nonce="abc"` */
export const HEADER_VALUE = sticky([
  `(?:(?:[Bb]earer|Basic|Token) |[A-Z][\\w-]{1,30} (?=\\S{0,99}[\\d=]))?${WORD_RUN}(?:(?<==)"[^"\\n]{0,999}"|[;,] ?(?=[\\w.-]{1,99}=)${WORD_RUN}){0,200}`,
]);
/** Up to the next key of a dump: `Ann Lee` in `{Name:Ann Lee Age:42}`. */
export const MEMBER_VALUE = sticky([
  run(
    `[,;&] {0,9}(?:${NEXT_KEY}|["'{\\r\\n]|$)| ${NEXT_KEY}| [[{(](?:[\\s"'[{]|$)|\\{\\w+[:=]`,
    `| (?:'[^'\\n]{0,200}'(?!:))?`,
  ),
]);
export const ITEM_VALUE = sticky([run(`[,{[<>]| ${NEXT_KEY}`, '| ')]);
/** The rest of the line, or YAML's block below it. */
export const LINE_VALUE = /(?<=\n( *)\S.{0,99})[|>][-+]?(?:\r?\n\1 .*){1,9999}|.+?(?=\\[rn]| [[{(]\r?$|$)/my;
export const PART_VALUE = /[\s\S]*?(?=\r?\n--|$)/y;

export const AUTH_SCHEME = /^(?:Bearer|Basic|Token|Digest|Negotiate|NTLM|ApiKey|Bot|OAuth) +(?=\S)/i;
/** The name before a value in a list or beside it: `'X-Token', ` and `name: 'DB_PASSWORD', value: `. */
export const NAME_BEFORE = /([\w-]{1,40})["']?[,\s]\s*(?:["']?value["']?[:=] ?)?b?["']?$/;
export const LIST_HEADER = /authorization$|cookies?$/i;
/** `user[name]` and `user%5Bname%5D` name a form's field. */
export const FORM_FIELD = /[A-Za-z](?:\]|%5D)$/;
export const QUERY_BEFORE = /[?&]$|&amp;$/;
/** In a query these hold what a user typed, or a secret. */
export const FREE_TEXT_PARAMETER = /^(?:message|msg|state|reason)$/;
export const VALUE_ENDS = /[\s,;)\]}]|$/y;
export const SENTENCE = /[A-Za-z]{1,40}[ :]/y;
export const NEXT_LINE_HAS_KEY = /.*\r?\n[ \t]*(?:- )?[\w.-]{1,99}(?::\s| ?=)/y;
export const PLACE_IN_TITLE = /^ \(in \S{1,200}\)$/;
/** Behind `-p`: a port, a path or more of a sentence. */
export const NO_PASSWORD =
  /[\d:]{1,11}\b|[.~]{0,2}\/|(?:to|or|and|is|option|flag)\b|(?<=(?:mkdir|tsc|cp|cargo \w+) -p |(?<!redis-cli.{0,300})-a )/y;

export const SQL =
  /select\b.{0,999}?\bfrom\b|insert into|update \S{1,99} set|delete from|(?:create|alter) (?:role|user)|where \S{1,99} ?(?:=|like|in)/iy;
export const SQL_GOES_ON = /[ \t(]|(?:from|where|and|or|set|values|(?:left |inner )?join|order|group|having|limit)\b/iy;
export const SQL_LITERAL = /(?<=(?:[=<>(,|]|\b(?:like|and|between|then|else|by|password|select))\s{0,40})'/iy;

/** A parser repeats its input: `invalid input syntax for type uuid: "a"`, `'a' is not a valid date`. */
export const ECHO_BEFORE =
  /\b(?:input|value|got|received|parsing|parse|convert|literal|string|but was|actual|given)\b[^'"\n]{0,40}$/i;
export const ECHO_AFTER =
  /(["'])[^\n"']{1,200}\1 (?:is (?:not an? |not valid|invalid)|(?<length>is too |does not match '))/y;
export const VARIABLE_IN_RUN = /[A-Z][A-Z\d_]{1,99}=(?:\S{0,999} [A-Z][A-Z\d_]{1,99}=|(?<=[A-Z]=\S{0,999} \w+=))/y;
