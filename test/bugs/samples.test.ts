import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sumBugs } from '../../src/bugs/counts.ts';
import type { Bug, WaitingBug } from '../../src/bugs/history.ts';
import { emptyHistory } from '../../src/bugs/history.ts';
import { filedError, findRecurrences, type KnownError, knownError } from '../../src/bugs/samples.ts';
import { HOUR } from '../../src/config/durations.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { EventContext } from '../../src/grouping/context.ts';
import { createIdentify } from '../../src/grouping/identify.ts';
import { unfence } from '../../src/text/render.ts';
import { draftIssue } from '../../src/triage/issue-text.ts';
import { count, SETTINGS, START } from '../issue/story.ts';

const { routes } = parseConfig({ routes: [{ match: '*', repo: 'acme/shop' }] });
const identify = createIdentify(routes, 'drop');
const OLD = { fingerprint: '0123456789', algorithm: 1, service: 'shop', origin: 'shop' };

type Event = string | [text: string, context: EventContext];

/** Which of today's events an old issue's sample is found to be. */
function recurrence(sample: string, events: Event[]) {
  const bugs = events.map((event) => {
    const [text, context] = typeof event === 'string' ? [event] : event;
    const { fingerprint = '', title = '' } = identify('shop', text, context) ?? {};
    return { fingerprint, title, origin: 'shop', total: 3, sample: text, context };
  });
  const error = knownError(OLD, sample, identify) as KnownError;
  findRecurrences([error], bugs, identify);
  return bugs.findIndex(({ fingerprint }) => fingerprint === error.recurred?.as);
}

const trace = (message: string, frame = 'total (/app/src/cart.js:2:21)') => `TypeError: ${message}\n    at ${frame}`;
const PYTHON =
  'Traceback (most recent call last):\n  File "/app/cart.py", line 2, in total\n    pay()\nValueError: No price';
const inline = (position: string) => trace('No id', `/app/src/routes.js:${position}`);
const ZOD = trace(
  JSON.stringify([{ code: 'too_small', path: ['quantity'], message: 'Number must be positive' }], null, 2),
).replace('Type', 'Zod');
const CALL = 'Error: socket hang up\n    at settle (/app/node_modules/axios/lib/core/settle.js:19:12)';

test.each<[string, string, Event[], number]>([
  ['the whole event', trace('No price'), [trace('No name'), trace('No price')], 1],
  ['its first line', 'TypeError: No price', [trace('No name'), trace('No price')], 1],
  ['its last line', 'ValueError: No price', [PYTHON], 0],
  ["its logger's line", 'Checkout failed', [`Checkout failed\n${PYTHON}`], 0],
  ['one with fields behind it', 'TypeError: No price status=error', [trace('No price')], 0],
  ['but not with other fields', 'Payment failed code=card_declined', ['Payment failed code=rate_limited'], -1],
  ['a line of a long message', 'Number must be positive code=too_small', [ZOD], 0],
  ['never one of its frames', '    at total (/app/src/cart.js:2:21)', [trace('No price')], -1],
  ['not the same words in another function', trace('No price'), [trace('No price', 'ship (/app/src/ship.js:1:1)')], -1],
  ['not a longer message', 'The mailbox is full', ['The mailbox is full of invoices'], -1],
  [
    'with a mask where there is none now',
    trace('Basic [redacted] setup failed'),
    [trace('Basic realm setup failed')],
    0,
  ],
  ['which hides no other word', trace('Basic [redacted] setup failed'), [trace('Basic realm login failed')], -1],
  [
    'of two handlers, the one at its place',
    inline('30:9'),
    [
      [inline('12:5'), { route: '/orders' }],
      [inline('30:9'), { route: '/refunds' }],
    ],
    1,
  ],
  ['also when that has moved down', inline('30:9'), [[inline('44:9'), { route: '/refunds' }]], 0],
  ['and never one elsewhere', inline('30:9'), [[inline('12:5'), { route: '/orders' }]], -1],
  [
    'one upstream of two',
    CALL,
    [
      [CALL, { upstream: 'pay.example.com' }],
      [CALL, { upstream: 'tax.example.com' }],
    ],
    0,
  ],
])('an old sample is %s', (_name, sample, events, index) => {
  expect(recurrence(sample, events)).toBe(index);
});

function waitingBug(events: Partial<Parameters<typeof count>[1]>) {
  const history = emptyHistory();
  count(history, { at: START, count: 3, ...events });
  return Object.values(history.bugs)[0] as WaitingBug;
}

test('whatever its text, a new issue holds a sample that is current', () => {
  const parts = fc.constantFrom(
    '```',
    '\n',
    ' ',
    '@team',
    '#1',
    'password=hunter22',
    "{'a': 'b'}",
    '\u001b[31m',
    '\r\n',
    'fixes #2',
    '<!--',
    'No price',
    '\n    at total (/app/a.js:1:1)',
  );
  fc.assert(
    fc.property(fc.array(parts, { minLength: 1, maxLength: 12 }), (text) => {
      const bug = waitingBug({ sample: `Error: ${text.join('')}` });
      const stored = unfence(draftIssue(bug, routes[0], {}).body) ?? '';
      expect(knownError(filedError(bug), stored, identify)?.isCurrent).toBe(true);
    }),
  );
});

test('an issue keeps the route, lists the echoes as text, and shows no user', () => {
  const context = { route: '/orders?token=hunter22', upstream: 'pay.example.com', user: 'hash-of-ann' };
  const echoes = [{ fingerprint: 'e', title: 'GET /orders 500 @team `ann@example.com`', count: 2 }];
  const bug = waitingBug({ context, echoes: [...echoes, ...echoes] });
  const { body } = draftIssue(bug, routes[0], {});
  expect(body).toContain('"route":"/orders","upstream":"pay.example.com"');
  expect(body).toMatch(/Also logged as:\*\* `` GET \/orders 500 .* `` \(4 times\)/);
  expect(body + JSON.stringify(bug)).not.toMatch(/hunter22|hash-of-ann|ann@/);
  expect(body).not.toContain('@team');
});

test.each([
  ['at one time pass the threshold and peak together', 0, { total: 4, dueAt: START, environments: [{ peak: 4 }] }],
  ['hours apart do neither', 2 * HOUR, { total: 4, dueAt: 0, environments: [{ total: 4, peak: 2 }] }],
])('the events of two names %s', (_name, gap, expected) => {
  const history = emptyHistory();
  count(history, { at: START, count: 2, service: 'cart' });
  count(history, { at: START + gap, count: 2, service: 'search' });
  expect(sumBugs(Object.values<Bug>(history.bugs), SETTINGS.threshold)).toMatchObject(expected);
});
