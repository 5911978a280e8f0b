import { BlockList, isIP } from 'node:net';

interface Kind {
  name: string;
  pattern: RegExp;
  /** A quick test that spares most texts a slow pattern. */
  hint?: RegExp;
  /** Tells the real thing from what only looks like it. */
  confirm?: (match: string) => boolean;
}

const CARD_ISSUER = /^(?:4\d{15}|(?:5[1-5]|2[2-7]|6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12})$/;

/** Java's `Foo@1b6d3586.bar`, `logo@2x.png`, `pkg@1.2.3.tgz`, Git's SSH user and service accounts are nobody's address. */
const NO_PERSON =
  /^(?:git|celery|this|super)@|@\d+(?:x|\.\d+\.\d+.*)\.\w+$|\.(?:gserviceaccount\.com|[cm]?[jt]sx?|java|rb|go|php|png|service|internal|local)$/;

/** `2.2.6.4`, `19.3.0.1`. Few public addresses start with such small numbers, or end in zero. */
const LIKELY_VERSION = /^(?:[12]?\d\.){3}|^[1-4]?\d\.(?:\d\d?\.)?0\.|\.0$/;

const NOT_PUBLIC = new BlockList();
for (const range of '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3'.split(
  ' ',
)) {
  const [network = '', bits] = range.split('/');
  NOT_PUBLIC.addSubnet(network, Number(bits));
}

const KINDS: Kind[] = [
  {
    name: 'email',
    hint: /@|%40|u0040/,
    // The `n` of an escaped line break is no part of the address that follows it.
    pattern:
      /(?<=^|[^\p{L}\p{N}_.+\\-]|\\[nrt]?)(?!(?<=\\)[nrt])[\p{L}\p{N}_.+-][\p{L}\p{N}_.+'-]{0,99}(?:@|%40|\\u0040)(?:[\p{L}\p{N}-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z0-9])/gu,
    confirm: (address) => !NO_PERSON.test(address),
  },
  {
    // "Ann Lee" <ann@example.com>, once the address is masked.
    name: 'name',
    hint: /<\[redacted-email/,
    pattern:
      /(?:(?<=")[^"\n[\]]{1,60}(?=\\*")|(?:\p{Lu}[\p{L}'.-]{0,30} ){0,3}\p{Lu}[\p{L}'.-]{0,30}?)(?=\\*["']? <\[redacted-email)/gu,
  },
  {
    name: 'card',
    pattern: standalone(
      /(?:\d{14,16}|\d{4}(?<gap>[ -])(?:\d{4}\k<gap>\d{4}\k<gap>\d{4}|\d{6}\k<gap>\d{4,5}))(?![\w-]|\.\d)/,
    ),
    confirm: (number) => isCardNumber(number.replace(/\D/g, '')),
  },
  {
    name: 'iban',
    pattern: standalone(/[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?\d{1,3})?\b/),
    confirm: (iban) => isIban(iban.replaceAll(' ', '')),
  },
  {
    // The United States' social security number, the United Kingdom's insurance number and Brazil's CPF.
    name: 'id',
    pattern: standalone(
      /(?:\d{3}-\d\d-\d{4}|[A-CEGHJ-PR-TW-Z]{2}(?<gap> ?)\d\d\k<gap>\d\d\k<gap>\d\d\k<gap>[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d)(?![\w-])/,
    ),
  },
  {
    name: 'phone',
    pattern: standalone(
      /(?:\+[1-9](?:[ ().-]{0,2}\d){9,14}|\([2-9]\d\d\) ?\d{3}-\d{4}|[2-9]\d\d(?:-\d{3}-|\.\d{3}\.)\d{4}|0[1-9]\d{3} \d{6}|0[1-9](?: \d\d){4}(?! \d\d))(?![\w-])/,
    ),
  },
  {
    name: 'address',
    hint: /Street|Road|Avenue|Lane|Boulevard|Drive/,
    pattern: /\b\d{1,5}[a-z]? (?:[A-Z][a-z]{1,20} ){1,3}(?:Street|Road|Avenue|Lane|Boulevard|(?<!Google )Drive)\b/g,
  },
  {
    // These are versions: `version 1.2.3.4`, `Chrome/1.2.3.4`, `a.jar:1.2.3.4` and `rack (1.2.3.4) lib/rack.rb`.
    // An address with a well-known port is a server's.
    name: 'ip',
    pattern: standalone(
      /\d{1,3}(?:\.\d{1,3}){3}(?<!(?:(?:[Vv]ersion|\bv)[ =:"]{1,3}|[A-Z]\w{0,30}\/|\w@|\.jar:)[\d.]{7,15})(?![\w-]|\.\w|\) \w+\/|:(?:25|53|80|443|587|1433|3306|5432|5672|6379|8080|9092|27017)\b)/,
    ),
    confirm: (address) => isIP(address) === 4 && !LIKELY_VERSION.test(address) && !NOT_PUBLIC.check(address),
  },
  {
    name: 'ip',
    pattern: standalone(/[23][0-9a-fA-F]{3}(?<![0-9a-fA-F]:....)(?::[0-9a-fA-F]{0,4}){2,7}(?!\w)/),
    confirm: (address) => isIP(address) === 6,
  },
];

/** Replaces what identifies a person with a mask that says what stood there. */
export function maskPersonalData(text: string): string {
  return KINDS.filter(({ hint }) => hint?.test(text) ?? true).reduce(
    (masked, { name, pattern, confirm }) =>
      masked.replace(pattern, (match) => (confirm?.(match) === false ? match : `[redacted-${name}]`)),
    text,
  );
}

/**
 * Not the end of a longer word or number, though an escaped line break may stand before it.
 * Looking behind only after a match is several times faster than doing so at every character.
 */
function standalone({ source }: RegExp): RegExp {
  return new RegExp(`(?<match>${source})(?<=(?:^|[^\\w.+-]|\\\\[nrt])\\k<match>)`, 'g');
}

function isCardNumber(digits: string): boolean {
  const luhn = [...digits].reverse().reduce((sum, digit, place) => {
    const value = Number(digit) * (1 + (place % 2));
    return sum + (value > 9 ? value - 9 : value);
  }, 0);
  return CARD_ISSUER.test(digits) && luhn % 10 === 0;
}

function isIban(iban: string): boolean {
  const digits = [...iban.slice(4), ...iban.slice(0, 4)].map((character) => Number.parseInt(character, 36));
  return iban.length >= 15 && BigInt(digits.join('')) % 97n === 1n;
}
