// The part of the Logging query language that logmend uses. Anything else is refused, as is what the API would refuse.
import { RE2JS } from 're2js';
import { ApiError } from './rest.ts';

const MAX_CHARS = 20_000;
const SEVERITIES = ['DEFAULT', 'DEBUG', 'INFO', 'NOTICE', 'WARNING', 'ERROR', 'CRITICAL', 'ALERT', 'EMERGENCY'];
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const FIELD = new RegExp(String.raw`[\w]+(?:\.(?:\w+|${STRING}))*`, 'y');
const VALUE = new RegExp(String.raw`${STRING}|\d+`, 'y');

/** The times at which an entry would match, in order: `[from, to)`. */
export type Spans = [number, number][];
type Test = (entry: object) => Spans;

const ALWAYS: Spans = [[-Infinity, Infinity]];
const NEVER: Spans = [];

function both(a: Spans, b: Spans): Spans {
  if (a === ALWAYS || b === ALWAYS) return a === ALWAYS ? b : a;
  const pairs = a.flatMap(([from, to]) => b.map(([start, end]) => [Math.max(from, start), Math.min(to, end)]));
  return (pairs as Spans).filter(([from, to]) => from < to);
}

function merged(spans: Spans): Spans {
  const result: Spans = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

const regexes = new Map<string, RegExp>();

/** RE2 has to accept it. The built-in engine then runs it, which is far quicker. */
export function compileRe2(pattern: string) {
  if (!regexes.has(pattern)) {
    RE2JS.compile(pattern);
    regexes.set(pattern, new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'iu' : 'u'));
  }
  return regexes.get(pattern) as RegExp;
}

function comparison(field: string, operator: string, values: (string | number)[]): Test {
  const [wanted = ''] = values;
  if (field === 'timestamp') {
    const time = Date.parse(String(wanted));
    const spans: Spans = operator === '<' ? [[-Infinity, time]] : [[time, Infinity]];
    return () => spans;
  }
  const path = (field.match(new RegExp(`${STRING}|\\w+`, 'g')) ?? []).map((name) => name.replaceAll('"', ''));
  const regex = operator === '=~' ? compileRe2(String(wanted)) : undefined;
  const rank = (value: unknown) => (field === 'severity' ? SEVERITIES.indexOf(String(value)) : Number(value));
  const holds = {
    ':*': () => true,
    '=': (value: unknown) => values.includes(value as string),
    '=~': (value: unknown) => typeof value === 'string' && regex?.test(value),
    ':': (value: unknown) => String(value).toLowerCase().includes(String(wanted).toLowerCase()),
    '>=': (value: unknown) => rank(value) >= rank(wanted),
    '<': (value: unknown) => rank(value) < rank(wanted),
  }[operator];
  return (entry) => {
    const value = path.reduce<unknown>((outer, name) => (outer as Record<string, unknown> | undefined)?.[name], entry);
    return value !== undefined && holds?.(value) ? ALWAYS : NEVER;
  };
}

/** `fraction` is that of `sample(insertId, …)`, which must hold for the whole filter. */
export function parseFilter(filter: string): { test: Test; fraction: number } {
  if (filter.length > MAX_CHARS) throw new ApiError(400, 'Filter cannot be longer than 20000 characters.');
  let position = 0;
  let fraction = 1;

  function take(token: string | RegExp) {
    if (typeof token !== 'string') token.lastIndex = position;
    const found = typeof token === 'string' ? filter.startsWith(token, position) && token : token.exec(filter)?.[0];
    position += found ? found.length : 0;
    return found || undefined;
  }

  function need(token: string | RegExp) {
    const found = take(token);
    if (!found) throw new ApiError(400, `Unparseable filter: ${filter.slice(position, position + 80)}`);
    return found;
  }

  function listOf<T>(item: () => T, separator: string) {
    const items = [item()];
    while (take(separator)) items.push(item());
    return items;
  }

  function inBrackets<T>(inner: () => T) {
    const result = inner();
    need(')');
    return result;
  }

  function term(): Test {
    if (take('NOT ')) {
      const test = term();
      return (entry) => (test(entry).length === 0 ? ALWAYS : NEVER);
    }
    if (take('(')) return inBrackets(conjunction);
    if (take('sample(insertId, ')) {
      fraction = inBrackets(() => Number(need(/0\.\d+/y)));
      return () => ALWAYS;
    }
    const [field, operator] = [need(FIELD), need(/:\*|=~|>=|[<=:]/y)];
    const value = () => JSON.parse(need(VALUE));
    if (operator === ':*') return comparison(field, operator, []);
    if (field === 'severity' && operator === '>=') return comparison(field, operator, [need(/[A-Z]+/y)]);
    return comparison(field, operator, take('(') ? inBrackets(() => listOf(value, ' OR ')) : [value()]);
  }

  /** In this language OR binds more tightly than AND. */
  function disjunction(): Test {
    const tests = listOf(term, ' OR ');
    if (tests.length === 1) return tests[0] as Test;
    return (entry) => {
      const spans: Spans = [];
      for (const test of tests) {
        const own = test(entry);
        if (own === ALWAYS) return ALWAYS;
        spans.push(...own);
      }
      return merged(spans);
    };
  }

  function conjunction(): Test {
    const tests = listOf(disjunction, ' AND ');
    return (entry) => tests.reduce((spans, test) => (spans.length === 0 ? NEVER : both(spans, test(entry))), ALWAYS);
  }

  const test = conjunction();
  if (position < filter.length) need(' AND ');
  return { test, fraction };
}
