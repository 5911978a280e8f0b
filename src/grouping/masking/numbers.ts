import type { Token } from './tokens.ts';
import { UNITS } from './words.ts';

const SHORT_CODE = /^(?:[A-Z]{1,5}-?)?\d[\dA-Z]{0,4}$/;
/** An exit status with its name: `9/KILL`. */
const NAMED_STATUS = /^\d{1,3}\/[A-Z]{3,}$/;
const HTTP_FAILURE = /^(?:4(?:0\d|1[0-8]|2[1-9]|31|51|99)|5(?:0[0-8]|1[01]|2\d))$/;
const BEFORE_STATUS =
  /(?:status|code|状态码|错误码|ステータス|^http.*|^(?:ошибка|код|статус|fehler|erreur|código|upstream|gave|response|returned|responded|replied|answered|said|got|received|error|failed|with|get|post|put|patch|delete))$/;
const BEFORE_CODE =
  /^(?:errno|sqlstate|signal|error|err_?(?:or)?_?code|(?:error|exit|sql|grpc|with) (?:code|status)|.*\.code)$/;
/** `ORA-01555: `, or a number with its SQL state: `1213 (40001): `. */
const LEADING_CODE = /^(?:[A-Z]{2,5}-\d{4,5}|\d{4} \(\w{5,6}\)): /;
const CONNECTION_FAILURE = /refused|timed? ?out|unreachable|\bECONN|\bEHOST|\bdial |(?:not|n't|to) connect\b/i;
const CONNECTING = /conn|dial|tcp|reach|refused|timed? ?out/i;
/** Ports that name a kind of server. The web's ports name none, and high ports are handed out at random. */
const SERVICE_PORT = /^(?!(?:80|443|8080|8443)$)(?:\d{2,4}|11211|26257|27017|61616)$/;

/** Behind a number's first digit: no word before it says that it is a code or a port. */
const UNANNOUNCED = String.raw`(?<!(?:(?:err|state|signal|code|status|port)[a-z]{0,3}\W{0,4}(?:[a-z]{1,5}-?)?|:)\d)`;
/** Six digits or more, but for the tail of an id, whose length counts; or four or five, unless they lead a message as `1213 (40001): ` does. */
const LONG_NUMBER = new RegExp(
  String.raw`\d(?<!\d\d)(?:(?<!_\d)\d{5,}|(?=\d{3})${UNANNOUNCED}\d{3,4}(?!\d|: | \())`,
  'gi',
);
/** Up to three digits that stand alone and are no HTTP failure. */
const SHORT_NUMBER = new RegExp(
  String.raw`\d(?<=[ #=(/]\d)(?!(?<=[45])\d\d\b)${UNANNOUNCED}\d{0,2}(?![\w/]|\.\d)`,
  'gi',
);
/** Eight or more letters and digits that take turns: `9aXk2LmQ`. */
const MIXED_ID = /(?<!\w)(?=[a-z]{0,30}\d{1,30}[a-z]{1,30}\d)[a-z\d]{8,64}(?![a-z\d])/gi;
const IP_ADDRESS = /\d(?<![\w.]\d)\d{0,2}(?:\.\d{1,3}){3}(?![\w.])/g;

/** Zeroes the numbers that are masked whatever they are, so that events which differ in them share one masking. */
export function withoutPlainNumbers(text: string): string {
  if (!/\d/.test(text)) return text;
  const withoutIds = /\d[a-z]/i.test(text) ? text.replace(MIXED_ID, 'a0a0a0a0') : text;
  return withoutIds.replace(IP_ADDRESS, '0.0.0.0').replace(LONG_NUMBER, '000000').replace(SHORT_NUMBER, '0');
}

function isStatus(message: string, tokens: Token[], index: number): boolean {
  const { text = '', gap = '' } = tokens[index] ?? {};
  const next = tokens[index + 1];
  // A mail server follows its status with a finer one.
  if (/^[45]\d\d$/.test(text) && /^[45]\.\d\.\d+$/.test(next?.text ?? '')) return true;
  if (!HTTP_FAILURE.test(text)) return false;
  if (next?.gap === ' ' && (UNITS.has(next.lower) || /^[a-z]{3,}s$/.test(next.text))) return false;
  // In an access log, a 4xx is the client's mistake and no fault of its own.
  if (text.startsWith('4') && / HTTP\/\d[.\d]*" /.test(message)) return false;
  const before = tokens[index - 1];
  const cue = before?.kind === 'value' && index > 1 ? tokens[index - 2] : before;
  if (!cue) return next === undefined || /^[A-Z]/.test(next.text);
  return BEFORE_STATUS.test(cue.lower) || cue.text.includes(' HTTP/') || /[-=]> $/.test(gap);
}

function isErrorCode(message: string, tokens: Token[], index: number): boolean {
  const { gap = '' } = tokens[index] ?? {};
  const [twoBefore, before = ''] = [tokens[index - 2]?.lower, tokens[index - 1]?.lower];
  if (index === 0) return LEADING_CODE.test(message);
  if (UNITS.has(tokens[index + 1]?.lower ?? '')) return false;
  return (
    BEFORE_CODE.test(before) || BEFORE_CODE.test(`${twoBefore} ${before}`) || (before === 'code' && /[:=]/.test(gap))
  );
}

function isPort(message: string, tokens: Token[], index: number): boolean {
  const { text = '', gap = '', end } = tokens[index] ?? {};
  const before = tokens[index - 1]?.lower ?? '';
  const followsHost =
    (gap === ':' || gap === ']:') &&
    /[a-z.:]/.test(before) &&
    !/\dt\d|\.(?:go|java|rb|py|js)$|(?:id|line|ms|size|time|timeout)$/.test(before);
  if (!(followsHost || before === 'port') || !SERVICE_PORT.test(text)) return false;
  return CONNECTION_FAILURE.test(message) && CONNECTING.test(message.slice(0, end));
}

/** Whether a token with digits says which failure it was: an HTTP status, an error code or a server's port. */
export function identifiesFailure(message: string, tokens: Token[], index: number): boolean {
  const { text = '' } = tokens[index] ?? {};
  if (!SHORT_CODE.test(text)) return NAMED_STATUS.test(text);
  return isStatus(message, tokens, index) || isErrorCode(message, tokens, index) || isPort(message, tokens, index);
}
