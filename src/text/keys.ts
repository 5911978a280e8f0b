import { LRUCache } from 'lru-cache';

// What the name in front of a value says about it. Only the lists of what may stay must be right: a value in data whose
// name is on no list is masked. The lists of what must go serve prose, and withhold a secret's length.

/**
 * `text` holds a message, `label` a word or number of the program's own, and `input` what a caller sent.
 * `party` may name a person or a machine: `user`, `name`, `address`.
 */
export type Role =
  'password' | 'secret' | 'personal' | 'party' | 'input' | 'text' | 'place' | 'label' | 'trace' | 'id' | 'other';

const either = (words: string): string => `(?:${words.trim().replace(/\s+/g, '|')})`;
const endsIn = (words: string): RegExp => new RegExp(`(?:^|_)${either(words)}(?:e?s)?\\d?$`);
const holds = (words: string): RegExp => new RegExp(`(?:^|_)${either(words)}s?\\d?(?:_|$)`);

/** Found anywhere in a name, such as `db_password_prod`. */
const SENSITIVE: [Role, RegExp][] = [
  ['password', /pass_?(?:word|wd|phrase|code)|pwd/],
  ['password', holds('(?:db|smtp|ssh|store|key)_?pass pass(?:in|out) pw pin otp totp cv[vc] security_(?:code|answer)')],
  [
    'secret',
    holds(`
      [a-z]*(?:secret|token|cookie|credential|sess(?:ion)?_?id) auth authorization bearer jwt session sid sig signature
      hmac pass creds salt mnemonic
      (?:api|app|access|account|client|encryption|license|master|private|signing|subscription)_?key
    `),
  ],
  [
    'personal',
    holds(`
      (?:first|last|full|given|family|middle|maiden|display|legal|sur|customer|holder|patient)_?name cardholder
      (?:tele)?phone mobile msisdn dob birth(?:day|date)? ssn nino passport iban street post(?:al)?_?code zip_?code
      (?:card|account|routing|tax|national|licen[cs]e|insurance)_?(?:number|no) (?:tax|national)_id
      (?:home|billing|shipping|postal|delivery|mailing)_(?:address|state|region) address_line latitude longitude salary
      diagnosis
    `),
  ],
];

/** A name that only speaks of a secret: `token_type`, `password_file`, `max_tokens`. */
const ABOUT_A_SECRET = endsIn(`
  type mode domain source status method scheme provider algorithm version count length size limit ttl timeout expiry
  expires_(?:in|at) url uri endpoint path file error exception message reason (?:secret|key|cookie|token)_name
  public_key_token (?:max|min|input|output|total|prompt|completion)_tokens tokens_used
`);

const ROLES: [Role, RegExp][] = [
  [
    'text',
    endsIn(`
      message msg [a-z]*error err [a-z]*exception exc exc_info reason cause detail hint stack (?:stack|back)_?trace
      traceback warn(?:ing)? fail(?:ure)? fatal panic stderr fault_?string status_text user_agent
      (?:error|err)_(?:description|desc|text|summary) cmd command ^m ^desc ^info ^debug ^crit ^(?:text_payload|log)
    `),
  ],
  ['place', endsIn('url uri href endpoint path pathname file filename dir cwd route refer+er origin location')],
  [
    'trace',
    endsIn(`
      (?:request|req|trace|span|correlation|transaction|job|task|run|event|message|execution|insert)_?id
      trace(?:parent)? cf_ray amz_id_2 commit sha revision digest checksum etag fingerprint public_key_token
      idempotency_key
    `),
  ],
  [
    'label',
    endsIn(`
      (?<!blood_)type kind status state level severity errno syscall signal method verb scheme protocol version encoding
      ^code (?:status|error|err|exit|return|response|result|reason|sql|http|decline|fault|currency)_?code sqlstate host
      hostname domain port server upstream service component module logger category namespace pod container dyno
      instance runtime project metric memory cpu region zone env environment stage phase step action operation op event
      job task queue topic channel bucket image database db schema table column constraint index collection model entity
      resource target class controller handler function func routine caller view template thread driver dialect provider
      backend adapter field property attribute ^param$ loc keyword rule validation expected required allowed missing
      format pattern scope role permission algorithm alg currency locale mode accept connection cache_control charset
      unit plan count length size limit max min maximum minimum offset page position ^line lineno col pid attempt retry
      retries total used quantity bytes timeout duration elapsed latency ms seconds ttl delay retry_after time datetime
      timestamp ts ^date ^at expiry expires_(?:in|at) [a-z]+ed_at
      (?:max|min|input|output|total|prompt|completion)_tokens
      (?:host|file|revision|log|table|column|field|class|type|method|function|service|queue|bucket|db|database)_name
      (?:model|index|constraint|error|code|job|task|event|operation|secret|key|cookie|token|param|property)_name
      (?:app|module|container|pod|resource)_name
    `),
  ],
  ['party', endsIn('name user username customer patient recipient owner author contact address addr city')],
  ['id', endsIn('id uuid guid sku ref')],
  ['input', endsIn('value input parameter params arg argv bind binding body payload headers \\d')],
];

const roles = new LRUCache<string, Role>({ max: 1000 });

/** `user%5BfirstName%5D` becomes `user_first_name`. */
function snakeCase(key: string): string {
  return key
    .replace(/%[\dA-F]{2}/gi, '_')
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3_$2$4')
    .toLowerCase()
    .replace(/[^a-z\d\u0080-\uffff]+/g, '_')
    .replace(/^_|_$/g, '');
}

export function roleOf(key: string): Role {
  let role = roles.get(key);
  if (role === undefined) {
    const name = snakeCase(key);
    const known = ABOUT_A_SECRET.test(name) ? ROLES : [...SENSITIVE, ...ROLES];
    role = known.find(([, pattern]) => pattern.test(name))?.[0] ?? 'other';
    roles.set(key, role);
  }
  return role;
}

export function namesSecret(key = ''): boolean {
  return roleOf(key) === 'password' || roleOf(key) === 'secret';
}
