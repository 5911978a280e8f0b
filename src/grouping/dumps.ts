/** `"code": 400`, `status = 'gone'` or `'loc': ['body', 'age']`, however the language quotes and spaces it. */
const FIELD =
  /(?<![\w$-])(\w{1,40})["']? ?(?::|=>|= ) ?("(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'|`[^`\n]{0,2000}`|[[(][^[\](){}:]{0,300}[\])]|[\w.-]{1,80})/g;
const MOST_DUMP_CHARS = 60_000;

/** The names of each part, in lower case, the most telling first. */
const MESSAGE_KEYS = ['message', 'msg', 'errormessage', 'error_description', 'error'];
/** Any record can have these, so they count only in one with a status or a code. */
const DETAIL_KEYS = ['detail', 'details', 'description', 'title'];
const FIELD_KEYS = ['instancepath', 'datapath', 'propertypath', 'path', 'loc', 'field', 'property', 'param'];
const STATUS_KEYS = ['statuscode', 'status', 'status_code', 'httpstatuscode', 'httpstatus'];
const CODE_KEYS = ['code', 'errorcode', 'error_code', 'keyword', 'reason'];
const URL_KEYS = ['_currenturl', 'responseurl', 'requesturl', 'url', 'baseurl', 'href'];

/** Node's own codes each go with one wording: `ENOENT`, `ERR_INVALID_URL`, `MODULE_NOT_FOUND`. */
const RUNTIME_CODE = /^(?:E[A-Z]{2,12}|EAI_\w+|(?:UND_)?ERR_\w+|MODULE_NOT_FOUND)$/;
/** `card_declined`, `auth/user-not-found`, `P2002` or `23505`, but no voucher and no one-time password. */
const CODE = /^(?:[A-Za-z][A-Za-z_./-]{1,60}|[A-Z]{0,5}-?\d[\dA-Z]{0,4})$/;
const FAILED_STATUS = /^[45]\d\d$|^StatusCode\.|^[A-Z]+_[A-Z_]+$/;
const NO_VALUE = /^(?:|null|undefined|None|nil|0|\[\w*\])$/;
/** `Http Exception` or `The bank refused the call`, which one helper throws for any answer. */
const GENERIC_MESSAGE =
  /^\S*(?: \S+){0,3}$|error|exception|fail|request|call|respon|answer|upstream|refus|reject|declin|\bapi\b|http|unexpected|wrong|could not|unable/i;
/** A longer message says by itself what a code would. */
const MOST_VAGUE_WORDS = 8;

/** The first value of each key in a printed object, at any depth. It reads JSON, and the dumps of Node, Python and Ruby. */
type Dump = ReadonlyMap<string, string>;

export function dumpIn(text: string): Dump {
  const dump = new Map<string, string>();
  for (const [, name = '', value = ''] of text.slice(0, MOST_DUMP_CHARS).matchAll(FIELD)) {
    const key = name.toLowerCase();
    if (!dump.has(key)) dump.set(key, /^["'`]/.test(value) ? value.slice(1, -1).replace(/\\(?=["'])/g, '') : value);
  }
  return dump;
}

function firstOf(dump: Dump, keys: string[]): string | undefined {
  return keys.map((key) => dump.get(key) ?? '').find((value) => !NO_VALUE.test(value));
}

function codeIn(dump: Dump, keys: string[]): string | undefined {
  const code = firstOf(dump, keys);
  return code && CODE.test(code) ? code : undefined;
}

/** The field that the first of a validator's complaints is about, without the positions in lists. */
export function fieldIn(dump: Dump): string | undefined {
  return firstOf(dump, FIELD_KEYS)
    ?.match(/(?<!\w)[\p{L}_]\w*/gu)
    ?.join('.');
}

/** What a printed error object says, on one line. In a list of them, that is what the first one says. */
export function summaryOf(dump: Dump, isList: boolean): string | undefined {
  const field = isList ? fieldIn(dump) : undefined;
  const [status, code] = [codeIn(dump, STATUS_KEYS), codeIn(dump, CODE_KEYS)];
  const hasFailed = code !== undefined || FAILED_STATUS.test(status ?? '');
  const said = firstOf(dump, MESSAGE_KEYS) ?? (hasFailed ? firstOf(dump, DETAIL_KEYS) : undefined);
  const message = said?.split('\\n', 1)[0];
  if (!message && !hasFailed) return undefined;
  return [field && `field "${field}":`, message, status && `status=${status}`, code && `code=${code}`]
    .filter(Boolean)
    .join(' ');
}

/**
 * The status and the code among an error's properties, where they add to its message: `status=503 code=busy`. Elsewhere
 * they would only split a bug between the loggers that print properties and those that do not.
 */
export function codesBeside(message: string, dump: Dump): string {
  if (!GENERIC_MESSAGE.test(message)) return '';
  const [status = '', code = ''] = [codeIn(dump, STATUS_KEYS), codeIn(dump, CODE_KEYS)];
  const isVague = message.split(' ').length <= MOST_VAGUE_WORDS;
  return [
    /^[45]\d\d$/.test(status) && !message.includes(status) && `status=${status}`,
    isVague && !RUNTIME_CODE.test(code) && !message.includes(code) && `code=${code}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Where the request that an HTTP client's error holds went to. */
export function addressIn(dump: Dump): string | undefined {
  const url = URL_KEYS.map((key) => dump.get(key) ?? '').find((value) => /^https?:\/\//.test(value));
  const path = dump.get('url') ?? '';
  if (url) return url === dump.get('baseurl') && path.startsWith('/') ? url + path : url;
  return dump.has('syscall') || dump.has('method') ? firstOf(dump, ['hostname']) : undefined;
}
