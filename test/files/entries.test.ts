import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bugsIn, read, TRACES } from './support.ts';

const second = (index: number) => `08:00:${String(Math.floor(index / 50)).padStart(2, '0')}`;
const PREFIXES: Record<string, (index: number) => string> = {
  'a time and a colon': (index) => `2027-01-02T${second(index)}: `,
  'a time with its zone': (index) => `2027-01-02 ${second(index)} +08:00: `,
  'a bare time': (index) => `2027-01-02 ${second(index)} `,
  'a time in brackets': (index) => `[${second(index)}] `,
  'a pod and its container': (index) => `2027-01-02 ${second(index)} shop-7d9c5b6f4d-x2x8k app `,
  'a name that no one has listed': () => 'shop:dev: ',
  "a logger's whole header": (index) => `2027-01-02 ${second(index)},1${index % 10}0 ERROR [stderr] (task-3) `,
};
const WITH_FRAMES_FIRST = [TRACES.node, TRACES.pythonChain.split('\nDETAIL')[0] ?? '', TRACES.dotnet];

describe.each(Object.entries(PREFIXES))('%s before every line', (_name, prefix) => {
  const written = (texts: string[]) =>
    texts.flatMap((text) => text.split('\n')).map((line, index) => prefix(index) + line);

  it('changes no bug and no count', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom(...WITH_FRAMES_FIRST), { minLength: 1, maxLength: 8 }),
        async (texts) => {
          expect(await bugsIn(written(texts).join('\n'))).toEqual(await bugsIn(texts.join('\n')));
        },
      ),
      { numRuns: 15 },
    );
  });

  it('comes off, also where the newest line is first', async () => {
    const lines = written([TRACES.node]);
    for (const order of [lines, lines.toReversed()])
      expect((await read(order.join('\n'))).texts).toEqual([TRACES.node]);
  });
});

describe('a trace stays whole', () => {
  const [head, first, last] = TRACES.node.split('\n');

  it('around the lines of another stream', async () => {
    expect((await read([head, first, 'GET /cart 200 3ms', last].join('\n'))).texts).toEqual([TRACES.node]);
    const python = TRACES.pythonLongMessage.split('\n').slice(0, 4);
    expect((await read(python.toSpliced(2, 0, 'Cache warmed').join('\n'))).texts).toEqual([python.join('\n')]);
  });

  it('among those of another thread', async () => {
    const lines = [head, first, last].flatMap((line) =>
      ['alpha', 'beta'].map((id) => `08:00:00 ERROR [${id}] ${line}`),
    );
    expect((await read(lines.join('\n'))).texts).toEqual([TRACES.node, TRACES.node]);
  });

  it('where App Engine has made one line of it', async () => {
    const line = `2027-01-02 08:00:00 default[v7]  ${TRACES.node.replaceAll('\n', '  ')}`;
    expect((await read(line)).errors).toMatchObject([{ text: TRACES.node, service: 'default', revision: 'v7' }]);
  });
});

describe('a line', () => {
  it.each([
    'Failed to load the settings',
    'Mail API Error: 429 too many requests',
    '❌ 寫入訂單失敗',
    'Verbindung fehlgeschlagen',
    'npm ERR! code ELIFECYCLE\nnpm ERR! errno 1\nnpm ERR! Failed at the start script.',
    '⨯ ./src/cart.ts:6:1\nModule not found: cannot resolve it',
    '2027/01/02 08:00:00 Could not read the secret\nerror details: name = Help',
    '2027-01-02 08:00:00 WARNING Container called exit(1).',
    '   could not reach the cache',
    'GET /cart 502 12.3 ms - 40',
    '[GIN] 2027/01/02 - 08:00:00 | 500 |  1.2ms |  10.0.0.1 | POST  "/cart"',
    '2027-01-02 08:00:00 GET 503 https://shop.example/cart',
    '2027-01-02 08:00:00 SCHWERWIEGEND Lager gesperrt',
    '02.01.2027 08:00:00;web;71;Shop.Cart;Error;Cart is locked',
    '=ERROR REPORT==== 2-Jan-2027::08:00:00.118 ===\nCart is locked',
    '[2027-01-02 08:00:00] WARNING: child 40 said into stderr: "NOTICE: PHP message: PHP Fatal error:  Allowed memory size exhausted"',
    'time="2027-01-02T08:00:00Z" level=info msg="http: panic serving 10.0.0.1:1: assignment to entry in nil map"',
  ])('is an error: %s', async (line) => expect((await read(`Starting\n${line}\n`)).texts).toHaveLength(1));

  it.each([
    'Order saved',
    'Finished: 12 passed, 0 failed',
    'Upload done, error: null',
    'Error handler loaded',
    'Story "The failed king" saved',
    'Fetching https://shop.example/error/page',
    '10.0.0.1 - - [02/Jan/2027:08:00:00 +0000] "GET /failed HTTP/1.1" 404 500',
    '(node:7) DeprecationWarning: Buffer() cannot be used so\n    at old (/app/a.js:1:1)',
    'State changed from crashed to starting',
    '2027-01-02 08:00:00 INFO the upload failed and will be retried',
    '2027-01-02 08:00:00 INFO HTTP Request: POST https://api.example/v1 "HTTP/1.1 503 Unavailable"',
    '2027-01-02 08:00:00 DEBUG Assuming an older runtime\n\njava.lang.ClassNotFoundException: a.B\n\tat a.C.d(C.java:1)',
    '2027-01-02 08:00:00 WARN The pool is slow\nCould not take a connection in time',
    '2027-01-02 08:00:00 信息 服务已启动',
    'Traceback (most recent call last):\n  File "/app/cart.py", line 2, in total',
    '}',
    '    at total (/app/cart.js:2:3)',
    '2027-01-02 08:00:00 ERROR ',
  ])('is none: %s', async (line) => expect((await read(`${line}\n`)).texts).toEqual([]));
});

it('reads any lines without failing, and gives no error that is only a brace or a frame', async () => {
  const pieces = [
    '2027-01-02 08:00:00 ',
    'ERROR ',
    '[',
    ']',
    '{',
    '}',
    '"',
    '    at f (/a.js:1:1)',
    'Error: x',
    '\n',
    '\n',
    '\t',
    'web-1 | ',
    'Traceback (most recent call last):',
    ': ',
  ];
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 }), async (content) => {
      for (const text of (await read(`INFO started\n${content}`)).texts)
        expect(text).not.toMatch(/^[\s{}[\]]*$|^\s*at f \S+$/);
    }),
    { numRuns: 300 },
  );
});
