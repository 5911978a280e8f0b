import { BACKSLASHES, type Decoded, decode, ENTITIES, PERCENTS } from './escapes.ts';
import { looksGenerated } from './generated.ts';
import { namesSecret, type Role, roleOf } from './keys.ts';
import { maskOf } from './masks.ts';
import * as syntax from './syntax.ts';
import { type Kind, type Place, treat } from './values.ts';

// One pass over a text finds each value, the key that it stands under, and whether it stands in prose or in data.
// It knows no format, only what they share: brackets, quotes, separators and lines. A string is decoded and read again.

/** Strings in strings. Anything deeper is masked whole. */
const MAX_DEPTH = 10;
/** How far the text beside a value can bear on it. */
const NEARBY = 60;
const CLOSERS: Record<string, string> = { '{': '}', '[': ']', '(': ')', '<': '>' };

/** What a value's surroundings say about it. */
interface Slot {
  key: string;
  place: Place;
}

/** A pair of brackets, or the text as a whole. */
interface Scope extends Slot {
  closer?: string;
  /** Whether unquoted words in it are values, as in Go's `{Ann Lee 42}`. */
  holdsWords?: boolean;
  /** The key of the string that the text came from, such as `Cookie`. */
  within?: string;
}

/** How a key's value is read. */
interface Form extends Slot {
  /** How far it runs if it has no quotes or brackets. */
  extent: RegExp;
}

interface Pair {
  key: string;
  role: Role;
  separator: string;
  before: string;
  /** Whether the value starts with a quote, a bracket or a digit. */
  isLiteral: boolean;
}

interface Reading {
  depth: number;
  kind: Kind;
  mask: (start: number, end: number, mask: string) => void;
}

const PROSE: Scope = { key: '', place: 'prose' };

class Scanner {
  private at = 0;
  private readonly scopes: Scope[] = [];
  /** The last value, bracket or key without a value, whose slot the next item may share. */
  private previous: Scope | undefined;
  private inSql = false;
  /** Whether the lines above are headers, YAML or the like. */
  private inBlock = false;
  private readonly text: string;
  private readonly root: Scope;
  private readonly reading: Reading;

  constructor(text: string, root: Scope, reading: Reading) {
    this.text = text;
    this.root = root;
    this.reading = reading;
  }

  private get scope(): Scope {
    return this.scopes.at(-1) ?? this.root;
  }

  scan(): void {
    this.lineStart();
    while (this.at < this.text.length) {
      if (this.take(syntax.FILLER) || this.lineBreak() || this.escaped(this.at) || this.element()) continue;
      if (this.take(syntax.MARKER) || this.pair() || this.close() || this.item()) continue;
      this.at++;
    }
  }

  private peek(pattern: RegExp, at = this.at): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(this.text);
  }

  private sees(pattern: RegExp, at = this.at): boolean {
    pattern.lastIndex = at;
    return pattern.test(this.text);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern);
    if (match) this.at += match[0].length;
    return match;
  }

  private before(at = this.at): string {
    return at > NEARBY ? this.text.slice(at - NEARBY, at) : `\n${this.text.slice(0, at)}`;
  }

  private lineBreak(): boolean {
    if (!this.take(syntax.LINE_BREAK)) return false;
    if (this.peek(syntax.MARGIN)) this.scopes.length = 0;
    this.inSql &&= this.sees(syntax.SQL_GOES_ON);
    this.inBlock &&= this.sees(syntax.BLOCK_GOES_ON);
    this.lineStart();
    return true;
  }

  /** Frames and quoted code are no data, even inside a dump. */
  private lineStart(): void {
    const start = this.at;
    const line = this.reading.kind === 'log' && this.take(syntax.CODE_LINE);
    if (!line) return;
    this.descend(start, decode(line[0]), PROSE, line.groups?.frame ? 'words' : 'source');
  }

  /** Escapes outside any string, as in `body={\"a\":1}`: what follows is read without them. */
  private escaped(start: number): boolean {
    const opening = this.peek(syntax.ESCAPED_SYNTAX)?.[0];
    if (!opening) return false;
    if (opening.endsWith(';')) this.at = this.text.length;
    else this.take(syntax.REST_OF_LINE);
    const line = decode(this.text.slice(start, this.at), opening.endsWith(';') ? ENTITIES : BACKSLASHES);
    this.descend(start, line, { ...this.scope, holdsWords: false });
    return true;
  }

  private element(): boolean {
    const start = this.at;
    const { opening = '', content = '', key = '' } = this.peek(syntax.ELEMENT_TEXT)?.groups ?? {};
    if (!opening) return false;
    if (this.scope.closer === '>') this.scopes.pop();
    this.at += opening.length + content.length;
    const slot: Slot = { key, place: syntax.HTML_TAG.test(key) ? 'prose' : 'data' };
    this.value(start + opening.length, content, slot, true, ENTITIES);
    return true;
  }

  private pair(): boolean {
    const start = this.at;
    const pair = this.peek(syntax.KEY);
    const form = pair && this.formOf(pair.groups ?? {}, start + pair[0].length);
    if (!pair || !form) return false;
    this.at += pair[0].length;
    this.take(syntax.MARKER_OF_TYPE);
    if (this.escaped(start)) return true;
    this.previous = form;
    if (!this.string(form) && !this.open(form)) this.bare(form, form.extent);
    return true;
  }

  /** Whether a key with its separator starts a pair here, in which place, and how far an unquoted value runs. */
  private formOf(groups: Record<string, string | undefined>, end: number): Form | undefined {
    const { word, flag, part, echo, quoted, bracketed, separator = '' } = groups;
    const key = word ?? part ?? quoted ?? bracketed ?? 'value';
    if (flag) return { key: this.flagKey(flag, end), place: 'fields', extent: syntax.WORD_VALUE };
    if (part) return { key, place: 'data', extent: syntax.PART_VALUE };
    if (echo) return { key, place: 'data', extent: syntax.WORD_VALUE };
    const before = this.before();
    const pair = { key, role: roleOf(key), separator, before, isLiteral: this.sees(syntax.LITERAL, end) };
    if (word && this.isNoKey(pair, end)) return undefined;
    const isForm = syntax.QUERY_BEFORE.test(before) || syntax.FORM_FIELD.test(key);
    if (separator === '=' && (isForm || this.sees(syntax.QUERY_GOES_ON, end))) {
      const extent = pair.role === 'password' ? syntax.WORD_VALUE : syntax.QUERY_VALUE;
      return { key: syntax.FREE_TEXT_PARAMETER.test(key) ? '' : key, place: 'data', extent };
    }
    if (separator !== ' ' && syntax.LINE_OPENING.test(before) && this.startsDataLine(pair, quoted === undefined)) {
      return { key, place: 'data', extent: syntax.LINE_VALUE };
    }
    const isMember = !word && !this.inSql && ((quoted && pair.isLiteral) || separator.includes('='));
    if (separator !== ' ' && (isMember || this.scope.place === 'data')) {
      return { key, place: 'data', extent: syntax.MEMBER_VALUE };
    }
    return word || this.inSql ? this.formInProse(pair, end) : undefined;
  }

  /** `auth` in `http://auth:8080`, and base64 with its padding. */
  private isNoKey({ key, separator, before }: Pair, end: number): boolean {
    if (separator === ':') return /(?:[/\\]|\barn:\S*)$/.test(before);
    return separator === '=' && this.sees(syntax.VALUE_ENDS, end) && looksGenerated(key);
  }

  /** Whether this line is one of a block of headers, YAML or variables, whose value runs to its end. */
  private startsDataLine({ role, separator }: Pair, isUnquoted: boolean): boolean {
    if (this.scope.closer && this.scope.place === 'data') return role === 'text' || this.sees(/\[\w*\] => /y);
    if (!isUnquoted || this.sees(syntax.VARIABLE_IN_RUN)) return false;
    const isAlone = this.at === 0 && !this.sees(syntax.NEXT_LINE_HAS_KEY);
    const isHeader = this.scope.place === 'data' && separator === ': ';
    if (!isHeader && !this.inBlock && (isAlone || !this.sees(syntax.DATA_LINE))) return false;
    this.inBlock ||= role !== 'text';
    return true;
  }

  private formInProse({ key, role, separator, before, isLiteral }: Pair, end: number): Form | undefined {
    const isPersonal = role === 'party' || role === 'personal';
    const wordOrHeader = syntax.LIST_HEADER.test(key) ? syntax.HEADER_VALUE : syntax.WORD_VALUE;
    const form = (place: Place, extent = isPersonal ? syntax.NAME_VALUE : wordOrHeader): Form => ({
      key,
      place,
      extent,
    });
    if (separator === ' ') return role === 'password' || isPersonal ? form('prose') : undefined;
    if (/^param|^bind/i.test(key) && (this.inSql || /(?:\n|=> )$/.test(before))) return form('data', syntax.LINE_VALUE);
    const isAssignment = separator.includes(' =') && (isLiteral || this.inSql);
    if (isAssignment || this.sees(syntax.VARIABLE_IN_RUN) || (role === 'input' && isLiteral)) {
      return form(isAssignment && !isLiteral ? 'fields' : 'data');
    }
    if (separator === '=') return form('fields', before.endsWith(';') ? syntax.MEMBER_VALUE : undefined);
    if (isLiteral && before.endsWith(', ')) return form('fields');
    if (isPersonal || role === 'password' || role === 'secret' || this.sees(syntax.OPENER, end)) return form('prose');
    // `MAILER_KEY: 9aXk2LmQ`, `x-tenant: 9aXk2LmQ`
    return /[_-]/.test(key) && role === 'other' && !this.sees(syntax.SENTENCE, end) ? form('fields') : undefined;
  }

  /** Many programs take a password after `-p`, `-P` or `-a`. */
  private flagKey(flag: string, end: number): string {
    const isPassword = /^-[pPa]$/.test(flag) && !this.peek(syntax.NO_PASSWORD, end);
    return isPassword ? 'password' : flag.replace(/^-\w$/, 'flag');
  }

  /** A value without a key of its own. */
  private item(): boolean {
    const { scope, previous } = this;
    const before = this.before();
    if (this.peek(syntax.OPENING)) {
      const slot = this.slotOfItem(before);
      if (this.string(slot)) return true;
    }
    if (this.open(/\), ?$/.test(before) && this.inSql && previous ? previous : scope, false)) return true;
    if (previous?.place === 'data' && /\n *- $/.test(before)) return this.bare(previous, syntax.LINE_VALUE);
    if (scope.holdsWords) return this.bare(scope, syntax.ITEM_VALUE);
    this.inSql ||= this.sees(syntax.SQL);
    const start = this.at;
    const word = this.take(syntax.WORD)?.[0];
    if (word && syntax.PERCENT.test(word))
      this.descend(
        start,
        decode(word + this.take(syntax.REST_OF_ENCODED)?.[0], PERCENTS),
        /%3D/i.test(word) ? { key: '', place: 'data' } : scope,
      );
    else if (
      word &&
      scope.place === 'data' &&
      ((/^[\d.]+$/.test(word) && !/\w\[$/.test(before)) || looksGenerated(word))
    )
      this.value(start, word, scope, false, PERCENTS);
    return word !== undefined;
  }

  private slotOfItem(before: string): Slot {
    const { scope, previous } = this;
    if (previous && /['"`] \+\s+$/.test(before)) return previous;
    if (this.inSql && scope.place !== 'data')
      return { key: '', place: this.peek(syntax.SQL_LITERAL) ? 'data' : 'prose' };
    const flag = /["'](--?[\w-]+)["'], *$/.exec(before)?.[1];
    if (flag) return { key: this.flagKey(flag, this.at + 1), place: scope.place === 'data' ? 'data' : 'fields' };
    if (scope.place === 'data' || scope.holdsWords) return scope;
    if (scope.closer && /[[(,]\s*$/.test(before)) return { key: scope.key, place: 'fields' };
    const verdict = this.peek(syntax.ECHO_AFTER);
    if (verdict?.groups?.length) return { key: '', place: 'data' };
    return { key: '', place: verdict || syntax.ECHO_BEFORE.test(before) ? 'fields' : 'prose' };
  }

  private open(slot: Slot, isValue = true): boolean {
    const before = this.before();
    const opening = this.peek(syntax.MARKER) ? null : this.take(isValue ? syntax.OPENER_OF_VALUE : syntax.OPENER);
    const bracket = opening?.groups?.bracket ?? (opening ? '<' : undefined);
    if (!bracket) return false;
    // In `password=abc(d`, `abc` is no type.
    if (namesSecret(slot.key) && /^\w/.test(opening?.[0] ?? '') && !this.sees(/[\s[(]*[bu]?["']|\s/y)) {
      this.at = opening?.index ?? this.at;
      return false;
    }
    const role = roleOf(slot.key);
    const isMessage = role === 'text' || /(?:Error|Exception|Warning)\($/.test(this.before());
    const isOwnValue = isValue || slot !== this.scope;
    const isCall = this.sees(syntax.ARGUMENTS) || syntax.PHP_CALL.test(before);
    const isDump = bracket === '{' || bracket === '<' || isCall;
    const isData = isDump || (slot.place === 'data' && !isMessage) || (isValue && slot.place === 'fields');
    const holdsWords =
      (bracket === '{' && this.sees(syntax.BARE_MEMBERS)) ||
      (isData && (isOwnValue || this.scope.holdsWords) && this.sees(syntax.ENDS_ON_ITS_LINE));
    // In code, `token = headers['a']` does not make `a` a token.
    const keepsKey =
      this.reading.kind === 'log' ? isValue || slot.place === 'data' : isValue && opening?.[0] === bracket;
    const key = isMessage && bracket !== '{' ? 'message' : keepsKey ? slot.key : '';
    this.scopes.push({ key, place: isData ? 'data' : 'prose', closer: CLOSERS[bracket], holdsWords });
    return true;
  }

  private close(): boolean {
    const closer = this.text[this.at];
    const depth = this.scopes.slice(-3).findLastIndex((scope) => scope.closer === closer);
    if (depth < 0) return false;
    [this.previous] = this.scopes.splice(Math.max(0, this.scopes.length - 3) + depth);
    this.at++;
    return true;
  }

  private string(slot: Slot): boolean {
    const opening = this.take(syntax.OPENING);
    if (!opening) return false;
    // `'['a', 'b']'` and `"{"a":1}"`: these quotes were put around a dump without escaping it.
    if (this.peek(syntax.UNESCAPED_DUMP)) return this.open(slot, slot.place === 'data');
    const start = this.at;
    const quote = opening[0].at(-1);
    for (let stop = this.peek(syntax.STRING_STOP); ; stop = this.peek(syntax.STRING_STOP, this.at + stop[0].length)) {
      this.at = stop?.index ?? this.text.length;
      if (!stop || stop[0] === quote || stop[0] === '\n') break;
    }
    const content = this.text.slice(start, this.at);
    if (this.text[this.at] === quote) this.at++;
    this.value(
      start,
      content,
      this.inSql && quote === "'" && slot.key ? { key: '', place: 'data' } : slot,
      true,
      BACKSLASHES,
    );
    return true;
  }

  private bare(slot: Slot, extent: RegExp): boolean {
    const start = this.at;
    while ((this.take(extent)?.[0].length ?? 0) >= syntax.MAX_RUN);
    const content = this.text.slice(start, this.at).trimEnd();
    if (!content) return false;
    // A word that stays may be the next key, as in `cannot read token: password: abc`.
    const rereads = slot.place !== 'data' && content.length < NEARBY;
    if (!this.value(start, content, slot, false, PERCENTS, rereads)) this.at = start;
    return true;
  }

  /** Masks a value or reads what it holds. With `leavesProse` it does neither to prose, and says so. */
  private value(
    start: number,
    raw: string,
    slot: Slot,
    quoted: boolean,
    escapes: RegExp,
    leavesProse = false,
  ): boolean {
    const scheme = roleOf(slot.key) === 'secret' ? (syntax.AUTH_SCHEME.exec(raw)?.[0] ?? '') : '';
    const [from, content] = [start + scheme.length, raw.slice(scheme.length)];
    const decoded = decode(content, escapes);
    const after = this.text.slice(this.at, this.at + NEARBY);
    const treatment = treat({ ...slot, text: decoded.text, quoted: quoted || scheme !== '', after }, this.reading.kind);
    if (treatment === 'prose') {
      if (leavesProse) return false;
      const inner = escapes === PERCENTS ? decode(content) : decoded;
      this.descend(from, inner, PROSE);
    } else if (treatment === 'data') {
      const isPlain = escapes === PERCENTS && /[=:]/.test(content);
      this.descend(
        from,
        isPlain ? decode(content) : decoded,
        { key: '', place: 'data', holdsWords: true, within: slot.key },
        'log',
      );
    } else if (treatment !== 'keep') {
      const name = syntax.NAME_BEFORE.exec(this.before(start))?.[1];
      const secret = treatment === 'secret' || [name, this.root.within].some(namesSecret);
      for (const { 0: line, index } of content.matchAll(/\S(?:.*\S)?/g)) {
        const shown = line === content ? decoded.text : line;
        this.reading.mask(from + index, from + index + line.length, maskOf(shown, { quoted, secret }));
      }
    }
    return true;
  }

  private descend(start: number, { text, origin }: Decoded, root: Scope, kind = this.reading.kind): void {
    const depth = this.reading.depth + 1;
    const mask = (from: number, to: number, shown: string): void =>
      this.reading.mask(start + origin(from), start + origin(to), shown);
    if (depth > MAX_DEPTH) mask(0, text.length, maskOf(text, { quoted: true, secret: true }));
    else if (root.holdsWords || syntax.ANY_SYNTAX.test(text)) new Scanner(text, root, { depth, kind, mask }).scan();
  }
}

/** Masks the values that stand under a secret's or a person's key, and in a log those that stand in data. */
export function maskValues(text: string, kind: Kind): string {
  if (!syntax.ANY_SYNTAX.test(text)) return text;
  let masked = '';
  let copied = 0;
  const mask = (start: number, end: number, shown: string): void => {
    masked += text.slice(copied, start) + shown;
    copied = end;
  };
  // A value that was cut off must not take the end of a title with it.
  const end = text.lastIndexOf(' (in ');
  const message = end > 0 && syntax.PLACE_IN_TITLE.test(text.slice(end)) ? text.slice(0, end) : text;
  new Scanner(message, PROSE, { depth: 0, kind, mask }).scan();
  return masked + text.slice(copied);
}
