import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/config/durations.ts';
import { advance } from '../cloud/clock.ts';
import { useGoogle } from '../cloud/project.ts';
import { bySample, byService, counts, reader, total, trace, word } from './reader.ts';

const TEXT = trace('TypeError: cart is not iterable');

async function start(written = {}) {
  const google = await useGoogle();
  return { google, ...(await reader({ endpoints: google.endpoints, ...written })) };
}

test('splits a group by service, however loud an unrouted one is', async () => {
  const { google, read } = await start({ routes: [{ match: 'shop', repo: 'acme/shop' }] });
  google.log({ service: 'shop-web', text: TEXT, at: Date.now() - 50 * MINUTE }, 3);
  google.log({ service: 'shop-jobs', platform: 'job', text: TEXT }, 5);
  google.log({ service: 'other', text: TEXT, at: Date.now() - 6 * MINUTE }, 900);
  expect(byService(await read())).toEqual({ 'shop-web': 3, 'shop-jobs': 5 });
});

test('finds the services that a shortened list leaves out', async () => {
  const { google, read } = await start();
  const services = [...'abcdefgh'].map((letter) => `shop-${letter}`);
  for (const service of services) google.log({ service, text: TEXT }, 2);
  expect(byService(await read())).toEqual(Object.fromEntries(services.map((service) => [service, 2])));
});

test('counts each of the bugs in a group exactly', async () => {
  const { google, read } = await start();
  for (let index = 0; index < 1000; index++) {
    const text = trace(`HttpError: request failed with status ${index % 4 === 0 ? 401 : 503}`);
    google.log({ service: 'shop', text, at: Date.now() - 10 * MINUTE - index * 1000 });
  }
  const clusters = await read();
  expect(Object.values(bySample(clusters)).sort()).toEqual([250, 750]);
  expect(clusters.map(({ exact }) => exact)).toEqual([true, true]);
});

test('a structured entry, of which only the stack is reported, has the fingerprint that it has in a file', async () => {
  const { google, read, readFile } = await start();
  google.log({ service: 'shop', json: { message: 'request failed', stack_trace: TEXT } });
  expect(counts(await read())).toEqual(counts(await readFile(google.logs.map(({ entry }) => entry))));
});

test('keeps revisions apart, and reads the commit from a version name', async () => {
  const { google, read } = await start();
  google.log({ service: 'shop', text: TEXT, revision: 'shop-00007-xyz' }, 2);
  google.log({ service: 'shop', text: TEXT, revision: 'shop-9fceb02' }, 3);
  expect(counts(await read(), ({ revision, commit }) => `${revision} ${commit}`)).toEqual({
    'shop-00007-xyz undefined': 2,
    'shop-9fceb02 9fceb02': 3,
  });
});

test('reads every platform, every region and another project', async () => {
  const { google, read } = await start({ sources: [{ type: 'error-reporting', project: 'acme-qa', env: 'qa' }] });
  for (const platform of ['run', 'job', 'function', 'appengine'] as const) {
    google.log({ service: platform, platform, text: TEXT, project: 'acme-qa', location: 'europe-west1' });
  }
  google.log({ service: 'elsewhere', text: TEXT });
  const found = counts(await read(), ({ service, env }) => `${service} ${env}`);
  expect(found).toEqual({ 'run qa': 1, 'job qa': 1, 'function qa': 1, 'appengine qa': 1 });
});

test('on GKE, the service is the workload and the namespace gives the environment', async () => {
  const { google, read } = await start({ sources: [{ type: 'error-reporting', namespaces: { blue: 'canary' } }] });
  google.log({ platform: 'gke', service: 'cart', text: TEXT, labels: { 'k8s-pod/commit-sha': 'ABC1234' } }, 3);
  google.log({ platform: 'gke', service: 'ship', text: TEXT, namespace: 'blue' }, 2);
  google.log({ platform: 'gke', service: 'ship', json: { message: TEXT }, namespace: 'shop-staging' });
  google.log({ platform: 'gke', service: 'cart', text: 'INFO retrying after error' }, 9);
  expect(counts(await read(), ({ service, env, commit }) => `${service} ${env} ${commit}`)).toEqual({
    'cart production abc1234': 3,
    'ship canary undefined': 2,
    'ship staging undefined': 1,
  });
});

test('pages through empty pages, and reads 300 groups in a few requests', async () => {
  const { google, read } = await start();
  google.errorReporting.settings.emptyFirstPage = true;
  google.logging.settings.emptyFirstPage = true;
  for (let index = 0; index < 300; index++) {
    google.log({ platform: 'gke', service: 'shop', text: trace('Error: no', `do_${word(index)}`) });
  }
  expect(Object.values(counts(await read()))).toEqual(Array(300).fill(1));
  expect([google.errorReporting.requests.length, google.logging.requests.length]).toEqual([4, 4]);
});

test.each(['errorReporting', 'logging'] as const)('waits out a quota of %s that others have used up', async (api) => {
  const { google, read } = await start();
  google.log({ service: 'shop', text: TEXT });
  google[api].fail(429, { times: 2 });
  const began = Date.now();
  expect(total(await read())).toBe(1);
  expect(Date.now() - began).toBeGreaterThan(MINUTE);
});

test('fails, and names the API, where it has finished nothing', async () => {
  const { google, read } = await start();
  google.logging.fail(503);
  await expect(read()).rejects.toThrow(/^Cloud Logging: .*UNAVAILABLE/);
  expect(google.logging.requests).toHaveLength(4);
});

test('saves the part of a catch-up that it finished before a failure', async () => {
  const { google, reading } = await start();
  await reading();
  for (const hours of [1, 20]) google.log({ service: 'shop', text: TEXT, at: Date.now() + hours * HOUR });
  advance(DAY);
  google.logging.settings.onRequest = (filter) =>
    filter.includes('timestamp<"2027-01-03T05:56') && google.logging.fail(403);
  const first = await reading();
  expect([total(first.clusters), first.isBehind, String(first.failure)]).toEqual([
    1,
    true,
    expect.stringMatching(/PERMISSION_DENIED/),
  ]);
  google.logging.clear();
  expect(await reading()).toMatchObject({ clusters: [{ ticks: [{ count: 1 }] }], isBehind: false });
});

test('with slow searches every run advances, and ends near its deadline', async () => {
  const { google, reading } = await start();
  let { cursor } = await reading();
  for (let hour = 0; hour < 72; hour++)
    google.log({ service: 'shop', json: { message: TEXT }, at: Date.now() + hour * HOUR });
  advance(3 * DAY);
  Object.assign(google.logging.settings, { maxPageSize: 2, onRequest: () => advance(20 * SECOND) });
  let counted = 0;
  for (let isBehind: boolean | undefined = true; isBehind; ) {
    const deadline = Date.now() + 5 * MINUTE;
    const found = await reading(deadline);
    expect([found.cursor > cursor, found.failure, Date.now() < deadline + MINUTE]).toEqual([true, undefined, true]);
    ({ cursor, isBehind } = found);
    counted += total(found.clusters);
  }
  expect(counted).toBe(72);
});

test('a muted group counts for nothing, and nor do its echoes', async () => {
  const { google, read } = await start();
  const name = 'projects/acme-prod/groups/CMuted';
  google.errorReporting.groups.set(name, { name, groupId: 'CMuted', resolutionStatus: 'MUTED' });
  google.log({ service: 'shop', text: TEXT, group: 'CMuted' });
  google.log({
    service: 'shop',
    log: 'requests',
    request: { status: 500, requestMethod: 'GET', requestUrl: 'https://x/cart' },
  });
  google.log({ service: 'ship', text: TEXT });
  expect(byService(await read())).toEqual({ ship: 1 });
});

test("takes from Error Reporting what Cloud Logging cannot show: App Engine's requests, and other buckets", async () => {
  const { google, read } = await start();
  const request = { status: 500, requestMethod: 'GET', requestUrl: 'https://x/cart' };
  google.log(
    { platform: 'appengine', service: 'default', request, lines: [{ severity: 'ERROR', logMessage: TEXT }] },
    2,
  );
  google.log({ platform: 'gke', service: 'ship', text: trace('Error: no', 'ship'), inOtherBucket: true }, 3);
  google.log({ service: 'shop', text: trace('Error: no', 'pay') });
  expect(byService(await read())).toEqual({ default: 2, ship: 3, shop: 1 });
  advance(10 * MINUTE);
  expect(await read()).toEqual([]);
});

test("does not book a group's count on the old revision of its representative", async () => {
  const { google, read } = await start();
  for (let index = 0; index < 45; index++) {
    const logged = { service: 'shop', text: trace('Error: no', `do_${word(index)}`), inOtherBucket: true };
    google.log({ ...logged, revision: 'shop-old', at: Date.now() - 20 * DAY });
    google.log({ ...logged, revision: 'shop-new' });
  }
  expect(counts(await read(), ({ revision }) => revision)).toEqual({ 'shop-new': 45 });
});

test('in a flood it samples, says so, folds the echoes, and still counts each rare error exactly', async () => {
  const { google, reading } = await start({ routes: [{ match: 'shop', repo: 'acme/shop' }] });
  const at = Date.now() - 2 * HOUR;
  const request = { status: 500, requestMethod: 'GET', requestUrl: 'https://x/cart' };
  google.log({ service: 'shop-web', text: TEXT, at, every: 200 });
  google.log({ service: 'shop-web', log: 'requests', request, at, every: 200 });
  google.log({ service: 'shop-mail', json: { message: 'mailbox is full' }, at, every: 200 });
  google.log({ service: 'other', text: 'no', at, every: 100 });
  google.log({ service: 'shop-jobs', text: TEXT }, 3);
  google.log({ service: 'shop-web', text: trace('RangeError: too many', 'add') }, 3);
  google.log({ service: 'shop-mail', json: { message: 'payment failed' } }, 3);
  google.log({ service: 'shop-web', json: { message: 'coupon was refused' }, at, every: 10 * MINUTE });
  // Under load Error Reporting may miss a group.
  google.log({ service: 'shop-admin', text: trace('Error: no seat', 'book'), group: 'CMissed' }, 3);
  const name = 'projects/acme-prod/groups/CMissed';
  google.errorReporting.groups.set(name, { name, groupId: 'CMissed', resolutionStatus: 'MUTED' });
  const { clusters, sampled, unrouted } = await reading();
  const roughly = (count = 0) => (count < 10 ? count : Math.round(count / 6000) * 6000);
  const found = clusters.map((each) => [
    each.service,
    each.identity.said,
    roughly(total([each])),
    each.exact,
    roughly(each.echoes?.[0]?.count),
  ]);
  expect(found.sort()).toEqual([
    ['shop-admin', 'no seat', 3, true, 0],
    ['shop-jobs', expect.stringMatching(/not iterable/), 3, true, 0],
    ['shop-mail', 'mailbox is full', 18_000, false, 0],
    ['shop-mail', 'payment failed', 3, true, 0],
    ['shop-web', expect.stringMatching(/not iterable/), 18_000, false, 18_000],
    ['shop-web', 'coupon was refused', 6, true, 0],
    ['shop-web', expect.stringMatching(/too many/), 3, true, 0],
  ]);
  expect([sampled, roughly(unrouted?.[0]?.count)]).toEqual([true, 36_000]);
});

test("without a trace id, the instance's lines just before the error stand for its request's", async () => {
  const { google, read, source } = await start();
  const at = Date.parse('2027-01-02T11:50:00Z');
  const line = { service: 'shop', severity: 'INFO', labels: { instanceId: 'a' } };
  google.log({ ...line, at, text: TEXT, severity: 'ERROR' });
  google.log({ ...line, at: at - 20, text: 'loading cart' });
  google.log({ ...line, at: at - 10, text: 'on another instance', labels: { instanceId: 'b' } });
  google.log({ ...line, at: at - MINUTE, text: 'long before' });
  const [cluster] = await read();
  expect(await source.requestLog(cluster?.handle as string)).toEqual(['2027-01-02T11:49:59.980Z INFO loading cart']);
});

test('counts no event twice when the server chooses wider buckets', async () => {
  const { google, read } = await start();
  google.errorReporting.settings.narrowestBucket = 15 * MINUTE;
  let counted = total(await read());
  for (let run = 0; run < 16; run++) {
    if (run < 10) google.log({ service: 'shop', text: TEXT, at: Date.now() });
    advance(5 * MINUTE);
    counted += total(await read());
  }
  expect(counted).toBe(10);
});

test('a steady error does not look like a burst after a gap', async () => {
  const { google, read } = await start();
  await read();
  for (let step = 0; step < 400; step++)
    google.log({ service: 'shop', text: TEXT, at: Date.now() + step * 10 * MINUTE });
  advance(3 * DAY);
  const clusters = await read();
  expect(total(clusters)).toBe(400);
  expect(Math.max(...clusters.flatMap(({ ticks }) => ticks.map(({ count }) => count)))).toBeLessThanOrEqual(3);
});

test("links a group to its issue once, keeping the group's status and other links", async () => {
  const { google, read, source } = await start();
  google.log({ service: 'shop', text: TEXT, group: 'CAbc', location: 'europe-west1' });
  const [cluster] = await read();
  const name = 'projects/acme-prod/locations/europe-west1/groups/CAbc';
  const theirs = { url: 'https://tracker.example/7' };
  google.errorReporting.groups.set(name, {
    name,
    groupId: 'CAbc',
    resolutionStatus: 'ACKNOWLEDGED',
    trackingIssues: [theirs],
  });
  const url = 'https://github.com/acme/shop/issues/1';
  google.errorReporting.fail('lost', { times: 1, when: /^PUT/ });
  await source.linkBack(cluster?.handle as string, url);
  await source.linkBack(cluster?.handle as string, url);
  expect(google.errorReporting.groups.get(name)).toMatchObject({
    resolutionStatus: 'ACKNOWLEDGED',
    trackingIssues: [theirs, { url }],
  });
});

test("gives the other lines of the sample's request, from its own service only", async () => {
  const { google, read, source } = await start({ routes: [{ match: 'shop', repo: 'acme/shop' }] });
  const at = Date.parse('2027-01-02T11:50:00Z');
  const request = { trace: 'a" OR trace!="', service: 'shop', severity: 'INFO' };
  google.log({ ...request, at, text: TEXT, severity: 'ERROR' });
  google.log({ ...request, at: at - 20, json: { message: 'loading cart', items: [1] } });
  google.log({ ...request, at: at - 30, text: `signed in as ${'ann'}@example.com` });
  google.log({ ...request, at: at - 40, request: { status: 500, requestMethod: 'GET', requestUrl: 'https://x/cart' } });
  google.log({ ...request, at: at - 10, text: 'of an unrouted service', service: 'vault' });
  google.log({ ...request, at: at - 10, text: 'of another request', trace: 'b' });
  google.logging.settings.emptyFirstPage = true;
  const [cluster] = await read();
  expect(await source.requestLog(cluster?.handle as string)).toEqual([
    '2027-01-02T11:49:59.960Z INFO HTTP 500 GET /cart',
    expect.stringMatching(/^2027-01-02T11:49:59.970Z INFO signed in as (?!ann)/),
    '2027-01-02T11:49:59.980Z INFO loading cart',
  ]);
});
