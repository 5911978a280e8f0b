import { ENVIRONMENTS, TERM_WITH_DIGITS } from './masking/words.ts';

const URL = String.raw`[a-z][a-z+]{1,15}://[^\s"'\x60<>)\]]{1,300}`;
const NAME = String.raw`[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}`;
const HOST = String.raw`${NAME}(?::\d{2,5})?`;
/** A host that no word of a sentence can be taken for. */
const SURE_HOST = String.raw`${NAME}(?::| port )\d{2,5}\b|(?:[a-z\d-]{1,63}\.){2,8}[a-z]{2,10}\b`;
const METHOD = 'GET|POST|PUT|PATCH|DELETE|HEAD|Get|Post|Put|Patch|Delete|Head';

/** How clients name the other end of a call that failed. Each has the address as its only group. */
const FAILED_CALLS = [
  // getaddrinfo ENOTFOUND api.example.com
  `(?:getaddrinfo|connect|querySrv) E[A-Z_]{4,14} (${HOST})`,
  // HTTPSConnectionPool(host='api.example.com', port=443)
  String.raw`ConnectionPool\(host='(${NAME}', port=\d+)`,
  // dial tcp: lookup db.internal on 10.0.0.2:53
  `dial tcp[46]?(?:: lookup)? (${HOST})`,
  // Could not resolve host: api.example.com; could not translate host name "db"
  `(?:resolve host:? |translate host name |Failed to resolve (?='))["']?(${HOST})`,
  // Failed to open TCP connection to api.example.com:443
  `[Cc]onnect(?:ion|ing)? to (?:host |server at |\\w{1,12} server on )?["']?(${URL}|${SURE_HOST})`,
  // 503 Server Error for url: https://…; request to https://… failed; upstream: "http://…"
  `(?:for url:? |request to |upstream: )["'(]?(${URL})`,
  // Get "https://…"; on POST request for "https://…"; during [GET] to [https://…]
  String.raw`\b(?:${METHOD})(?: "| request for "|\] to \[)(${URL})`,
  // 503 from GET https://…; `GET https://…` resulted in
  String.raw`(?:from |\x60)(?:${METHOD}) (${URL})`,
  // POST https://… failed
  `(?:${METHOD}) (${URL})(?= (?:failed|returned|responded|answered|timed out))`,
  // Connection refused (api.example.com:443); attempted address: api.example.com:443
  String.raw`(?:(?:refused|known\.?|unavailable) \(|attempted address(?:es)?: )(${NAME}:\d{2,5})`,
];
const FAILED_CALL = new RegExp(FAILED_CALLS.join('|'));
/** Part of every match, and far quicker to rule out. */
const HINT = /:\/\/|onnect| E[A-Z]|dial |host|resolve '|:\d{2,5}[),]/;
const ADDRESS = /^(?:[a-z+]+:\/\/(?:[^/]*@)?)?(\[[\da-f:]+\]|[\w.-]+)(?:(?::| port |', port=)(\d+))?(\/[^?#]*)?/i;

/** The other end of a failed call. */
export interface Upstream {
  host: string;
  port?: string;
  path?: string;
}

/** From a host, a host with its port, or a URL. */
export function upstreamAt(address: string): Upstream | undefined {
  const [, host, port, path] = ADDRESS.exec(address) ?? [];
  return host ? { host: host.toLowerCase(), port, path } : undefined;
}

/** The address that an error's message says a call went to. */
export function addressCalled(type: string | undefined, message: string): string | undefined {
  if (type?.endsWith('.UnknownHostException') && /^[\w.-]+(?::|$)/.test(message)) return message;
  return HINT.test(message) ? FAILED_CALL.exec(message)?.slice(1).find(Boolean) : undefined;
}

/** An address says nothing of who answers there, and changes with each pod. */
const NAMELESS_HOST = /^(?:[\d.]+|\[.*|localhost|ip-[\d-]+\..*)$/;
/** Ports from here on are handed out at random. */
const FIRST_EPHEMERAL_PORT = 32_768;
const WEB_PORTS = new Set(['80', '443', '8080', '8443']);

export const hasName = ({ host }: Upstream): boolean => !NAMELESS_HOST.test(host);

/** The host without its environment, replica and generated parts, or else a port that tells servers apart. */
export function upstreamName(upstream: Upstream): string {
  const { host, port = '80' } = upstream;
  if (!hasName(upstream)) return Number(port) < FIRST_EPHEMERAL_PORT && !WEB_PORTS.has(port) ? `:${port}` : '';
  const stable = (part: string): string[] => {
    const word = TERM_WITH_DIGITS.test(part) ? part : part.replace(/(?<=^[a-z]{2,20})\d{1,2}$/, '');
    const isVariable = ENVIRONMENTS.has(word) || word === 'sandbox' || (word === part && isGenerated(part));
    return isVariable ? [] : [word];
  };
  return host
    .split('.')
    .map((label) => label.split(/[-_]/).flatMap(stable).join('-'))
    .filter(Boolean)
    .join('.');
}

const isGenerated = (part: string): boolean => /\d/.test(part) && !TERM_WITH_DIGITS.test(part);
