import fc from 'fast-check';
import { RE2JS } from 're2js';
import { describe, expect, it } from 'vitest';
import { clipEvent } from '../../src/grouping/clip.ts';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { SERVER_MASKS } from '../../src/grouping/server-masks.ts';
import { framesOf } from '../../src/grouping/trace.ts';
import { redact } from '../../src/text/redact.ts';
import { ALL_TEXTS, fingerprint, nodeTrace, pythonTrace } from './support.ts';

const fragments = fc.constantFrom(
  ...[' ', ' ', ' ', '\n', ': ', '"', "'", '=', '(', ')', '[', ']', '{', '/', '-', '_', '.', '\\n', '«', '支付', '😀'],
  ...['Error', 'ERROR', 'status', '503', 'user', 'for', 'is', 'key', 'column', 'not', 'fern', 'msg=', 'panic'],
);

describe('the fingerprint', () => {
  it.each<[string, (text: string) => string]>([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['trailing white space', (text) => `${text.replaceAll('\n', ' \t\n')}  \n\n`],
    [
      'line numbers',
      (text) =>
        text.replace(
          /(\.(?:js|go|rb|rs|php|java|kt)[:(]|line |Line: )(\d+)/g,
          (_, place, line) => place + (Number(line) + 17),
        ),
    ],
    ['the deploy directory', (text) => text.replace(/\/opt\/clinic\/|(?<![\w.])\/app\//g, '/home/deploy/live/')],
    ['redaction', redact],
    ['a JSON envelope', (text) => JSON.stringify({ level: 'error', message: text })],
  ])('does not depend on %s', (_, change) => {
    expect(ALL_TEXTS.filter((text) => fingerprint(change(text)) !== fingerprint(text))).toEqual([]);
  });

  it('depends on the service', () => {
    expect(identityOf('shop', 'Cart is empty').fingerprint).not.toBe(identityOf('till', 'Cart is empty').fingerprint);
  });

  it('is ten hex digits with a one-line title for any text, also a damaged trace', () => {
    const damaged = fc
      .tuple(fc.constantFrom(...ALL_TEXTS), fc.nat(900), fc.nat(200), fc.string({ unit: fragments }))
      .map(([text, at, cut, noise]) => text.slice(0, at) + noise + text.slice(at + cut));
    const check = (text: string) => {
      expect(identityOf('shop', text)).toMatchObject({
        fingerprint: expect.stringMatching(/^[\da-f]{10}$/),
        title: expect.stringMatching(/^[^\n]+$/),
      });
      expect(framesOf(text).filter(({ line }) => Number.isNaN(line))).toEqual([]);
    };
    fc.assert(fc.property(fc.oneof(damaged, fc.string({ unit: 'binary' })), check), { numRuns: 2000 });
  });

  it('is found behind a long line of any repeated text', () => {
    // At this size a quadratic pattern would outlast the test.
    const trace = nodeTrace('TypeError: late', 'total (/app/cart.js:1:1)');
    const check = (unit: string) =>
      fingerprint(`x ${unit.repeat(300_000 / unit.length)}\n${trace}`) === fingerprint(trace);
    fc.assert(fc.property(fc.string({ unit: fragments, minLength: 1, maxLength: 3 }), check), { numRuns: 40 });
  });
});

describe('SERVER_MASKS', () => {
  const masks = SERVER_MASKS.map(({ pattern, replacement }) => ({ pattern: RE2JS.compile(pattern), replacement }));
  const masked = (text: string) =>
    masks.reduce((sofar, { pattern, replacement }) => pattern.matcher(sofar).replaceAll(replacement), text);
  const values = [
    fc.uuid(),
    fc.stringMatching(/^cus_[A-Za-z0-9]{14,24}$/),
    fc.stringMatching(/^20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{1,9}Z$/),
    fc.stringMatching(/^20\d\d-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}$/),
  ];

  it('collapse timestamps, UUIDs and ids, and leave names alone', () => {
    expect(masked('2027-01-02 08:00:00,5 cus_9aXk2LmQp4RtZw 273ae933-2f85-412f-96b0-17651547fd51')).toBe(
      masked('2026-12-31 23:59:59,25 cus_RBjtJTHevLxBkX 24f3a7bc-603f-449d-9d21-fb1c46706400'),
    );
    const names = 'user_authentication ERR_AUTHENTICATION get_CustomerAddressList status 503';
    expect(masked(names)).toBe(names);
  });

  it('make only texts equal that share a fingerprint', () => {
    const same = fragments.map((text) => [text, text]);
    const pairs = fc.array(fc.oneof(same, same, same, same, ...values.map((value) => fc.tuple(value, value))), {
      minLength: 1,
    });
    const around = fc.oneof(fc.constant(''), fc.constantFrom(...ALL_TEXTS));
    const check = (parts: string[][], text: string, at: number) => {
      const words = text.split(' ');
      const [a = '', b = ''] = [0, 1].map((side) =>
        words.toSpliced(at, 0, parts.map((pair) => pair[side]).join('')).join(' '),
      );
      fc.pre(a !== b && masked(a) === masked(b));
      return fingerprint(a) === fingerprint(b);
    };
    fc.assert(fc.property(pairs, around, fc.nat(30), check), { numRuns: 1000 });
  });

  it('do so too where the value is part of a function, file or folder', () => {
    const frames = ['run_@ (/app/cart.js:1:1)', 'run (/app/@.js:1:1)', 'run (/app/jobs/@/index.js:1:1)'];
    const ids = fc.stringMatching(/^cus_[A-Za-z0-9]{14}$/);
    const pair = fc.oneof(...[ids, ...values].map((value) => fc.tuple(value, value)));
    const check = (frame: string, two: string[]) => {
      const [a = '', b = ''] = two.map((value) => nodeTrace('Error: late', frame.replace('@', value)));
      fc.pre(masked(a) === masked(b));
      return fingerprint(a) === fingerprint(b);
    };
    fc.assert(fc.property(fc.constantFrom(...frames), pair, check), { numRuns: 1000 });
  });
});

describe('clipEvent', () => {
  const frames = (count: number) => '\tat org.springframework.Filter.run(Filter.java:1)\n'.repeat(count);
  const java = `a.Wrapped: failed\n${frames(2000)}Caused by: java.io.IOException: gone\n${frames(900)}\tat com.shop.Cart.pay(Cart.java:9)\n${frames(2000)}`;
  const wrapper = pythonTrace(
    'Wrapped: no',
    `raise Wrapped()\n${'  File "/app/x.py", line 1, in f\n    f()\n'.repeat(3000)}`,
  );
  const python = `${'noise\n'.repeat(20_000)}${pythonTrace('OSError: gone')}\n\nThe above exception was the direct cause of the following exception:\n\n${wrapper}`;

  it.each([
    ['in the middle of a JVM trace', java, 'IOException: gone (in Cart.pay)'],
    ['inside JSON', JSON.stringify({ msg: 'failed', stack: java }), 'IOException: gone (in Cart.pay)'],
    ['between noise and a Python wrapper', python, 'OSError: gone (in cart.total)'],
    [
      'behind a huge message',
      nodeTrace(`Error: bad ${'row '.repeat(99_999)}`, 'pay (/app/cart.js:1:1)'),
      'Error in cart.pay: bad row',
    ],
  ])('keeps a root cause %s', (_, text, title) => {
    const clipped = clipEvent(text, 4000);
    expect(clipped.length).toBeLessThanOrEqual(4000);
    expect(fingerprint(clipped)).toBe(fingerprint(text));
    expect(identityOf('shop', clipped).title).toContain(title);
  });

  it('keeps the fingerprint of every long fixture', () => {
    const long = ALL_TEXTS.filter(({ length }) => length > 1500);
    expect(long.filter((text) => fingerprint(clipEvent(text, 1500)) !== fingerprint(text))).toEqual([]);
  });

  it('never exceeds the limit, and leaves a shorter event alone', () => {
    const check = (text: string, max: number) => {
      expect(clipEvent(text, max).length).toBeLessThanOrEqual(max);
      expect(clipEvent(text, text.length)).toBe(text);
    };
    fc.assert(fc.property(fc.string({ unit: fragments, size: 'medium' }), fc.nat(200), check));
  });
});
