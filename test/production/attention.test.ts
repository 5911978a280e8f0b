// What the report and doctor show of all that no open issue does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../src/config/durations.ts';
import { scratch } from '../support/process.ts';
import { CART_ERROR, deploy, SHIP_ERROR } from './deployment.ts';

async function deployment(options?: Parameters<typeof deploy>[0]) {
  const parts = await deploy(options);
  async function report() {
    const file = join(scratch(), 'report.html');
    const json = JSON.parse((await parts.command('report', '--json', '--html', file)).stdout);
    return { ...json, page: readFileSync(file, 'utf8'), text: (await parts.command('report')).stdout };
  }
  async function warnings() {
    const { checks } = JSON.parse((await parts.command('doctor', '--json')).stdout);
    return checks.flatMap(({ status, check, detail, remedy }: Record<string, string>) =>
      status === 'ok' ? [] : `${status} ${check}: ${detail} -> ${remedy}`,
    );
  }
  return { ...parts, report, warnings };
}

test('a service with no route is shown until it has one, as text', async () => {
  const { config, command, occur, pass, report, warnings } = await deployment();
  occur(CART_ERROR, 900, { service: 'billing' });
  occur(CART_ERROR, 1, { service: '<b>mail' });
  occur(CART_ERROR, 5, { service: 'logmend-triage' });
  pass(HOUR);
  expect(await warnings()).toEqual([expect.stringContaining('warning routes: no route takes billing (900 errors)')]);
  await command('triage');
  pass(DAY);
  const { attention, page, text } = await report();
  expect(attention.unrouted).toEqual([
    { service: 'billing', count: 900 },
    { service: '<b>mail', count: 1 },
  ]);
  expect([text, page]).toEqual(Array(2).fill(expect.stringMatching(/Needs attention.*billing \(900 errors\)/s)));
  expect(page).not.toContain('<b>mail');
  expect(await warnings()).toHaveLength(1);

  config.routes.push({ match: '*', service: 'others', repo: 'acme/shop' });
  expect([(await report()).attention.unrouted, await warnings()]).toEqual([[], []]);
});

test('the caps that hold up a repository are named, and each issue has its status', async () => {
  const { occur, triage, resolve, report, warnings } = await deployment({
    config: { triage: { maxPerDay: 2 }, resolve: { maxOpenPullRequests: 1 } },
  });
  occur(CART_ERROR, 9);
  occur(SHIP_ERROR, 6);
  occur(SHIP_ERROR.replace('ship', 'pack'));
  await triage();
  await resolve();
  await resolve();
  expect(await warnings()).toEqual([
    expect.stringMatching(
      /^warning work: 1 issue .*cap of 1 open pull request.* 1 bug .*2 issues a day.*-> Merge or close/,
    ),
  ]);
  const { bugs, attention, text } = await report();
  expect(bugs.map(({ status, act }: Record<string, string>) => [status, act])).toEqual([
    ['pull_request', expect.stringContaining('Review #3')],
    ['blocked', 'Merge or close one of them.'],
    ['unfiled', undefined],
  ]);
  expect([attention.blocked, text]).toMatchObject([
    [{ repo: 'acme/shop', issues: 1 }],
    expect.stringContaining('Review #3'),
  ]);
});

test('a fix that is not deployed and a closed bug that grows are listed', async () => {
  const { writer, filed, occur, triage, resolve, pass, report } = await deployment();
  await filed();
  await resolve();
  writer.merge(2);
  occur(SHIP_ERROR);
  await triage();
  writer.close(3, 'not_planned');
  await resolve();
  for (let day = 0; day < 8; day++) {
    pass(DAY - HOUR);
    occur(CART_ERROR);
    occur(SHIP_ERROR, day === 7 ? 40 : 3);
    await triage();
  }
  expect((await report()).attention).toMatchObject({
    undeployed: [{ number: 1 }],
    growing: [{ number: 3, events: 64 }],
  });
});

test("an outage's errors are one row, and are counted once", async () => {
  const { occur, triage, report } = await deployment({ config: { triage: { mode: 'dry-run' } } });
  for (const site of ['load', 'save', 'find'])
    occur(`Error: connect ECONNREFUSED 10.0.0.5:6379\n    at ${site} (/app/src/cache.js:2:21)`);
  await triage();
  const { events, bugs, page } = await report();
  expect([events, bugs]).toMatchObject([
    9,
    [{ status: 'incident', title: 'Outage: calls to Redis fail in 1 service' }],
  ]);
  expect(page).toContain('<td><code>shop</code></td>');
});

test('doctor recommends Log Analytics for a week after the default source had to sample', async () => {
  const { google, triage, pass, warnings } = await deployment();
  google.log({ service: 'shop', text: CART_ERROR, at: Date.now(), every: 50 });
  await triage();
  google.logs.length = 0;
  expect(await warnings()).toEqual([expect.stringMatching(/took a sample.*-> .*log-analytics/)]);
  pass(8 * DAY);
  expect(await warnings()).toEqual([]);
});
