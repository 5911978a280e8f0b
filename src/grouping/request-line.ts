/** What an access log's line says of one request. */
interface RequestLine {
  method?: string;
  /** Without the host and the query. */
  path?: string;
  status: number;
  /** Whether the line gives a whole address, as a client's log of its own calls does. */
  hasHost: boolean;
}

const LINE_CHARS = 1200;
const METHOD = 'GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS';
const TARGET = String.raw`(?<host>https?://[^\s/"]+)?(?<path>/[^\s"'?,;|]*)?(?<=[^\s"=])`;
/** `"GET /cart?id=1`, `"GET" "/cart"`, `method=GET path="/cart"`, and gcloud's `GET 200 https://host/cart` */
const METHOD_AND_TARGET = new RegExp(
  String.raw`\b(?<method>${METHOD})\b"?,? +(?:(?<status>[1-5]\d\d) (?:[\d.]+ ?\w+ )*)?(?:(?:path|url|uri)[=:] ?)?"?(?=/|https?:)${TARGET}[^\s"]*`,
);
const NAMED_STATUS = /\b(?:status(?:[ _]?code)?"?[=:]? ?"?|responded (?:with )?)([1-5]\d\d)\b/i;
/** A number that stands alone, behind nothing but a protocol and marks: ` HTTP/1.1" 500`, ` - - 500`, ` [500]` */
const STATUS_AFTER =
  /^(?:[^\w]|HTTP\/[\d.]+|[\d.]+ ?ms\b|=> generated .{0,50}\(|returned )*([1-5]\d\d)(?![\w.]| ?(?:[mµ]?s|bytes)\b)/;
/** `| 500 |   1.2ms | 10.0.0.1 | GET "/cart"`, `500 GET /cart` */
const STATUS_BEFORE = /(?:^|[\s|[])([1-5]\d\d)(?:\]? +"?$| *\|[^a-z]*(?:[mµn]?s[^a-z]*)?$)/;
/** A framework's last word on a request, which does not name it again: `Completed 500 Internal Server Error in 9ms` */
const COMPLETION = /\b(?:Completed|Sent) ([1-5]\d\d)(?: [A-Za-z_ ]{2,40})?(?: in \d|$)/;

/** The request that a line reports, if it gives a status. */
export function requestIn(text: string): RequestLine | undefined {
  const line = text.slice(0, LINE_CHARS).split('\n', 1)[0] ?? '';
  const found = METHOD_AND_TARGET.exec(line);
  if (!found?.groups) {
    const status = COMPLETION.exec(line)?.[1];
    return status === undefined ? undefined : { status: Number(status), hasHost: false };
  }
  const { method, path = '/', host } = found.groups;
  const after = line.slice(found.index + found[0].length);
  const status =
    found.groups.status ??
    STATUS_AFTER.exec(after)?.[1] ??
    NAMED_STATUS.exec(line)?.[1] ??
    STATUS_BEFORE.exec(line.slice(0, found.index))?.[1];
  return status === undefined ? undefined : { method, path, status: Number(status), hasHost: host !== undefined };
}

/** `Exception on /orders [POST]`, `Internal Server Error: /orders` */
const FAILED_PATH = new RegExp(
  String.raw`(?:Exception on|Server Error:|[Ee]rror handling request) (?<path>/[^\s?]*)(?: \[(?<method>${METHOD})\])?`,
);

/** The request that a line names, with or without a status. A call to another host is none. */
export function endpointIn(line: string): { method?: string; path?: string } | undefined {
  const { method, path, host } = (METHOD_AND_TARGET.exec(line) ?? FAILED_PATH.exec(line))?.groups ?? {};
  return path === undefined || host !== undefined ? undefined : { method, path };
}

/** One wording for a failed request, whichever access log or platform reported it. */
export function requestText({ status, method, path }: Omit<RequestLine, 'hasHost'>): string {
  return [`HTTP ${status}`, method, path].filter(Boolean).join(' ');
}
