import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bugsIn, iso, jsonLines } from './support.ts';

const trace = (error: string, inFunction: string) => `${error}\n    at ${inFunction} (/app/shop.js:9:21)`;
const NO_ZIP = trace("TypeError: Cannot read properties of null (reading 'zip')", 'label');
const ZIP = "TypeError: Cannot read properties of null (reading 'zip') (in shop.label)";
const NO_STOCK = trace('RangeError: too few items in stock', 'reserve');
const STOCK = 'RangeError: too few items in stock (in shop.reserve)';

type Line = [milliseconds: number, text: string];
const text = (lines: Line[]) =>
  lines.map(([at, line]) => `${iso(at).replace('T', ' ').slice(0, -1)} ${line}\n`).join('');
const records = (lines: [number, string, object?][]) =>
  jsonLines(lines.map(([at, msg, more]) => ({ level: 'error', time: iso(at), msg, ...more })));

describe('an echo folds into its failure', () => {
  it.each<[string, string, string]>([
    ['the access log', 'INFO "POST /ship HTTP/1.1" 500 12', 'HTTP 500 POST /ship'],
    ['the supervisor', 'ERROR Worker (pid:9) exited with code 3', 'Worker (pid:9) exited with code 3'],
    ['a line with nothing in it', 'ERROR Unhandled rejection', 'Unhandled rejection'],
    [
      'its own words',
      "ERROR No label: Cannot read properties of null (reading 'zip')",
      "No label: Cannot read properties of null (reading 'zip')",
    ],
  ])('from %s, before or after it, and newest first', async (_name, line, title) => {
    const orders: Line[][] = [
      [
        [0, `ERROR ${NO_ZIP}`],
        [20, line],
      ],
      [
        [0, line],
        [20, `ERROR ${NO_ZIP}`],
      ],
      [
        [20, line],
        [0, `ERROR ${NO_ZIP}`],
      ],
    ];
    for (const lines of orders) expect(await bugsIn(text(lines))).toEqual([`1 ${ZIP}`, `  1 ${title}`]);
  });

  it("where a driver logs the same exception without the application's frames", async () => {
    const inDriver = 'Error: deadlock detected\n    at query (/app/node_modules/pg/client.js:5:1)';
    expect(
      await bugsIn(
        text([
          [0, `ERROR ${inDriver}`],
          [9, `ERROR ${inDriver}\n    at save (/app/shop.js:4:1)`],
        ]),
      ),
    ).toEqual(['1 Error: deadlock detected (in shop.save)', expect.stringMatching(/^ {2}1 Error: deadlock detected/)]);
  });

  it('where two messages end in the same cause', async () => {
    const cause = 'duplicate key value violates unique constraint';
    expect(
      await bugsIn(
        text([
          [0, `ERROR Insert failed: ${cause}`],
          [4, `ERROR Could not sign up: ${cause}`],
        ]),
      ),
    ).toEqual([`1 Insert failed: ${cause}`, `  1 Could not sign up: ${cause}`]);
  });

  it('where it only introduces the next entry', async () => {
    const bugs = await bugsIn(
      text([
        [0, 'ERROR Could not charge the card:'],
        [1, 'ERROR Invalid signature'],
      ]),
    );
    expect(bugs).toEqual(['1 Invalid signature', '  1 Could not charge the card:']);
  });

  it('by its request id, however long the request takes', async () => {
    const request = { requestId: 'r-1' };
    expect(
      await bugsIn(
        records([
          [0, NO_ZIP, request],
          [5000, NO_STOCK],
          [40_000, 'Checkout abandoned', request],
        ]),
      ),
    ).toEqual([`1 ${ZIP}`, '  1 Checkout abandoned', `1 ${STOCK}`]);
  });

  it('where it nearly always comes with it', async () => {
    const pairs = (count: number) =>
      Array.from({ length: count }, (_, minute): Line[] => [
        [minute * 60_000, `ERROR ${NO_ZIP}`],
        [minute * 60_000 + 3, 'ERROR Parcel stays in the depot'],
      ]).flat();
    expect(await bugsIn(text(pairs(6)))).toEqual([`6 ${ZIP}`, '  6 Parcel stays in the depot']);
    expect(await bugsIn(text(pairs(3)))).toEqual([`3 ${ZIP}`, '3 Parcel stays in the depot']);
  });

  it('where the log starts in the middle of a trace that is whole further down', async () => {
    const end = '  File "/app/cart.py", line 9, in total\n    return cart["sum"]\nKeyError: \'sum\'';
    const whole = `Traceback (most recent call last):\n  File "/app/web.py", line 2, in show\n    total()\n${end}`;
    expect((await bugsIn(`${end}\n${text([[600_000, `ERROR failed\n${whole}`]])}`))[0]).toMatch(/^1 KeyError/);
  });
});

describe('these stay apart:', () => {
  it.each<[string, string, string]>([
    ['an unrelated message', 'Mailbox is full', 'Mailbox is full'],
    ['a message that shares an ordinary word', 'Could not read the mailbox', 'Could not read the mailbox'],
    ['a call that timed out', 'Payment service timed out', 'Payment service timed out'],
    ['another trace', NO_STOCK, STOCK],
    ['the same error from another function', NO_ZIP.replace('label', 'invoice'), ZIP.replace('label', 'invoice')],
  ])('%s in the same millisecond', async (_name, message, title) => {
    expect(
      await bugsIn(
        text([
          [0, `ERROR ${NO_ZIP}`],
          [0, `ERROR ${message}`],
        ]),
      ),
    ).toEqual([`1 ${ZIP}`, `1 ${title}`]);
  });

  it.each([
    [NO_ZIP, NO_STOCK],
    [NO_ZIP, 'TimeoutError: the mail server did not answer'],
    ['Could not notify: name is not defined', 'Could not draw the chart: colour is missing'],
  ])('a second root cause in the same request', async (first, second) => {
    const request = { requestId: 'r-1' };
    const bugs = await bugsIn(
      records([
        [0, first, request],
        [5, second, request],
      ]),
    );
    expect(bugs).toEqual([expect.stringMatching(/^1 /), expect.stringMatching(/^1 /)]);
  });

  it.each<[string, number, object]>([
    ['a minute later', 60_000, {}],
    ['on another route', 0, { path: '/cart' }],
    ['of another request', 0, { requestId: 'r-2' }],
    ['from another instance', 0, { hostname: 'web-2' }],
    ['from another service', 0, { service: 'mail' }],
  ])('a 5xx %s', async (_name, at, more) => {
    const request = {
      method: 'GET',
      path: '/ship',
      hostname: 'web-1',
      ...('requestId' in more && { requestId: 'r-1' }),
    };
    const bugs = await bugsIn(
      records([
        [0, NO_ZIP, request],
        [at, 'request completed', { ...request, status: 500, ...more }],
      ]),
    );
    expect(bugs).toEqual([`1 ${ZIP}`, expect.stringMatching(/^1 HTTP 500 GET/)]);
  });

  it('a message among the events of a bug that occurs all the time', async () => {
    const lines = Array.from(
      { length: 200 },
      (_, index): Line => [index * 300, `ERROR ${index % 20 === 9 ? 'Mailbox is full' : NO_ZIP}`],
    );
    expect(await bugsIn(text(lines))).toEqual([`190 ${ZIP}`, '10 Mailbox is full']);
  });

  it('two statuses from one helper', async () => {
    expect(
      await bugsIn(text([401, 503].map((status) => [0, `ERROR Request failed with status ${status}`]))),
    ).toHaveLength(2);
  });
});

it('counts each failure once, whichever layers log it and however close the failures come', async () => {
  const layers = ['INFO "POST /ship HTTP/1.1" 500 12', 'ERROR Unhandled rejection', 'INFO served'];
  const failure = fc.record({
    trace: fc.constantFrom(NO_ZIP, NO_STOCK),
    gap: fc.constantFrom(5, 300, 90_000),
    layers: fc.subarray(layers),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(failure, { minLength: 1, maxLength: 30 }), async (failures) => {
      let at = 0;
      const lines = failures.flatMap(({ trace, gap, layers }) => {
        at += gap;
        return [`ERROR ${trace}`, ...layers].map((line): Line => [at, line]);
      });
      const counts = (title: string, trace: string) =>
        `${failures.filter((each) => each.trace === trace).length} ${title}`;
      const expected = [counts(ZIP, NO_ZIP), counts(STOCK, NO_STOCK)].filter((bug) => !bug.startsWith('0'));
      expect((await bugsIn(text(lines))).filter((bug) => !bug.startsWith(' ')).sort()).toEqual(expected.sort());
    }),
    { numRuns: 40 },
  );
});
