import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { levelIn } from '../../src/grouping/prefix.ts';
import { readRecord as readFields } from '../../src/sources/records/record.ts';
import { leadingTime, timeOf } from '../../src/sources/records/time.ts';
import { entriesOf } from '../../src/sources/stages/entries.ts';
import { isPlatformFailure } from '../../src/sources/stages/wording.ts';
import { sparkline } from '../../src/text/sparkline.ts';
import { iso, readFile, START, TRACES } from './support.ts';

function readRecord(value: unknown) {
  const record = readFields(value);
  return record && entriesOf([record])[0];
}

describe('what real loggers printed', () => {
  const node = ["TypeError: Cannot read properties of undefined (reading 'length')"];
  const go = [/request failed.*connection refused/, /^panic: .*main\.total/s];
  const python = [
    /request failed.*KeyError.*RuntimeError/s,
    'db gone',
    'group failed',
    /^Traceback.*KeyError: 'items'$/s,
  ];
  const java = [/request failed.*second line.*Caused by/s, /^Exception in thread/];
  it.each([
    [
      'pino',
      [/^request failed\nError: checkout failed\n.*TypeError/s, /^Error: checkout failed\n +at/, 'db gone', ...node],
    ],
    ['pino-ecs', [/^request failed\nError: checkout failed\n/, /^Error: checkout failed\n/, 'db gone', ...node]],
    ['bunyan', [/^request failed\nError: checkout failed\n/, 'db gone', ...node]],
    ['winston', [/^request failed.*at boom/s, /^Error: checkout failed\n/, 'db gone', ...node]],
    ...['logrus', 'logrus-text', 'zap', 'zap-console', 'zerolog'].map((name) => [name, go]),
    ...['structlog', 'structlog-frames', 'python-json-logger', 'python-logging', 'loguru'].map((name) => [
      name,
      python,
    ]),
    ...['logback', 'java-util-logging'].map((name) => [name, java]),
  ] as [string, (string | RegExp)[]][])(
    '%s gives its errors with their stacks, and the crash',
    async (name, expected) => {
      const { texts, unreadable } = await readFile(join(import.meta.dirname, 'fixtures', `${name}.log`));
      expect(texts).toHaveLength(expected.length);
      for (const [index, part] of expected.entries()) expect(texts[index]).toMatch(part);
      expect(unreadable).toBe(0);
    },
  );
});

describe('readRecord', () => {
  const stack = TRACES.node;
  it.each([
    ['slog', { time: iso(0), level: 'ERROR+2', msg: 'charge failed', err: 'EOF' }, 'charge failed: EOF'],
    ['logstash', { '@timestamp': iso(0), level: 'ERROR', message: 'refused', stack_trace: stack }, `refused\n${stack}`],
    [
      'Serilog, compact',
      { '@t': iso(0), '@l': 'Fatal', '@mt': 'Order {Id:N}', Id: 7, '@x': stack },
      `Order 7\n${stack}`,
    ],
    ['Serilog', { Timestamp: iso(0), Level: 'Error', MessageTemplate: 'No {@A}', Properties: { A: 'b' } }, 'No b'],
    [
      'Monolog',
      {
        datetime: iso(0),
        level: 400,
        message: 'no',
        context: { exception: { class: 'E', message: 'x', file: '/a.php:3' } },
      },
      'no: E: x in /a.php:3',
    ],
    [
      'Lambda',
      {
        timestamp: iso(0),
        level: 'ERROR',
        message: {
          errorType: 'TypeError',
          errorMessage: "Cannot read properties of null (reading 'zip')",
          stackTrace: stack.split('\n'),
        },
      },
      stack,
    ],
    ['a status field', { time: START, level: 50, msg: 'call failed', status: 503 }, 'call failed status=503'],
    [
      'a cause',
      { ts: START / 1000, level: 'error', err: { name: 'A', message: 'a', cause: { name: 'B', message: 'b' } } },
      'A: a\nCaused by: B: b',
    ],
    [
      'a failed request',
      {
        timestamp: iso(0),
        severity: 'ERROR',
        httpRequest: { status: 500, requestMethod: 'GET', requestUrl: 'https://shop.example/cart?id=1' },
      },
      'HTTP 500 GET /cart',
    ],
    [
      'App Engine',
      {
        timestamp: iso(0),
        severity: 'ERROR',
        protoPayload: {
          line: [
            { severity: 'INFO', logMessage: 'hello' },
            { severity: 'ERROR', logMessage: stack },
          ],
        },
      },
      stack,
    ],
  ])('reads %s', (_name, record, text) => {
    expect(readRecord(record)).toMatchObject({ text, level: 'error', at: START });
  });

  it('gives an error the same text whatever wraps it', () => {
    const own = { level: 50, msg: 'request failed', err: { type: 'TypeError', stack } };
    const line = JSON.stringify(own);
    const wrapped = [
      own,
      { jsonPayload: own, severity: 'INFO' },
      { textPayload: line },
      { log: `${line}\n`, stream: 'stdout' },
      { message: `${line}\n`, ingestionTime: START },
      { '@message': own },
      [{ field: '@message', value: line }],
    ];
    for (const record of wrapped) {
      expect(readRecord(record)).toMatchObject({ text: `request failed\n${stack}`, level: 'error' });
    }
  });

  it.each([
    [{ '@t': iso(0), '@mt': 'Started' }, 'info'],
    [{ level: 40, msg: 'error' }, 'warning'],
    [{ severity: 400, message: 'x' }, 'warning'],
    [{ severity: 'DEFAULT', level: 'warn', message: 'x' }, 'warning'],
    [{ level: 3, short_message: 'x' }, 'error'],
    [{ level: 'unheard-of', message: 'x' }, undefined],
    [{ message: 'INFO only words' }, 'error'],
    [{ severity: 'ERROR', textPayload: 'INFO listening', resource: { type: 'k8s_container' } }, 'info'],
    [{ severity: 'ERROR', textPayload: 'INFO listening', resource: { type: 'cloud_run_revision' } }, 'info'],
  ])('takes the level of %j as %s', (record, level) => {
    expect(readRecord(record)?.level).toBe(level);
  });

  it.each([
    [
      { textPayload: 'x', resource: { labels: { service_name: 'pay', revision_name: 'pay-7' } } },
      { revision: 'pay-7' },
    ],
    [
      {
        textPayload: 'x',
        labels: { 'k8s-pod/app': 'pay' },
        resource: { labels: { container_name: 'main', namespace_name: 'staging' } },
      },
      { env: 'staging' },
    ],
    [{ '@message': 'x', '@log': '123456789012:/aws/lambda/pay' }, {}],
    [{ message: 'x', service: { name: 'pay', version: '7' } }, { revision: '7' }],
    [{ msg: 'x', name: 'pay', hostname: 'web', pid: 1 }, {}],
  ])('finds the service of %j', (record, more) => {
    expect(readRecord(record)).toMatchObject({ service: 'pay', ...more });
  });

  it('never throws, whatever the known fields hold', () => {
    const names = [
      'message',
      'err',
      'stack',
      'cause',
      'level',
      'time',
      'jsonPayload',
      'textPayload',
      'protoPayload',
      'httpRequest',
      '@mt',
      '@message',
      'log',
      'exc_type',
      'frames',
      'func',
      'toString',
    ];
    const { record } = fc.letrec((tie) => ({
      record: fc.dictionary(fc.constantFrom(...names), tie('value'), { maxKeys: 4 }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.jsonValue({ maxDepth: 1 }),
        tie('record'),
        fc.array(tie('record'), { maxLength: 2 }),
      ),
    }));
    fc.assert(
      fc.property(record, (value) => {
        expect(typeof (readRecord(value)?.text ?? '')).toBe('string');
      }),
      { numRuns: 1000 },
    );
  });
});

describe('levels in text', () => {
  it.each([
    'INFO started',
    'info: started',
    'WARNING:root:slow',
    '[2027-01-02 08:00:00] local.INFO: started',
    '2027-01-02 08:00:00,123 - shop.cart - DEBUG - an ERROR was expected',
    '2027-01-02T08:00:00.000Z  INFO 1 --- [main] c.s.App : Started',
    '2027-01-02T08:00:00.000Z\t1bf7ac2f-a8cd\tINFO\tstarted',
    '[08:00:00 INF] Started',
    'I, [2027-01-02T08:00:00.000000 #7]  INFO -- : Started',
    'I0102 08:00:00.000000       1 main.go:7] started',
    '2027/01/02 08:00:00 [notice] 1#1: start worker',
    '[02-Jan-2027 08:00:00 UTC] PHP Warning:  Undefined variable',
    'time=2027-01-02T08:00:00Z level=info msg="error count is 0"',
  ])('%j is no error', (line) => expect(levelIn(line)).toBeOneOf(['info', 'warning']));

  it.each([
    'ERROR could not write INFO file',
    '2027-01-02 08:00:00 ERROR [INFO] x',
    'E0102 08:00:00.000000       1 main.go:7] x',
    'fail: Shop.Orders[0]',
    'msg="level=info" level=error',
  ])('%j is an error', (line) => expect(levelIn(line)).toBe('error'));

  it.each([
    'The INFO endpoint is down',
    'Bad info: missing name',
    'Information about the order is missing',
    'DEBUG_MODE is not set',
    'trace id is missing',
    'Traceback (most recent call last):\nINFO',
  ])('%j has no level', (line) => expect(levelIn(line)).toBeUndefined());

  it('knows platform failures, and that a job which ends well is none', () => {
    expect(isPlatformFailure('Container called exit(137).')).toBe(true);
    expect(isPlatformFailure('Container called exit(0).')).toBe(false);
    expect(isPlatformFailure('node drained', ['drained'])).toBe(true);
  });
});

describe('times', () => {
  it.each([
    START,
    START / 1e3,
    START * 1e3,
    START * 1e6,
    String(START),
    '2027-01-02 08:00:00,000',
    '2027-01-02T13:30:00+05:30',
    '2027-01-02T08:00:00.000000001Z',
    '2027-01-02 03:00:00 -0500',
    '2027-01-02T08:00',
  ])('reads the field %j', (value) => expect(timeOf(value)).toBe(START));

  it.each([
    '[02-Jan-2027 08:00:00 UTC] x',
    'Jan 02, 2027 8:00:00 AM x',
    '2027/01/02 08:00:00 x',
    '2027-01-02 08:00:00 - x',
  ])('reads the start of %j', (line) => expect(leadingTime(line)).toBe(START));

  it.each([0, 1e300, '01/02/2027 08:00:00', '0001-01-01T00:00:00Z', 'yesterday'])('does not guess at %j', (value) =>
    expect(timeOf(value)).toBeUndefined(),
  );
});

it('draws a sparkline in which the smallest count still shows', () => {
  expect(sparkline([0, 1, 500, 1000])).toBe('▁▂▅█');
  expect(sparkline([0, 0])).toBe('▁▁');
});
