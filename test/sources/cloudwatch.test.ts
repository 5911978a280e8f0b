import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/config/durations.ts';
import { errorFilter, eventQuery } from '../../src/sources/aws/queries.ts';
import { widened } from '../../src/sources/server-filters.ts';
import { advance } from '../cloud/clock.ts';
import { useEnv, useGoogle } from '../cloud/project.ts';
import { ROLE_ARN, startAws } from '../stand-ins/aws/index.ts';
import { runQuery } from '../stand-ins/aws/insights.ts';
import { compileRe2 } from '../stand-ins/google/filter.ts';
import { bySample, byService, counts, reader, total, trace, word } from './reader.ts';

const TEXT = trace('TypeError: cart is not iterable');

async function start(settings: Record<string, unknown> = {}) {
  const aws = await startAws();
  onTestFinished(async () => void (await aws.close()));
  if (!settings.roleArn) useEnv(aws.env);
  const sources = [{ type: 'cloudwatch', region: 'eu-west-1', logGroupPrefixes: ['/aws/'], ...settings }];
  const log = (message: string, times = 1) => aws.log({ group: '/aws/lambda/shop', message }, times);
  /** As many lines as one query returns, so that what comes after them is known only by its patterns. */
  const flood = () =>
    aws.log({ group: '/aws/lambda/shop', message: '[INFO] no error', at: Date.now() - 30 * MINUTE }, 10_000);
  return { aws, log, flood, ...(await reader({ sources, endpoints: aws.endpoints })) };
}

test("signs in with Google's ID token, and again before the session ends", async () => {
  await useGoogle();
  const { aws, log, read } = await start({ roleArn: ROLE_ARN });
  log(TEXT);
  expect(total(await read())).toBe(1);
  expect(aws.sessions).toEqual(['logmend']);
  advance(HOUR);
  await read();
  expect(aws.sessions).toHaveLength(2);
});

test('says when the role refuses', async () => {
  await useGoogle();
  const { read } = await start({ roleArn: 'arn:aws:iam::123456789012:role/other' });
  await expect(read()).rejects.toThrow(/^CloudWatch: Not authorized/);
});

test('one error on both clouds is one bug in two environments', async () => {
  const google = await useGoogle();
  const { log, read } = await start({ env: 'aws' });
  const [head, ...frames] = TEXT.split('\n');
  const thrown = { errorType: 'TypeError', errorMessage: 'cart is not iterable', stack: [head, ...frames] };
  log(`2027-01-02T11:50:00.000Z\t8f5a4c1e-0b1d-4c7e-9a55-3a1d2f9e7b10\tERROR\t${TEXT.replaceAll('\n', '\r')}\n`);
  log(JSON.stringify({ level: 'ERROR', message: thrown }));
  google.log({ service: 'shop', text: TEXT });
  const clusters = [...(await read()), ...(await (await reader({ endpoints: google.endpoints })).read())];
  expect(Object.values(counts(clusters))).toEqual([3]);
  expect(clusters.map(({ env }) => env)).toEqual(['aws', 'production']);
});

test('takes errors and platform lines, and leaves what only mentions an error', async () => {
  const { log, read } = await start({ platformLines: ['disk/quota "gone"'] });
  const errors = ['[ERROR] no route', 'Task timed out after 3.00 seconds', 'disk/quota "gone"', 'panic: nil map'];
  for (const message of [...errors, '[INFO] no error', '    at onError (/app/a.js:1:2)', 'START RequestId: 1'])
    log(message);
  log('{"level":50,"msg":"out of stock"}');
  log('{"level":30,"msg":"fine","error":null}');
  log('{"msg":"fine","error":null}');
  expect(Object.keys(bySample(await read())).sort()).toEqual([...errors, 'out of stock'].sort());
});

test("counts each line while one query holds them all, and past that shares a pattern's count among its bugs", async () => {
  const { log, flood, reading } = await start();
  const found = [];
  for (const isFlooded of [false, true]) {
    if (isFlooded) flood();
    for (let index = 0; index < 500; index++) log(`ERROR request failed with status ${index % 5 === 0 ? 401 : 503}`);
    const { clusters, sampled } = await reading();
    expect(Object.values(bySample(clusters)).sort()).toEqual([100, 400]);
    found.push([sampled, ...clusters.map(({ exact }) => exact)]);
    advance(HOUR);
  }
  expect(found).toEqual([
    [false, true, true],
    [true, false, false],
  ]);
});

test('joins a trace that ECS logged line by line, in each stream, and lists its echo', async () => {
  const { aws, read } = await start();
  const lines = [
    'Traceback (most recent call last):',
    '  File "/app/cart.py", line 3, in total',
    '    return fees[code]',
    "KeyError: 'eu'",
    'INFO 10.0.0.7 - "GET /cart HTTP/1.1" 500',
  ];
  for (const message of lines)
    for (const stream of ['task-a', 'task-b']) aws.log({ group: '/aws/ecs/shop', message, stream });
  aws.log({ group: '/aws/ecs/shop', message: 'ERROR mailbox is full', stream: 'task-a' });
  expect(await read()).toMatchObject([
    { identity: { type: 'KeyError' }, ticks: [{ count: 2 }], echoes: [{ count: 2 }] },
    { sample: 'ERROR mailbox is full', ticks: [{ count: 1 }], echoes: [] },
  ]);
});

test('stops at its cap, keeps the smaller groups, says what it skipped, and does not pay for that again', async () => {
  const { aws, reading } = await start({ maxGigabytesScanned: 1 });
  aws.settings.runningPolls = 9;
  aws.group('/aws/lambda/chatty', { storedBytes: 3e9 });
  aws.group('/aws/lambda/shop', { storedBytes: 1e6 });
  aws.group('/aws/lambda/mail', { storedBytes: 1e6 });
  for (const name of ['chatty', 'shop']) aws.log({ group: `/aws/lambda/${name}`, message: TEXT });
  const { clusters, failure, cursor } = await reading();
  expect(byService(clusters)).toEqual({ shop: 1 });
  expect(String(failure)).toMatch(/raise maxGigabytesScanned.* \/aws\/lambda\/chatty were skipped/);
  expect(aws.queries.filter(({ stopped }) => stopped)).toHaveLength(1);
  expect(cursor).toBe('2027-01-02T11:55:00.000Z');
});

test('asks for the raw events of patterns that come without', async () => {
  const { aws, log, flood, read } = await start();
  flood();
  aws.settings.samples = 0;
  const hostile = 'ERROR bad path /x/ | stats count(*) # "7" \\';
  log(TEXT, 70);
  log(hostile, 2);
  const clusters = await read();
  expect(counts(clusters, ({ sample }) => sample)).toEqual({ [TEXT]: 70, [hostile]: 2 });
  expect(aws.queries).toHaveLength(3);
});

test('no log text can change the query for its own samples', () => {
  const syntax = fc.constantFrom(...'/\\|"\'`#()[]{}*+?.^$\n é支😀a', ' | limit 0', '/ or ');
  const property = fc.property(fc.string({ unit: syntax }), (text) => {
    const message = `ERROR ${text}`;
    const query = eventQuery(errorFilter([`x${text}`]), { from: 0, to: 2 }, 5, [message]);
    expect(runQuery(query, [{ message, at: 1, receivedAt: 1 }], 0).matched).toBe(1);
  });
  fc.assert(property);
});

test('waits for the query to complete, and reads every page', async () => {
  const { aws, log, read } = await start();
  Object.assign(aws.settings, { runningPolls: 4, maxPageSize: 2 });
  for (let index = 0; index < 5; index++) log(trace('Error: no', `do_${word(index)}`));
  expect(await read()).toHaveLength(5);
});

test.each(['Failed', 'Cancelled', 'Timeout', 'Unknown'])('a query that ends as %s fails the read', async (end) => {
  const { aws, log, read } = await start();
  aws.settings.end = end;
  log(TEXT);
  await expect(read()).rejects.toThrow(`CloudWatch: the query ended as ${end}`);
});

test('stops a query that does not end', async () => {
  const { aws, log, reading } = await start();
  aws.settings.runningPolls = Infinity;
  log(TEXT);
  expect(await reading()).toMatchObject({
    clusters: [],
    cursor: '2027-01-02T10:55:00.000Z/PT15M',
    failure: { message: expect.stringMatching(/did not end in time/) },
  });
  expect(aws.queries).toMatchObject([{ stopped: true }]);
});

test('reads groups by name and prefix, each once, around a missing, a new, an Infrequent Access and a Delivery one', async () => {
  const { aws, read, logged } = await start({ logGroups: ['/ecs/cart', '/ecs/gone', '/aws/lambda/job7'] });
  aws.group('/aws/lambda/new', { creationTime: Date.now() - MINUTE });
  aws.group('/aws/lambda/cheap', { logGroupClass: 'INFREQUENT_ACCESS' });
  aws.group('/aws/lambda/to-s3', { logGroupClass: 'DELIVERY' });
  for (let index = 0; index < 55; index++) aws.group(`/aws/lambda/job${index}`);
  const chosen = [
    '/ecs/cart',
    '/aws/lambda/job7',
    '/aws/lambda/job9',
    '/aws/lambda/cheap',
    '/aws/apprunner/web/0a1b/application',
  ];
  for (const group of [...chosen, '/ecs/cart-old']) aws.log({ group, message: TEXT }, 2);
  expect(byService(await read())).toEqual({ cart: 2, job7: 2, job9: 2, cheap: 2, web: 2 });
  expect(logged).toEqual([
    { message: 'log group not found', group: '/ecs/gone' },
    { message: 'a log group of the Delivery class cannot be queried', group: '/aws/lambda/to-s3' },
  ]);
});

test('fails when no group exists, since that is a wrong name or region', async () => {
  await expect((await start()).read()).rejects.toThrow(/no log group in eu-west-1/);
});

test('reads the revision and commit from the fields, and links to the query', async () => {
  const { log, read } = await start();
  log(JSON.stringify({ level: 'error', message: TEXT, version: '2.1.0', 'commit-sha': '9fceb02' }));
  const [cluster] = await read();
  expect(cluster).toMatchObject({ revision: '2.1.0', commit: '9fceb02' });
  expect(cluster?.link).toMatch(/^https:\/\/eu-west-1\.console\.aws\.amazon\.com\/[^\s()'*]+lambda\$252A2fshop/);
  expect(cluster?.link).not.toContain('iterable');
});

test.each([
  [/a(?=b)|c(?<!x(y))d/, 'cd'],
  [/^\s*\.\.\. \d+ more$/, '08:00:00 web.1 \t... 12 more'],
  [/File "[^"]+", line \d/, 'File "a b.py", line 3'],
  [/\bat [^\s(]+ \[as \S+\]\/[\w$[\]]+/, '\u001b[31mat f [as g]/x$[0]'],
])('a server gets %s in a plain syntax, which still finds what it did', (regex, line) => {
  expect(widened(regex)).not.toMatch(/[\\"/]|\(\?[=!<]/);
  expect(line).toMatch(compileRe2(widened(regex)));
});

test('the query leaves out ordinary lines', () => {
  const lines = [
    'START RequestId: 7f3a',
    '2027-01-02 08:00:00,523 INFO - cart saved',
    '{"level":30,"msg":"GET /cart 200"}',
  ];
  const events = lines.map((message) => ({ message, at: 1, receivedAt: 1 }));
  expect(runQuery(eventQuery(errorFilter([]), { from: 0, to: 2 }, 5), events, 0).rows).toEqual([]);
});
