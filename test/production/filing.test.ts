import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/config/durations.ts';
import { CART_ERROR, deploy, SHIP_ERROR, triageAs } from './deployment.ts';

test('a bug gets one issue with its logs, source and suspect commit, a card, and a link back', async () => {
  const { google, writer, filed, cards, output } = await deploy({ route: { labels: ['team/shop'] } });
  const suspect = writer.push('main', {
    'src/cart.js': 'export function total(cart) {\n  return 1 * cart.items.length;\n}\n',
  });
  const issue = await filed();

  expect(issue.labels).toEqual([
    'auto/fix',
    expect.stringMatching(/^auto\/fp:[0-9a-f]{10}$/),
    'env:production',
    'team/shop',
  ]);
  expect(issue.body).toContain('[logs](https://console.cloud.google.com/');
  expect(issue.body).toContain(`/blob/${suspect}/src/cart.js#L2`);
  expect(issue.body).toMatch(new RegExp(`Suspect commit: .*/commit/${suspect}\\) by \`writer\``));
  expect(issue.body).toMatch(/_Cost: \$0\.\d+ for 1 call to `gemini-3.5-flash-lite`/);
  expect(cards()).toEqual([expect.stringContaining('/acme/shop/issues/1')]);
  expect([...google.errorReporting.groups.values()][0].trackingIssues).toEqual([
    { url: expect.stringMatching(/issues\/1$/) },
  ]);
  const logged = output
    .join('')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(logged).toContainEqual(
    expect.objectContaining({ message: 'model usage', usd: expect.any(Number), cacheRead: 0 }),
  );
  expect(logged.at(-1)).toMatchObject({ message: 'run finished', job: 'triage' });
});

test('the threshold is three events in 65 minutes, or events on four days of seven', async () => {
  const { shop, occur, triage, pass } = await deploy();
  for (let night = 1; night <= 4; night++) {
    expect(shop.issues).toHaveLength(0);
    occur(CART_ERROR, 2);
    await triage();
    pass(DAY - HOUR);
  }
  expect(shop.issues).toHaveLength(1);
});

test('listings that lag make no second issue, in a row, at once or with the store emptied', async () => {
  const { github, google, gemini, shop, occur, pass, command } = await deploy();
  github.faults.listingLag = 8 * MINUTE;
  occur();
  pass(30 * MINUTE);
  await Promise.all([command('triage'), command('triage')]);
  await command('triage');
  await Promise.all([command('triage'), command('triage')]);
  google.storage.objects.clear();
  await command('triage');
  expect(shop.issues).toHaveLength(1);
  expect(gemini.requests).toHaveLength(1);
});

test('a closed issue on the third page is found, and a page that fails makes bugs unknown, not new', async () => {
  const { github, google, shop, writer, filed, occur, triage, pass, command } = await deploy();
  shop.seedIssues(125);
  await filed();
  writer.close(126, 'not_planned');
  shop.seedIssues(124);
  shop.labels.clear();

  for (const failing of [true, false]) {
    google.storage.objects.clear();
    occur();
    if (failing) {
      github.fail(/^GET .*\/issues\?.*page=2/, { times: 10 });
      pass(HOUR);
      expect((await command('triage')).status).toBe(1);
      github.heal();
    } else await triage();
    expect(shop.issues).toHaveLength(250);
  }
  expect(shop.item(126).state).toBe('closed');
});

test.each([true, false])(
  'a create that answers 502 (took effect: %s) ends as one issue, triaged once',
  async (afterEffect) => {
    const { github, gemini, shop, occur, pass, command, triage, said, model } = await deploy();
    model.triage = triageAs('benign');
    github.faults.listingLag = 8 * MINUTE;
    github.fail(/^POST .*\/issues$/, { afterEffect });
    occur();
    pass(30 * MINUTE);
    expect((await command('triage')).status).toBe(1);
    pass(5 * MINUTE);
    await command('triage');
    expect(shop.issues).toHaveLength(afterEffect ? 1 : 0);
    await triage();
    expect(shop.issues).toMatchObject([{ state: 'closed', reason: 'not_planned' }]);
    expect(said()).toEqual(['triaged']);
    expect(gemini.requests).toHaveLength(1);
  },
);

test('a source that is down closes nothing, is reported once, and its window is read later', async () => {
  const { google, shop, filed, occur, pass, command, triage, cards } = await deploy({
    config: { triage: { staleDays: 1 } },
  });
  await filed();
  pass(DAY);
  occur(CART_ERROR, 1);
  occur(SHIP_ERROR);
  google.errorReporting.fail(503, { when: /groupStats/ });
  for (const _run of [1, 2]) {
    pass(HOUR);
    expect((await command('triage')).status).toBe(1);
  }
  expect(shop.issues).toMatchObject([{ state: 'open' }]);
  expect(google.errorReporting.reports).toMatchObject(
    [1, 2].map(() => ({ serviceContext: { service: 'logmend-triage' } })),
  );
  expect(cards().filter((card) => card.includes('logmend triage failed'))).toHaveLength(1);

  google.errorReporting.clear();
  await triage();
  expect(shop.issues).toMatchObject([{ state: 'open' }, { state: 'open' }]);
});

test('a failed clone leaks no token, and the bug is filed untriaged and triaged later', async () => {
  const { github, google, gemini, shop, occur, pass, command, triage, resolve, said, output, cards, model } =
    await deploy();
  github.faults.cloneEchoesToken = true;
  occur();
  pass(HOUR);
  expect((await command('triage')).status).toBe(1);
  expect(shop.item(1).labels).toContain('auto/untriaged');

  github.faults.cloneEchoesToken = false;
  model.triage = triageAs('bug', 'The list is missing on new carts.');
  await triage();
  expect(shop.item(1).labels).toContain('auto/fix');
  expect(shop.item(1).labels).not.toContain('auto/untriaged');
  await resolve();
  expect(said()).toEqual(['triaged', 'pull']);
  expect(gemini.requests.at(-1)?.sent[0]).toContain('The list is missing on new carts.');

  const stored = [...google.storage.objects.values()].map(({ text }) => text);
  const everything = JSON.stringify([
    output,
    cards(),
    stored,
    google.errorReporting.reports,
    gemini.requests,
    github.writes,
  ]);
  for (const token of github.tokens.keys()) {
    expect(everything).not.toContain(token.slice(-30));
    expect(everything).not.toContain(btoa(`x-access-token:${token}`));
  }
});

test('a provider that fails, and a spent budget, leave plain issues and no outcome', async () => {
  const { shop, gemini, config, model, occur, pass, command, triage, resolve, said } = await deploy();
  model.triage = { error: { status: 403, message: 'Permission denied.' } };
  occur(CART_ERROR);
  occur(SHIP_ERROR);
  pass(HOUR);
  expect((await command('triage')).stderr).toContain('Permission denied.');
  expect(shop.issues.map(({ labels }) => labels[0])).toEqual(['auto/untriaged', 'auto/untriaged']);
  expect(gemini.requests).toHaveLength(1);

  pass(DAY - (Date.now() % DAY));
  Object.assign(config, { dailyUsd: 0.1 });
  model.triage = { ...triageAs('bug'), usage: { input: 200_000, cacheRead: 0, cacheWrite: 0, output: 0 } };
  await triage();
  await resolve();
  const outcomes = shop.issues.map(({ labels, number }) => [labels.includes('auto/fix'), said(number)]);
  expect(outcomes.sort()).toEqual([
    [false, []],
    [true, ['triaged']],
  ]);
  expect(gemini.requests).toHaveLength(2);
});

test('a public repository is refused unless its route opts in, and does not stop the others', async () => {
  const routes = [
    { match: 'docs', repo: 'acme/docs' },
    { match: 'shop', repo: 'acme/shop' },
  ];
  const { github, shop, config, occur, pass, command, triage } = await deploy({ config: { routes } });
  const docs = github.createRepo('acme/docs', { public: true });
  occur(SHIP_ERROR, 9, { service: 'docs' });
  occur();
  pass(HOUR);
  expect(await command('triage')).toMatchObject({ status: 1, stderr: expect.stringContaining('allowPublic') });
  expect([docs.issues.length, shop.issues.length]).toEqual([0, 1]);

  Object.assign(config.routes[0], { allowPublic: true });
  await triage();
  expect(docs.issues).toHaveLength(1);
});

test('a new environment adds a label, counts are one comment, and growth is one card', async () => {
  const routes = ['staging', 'production'].map((env) => ({
    match: `shop-${env}`,
    service: 'shop',
    env,
    repo: 'acme/shop',
  }));
  const { shop, occur, pass, triage, cards } = await deploy({ config: { routes } });
  occur(CART_ERROR, 3, { service: 'shop-staging' });
  await triage();
  for (const _day of [1, 2]) {
    pass(DAY);
    occur(CART_ERROR, 2, { service: 'shop-production' });
    await triage();
  }
  occur(CART_ERROR, 40, { service: 'shop-staging' });
  await triage();
  await triage();

  expect(shop.issues).toHaveLength(1);
  expect(shop.item(1).labels).toEqual(expect.arrayContaining(['env:staging', 'env:production']));
  expect(shop.comments(1)).toEqual([expect.stringContaining('47 events (43 in `staging`, 4 in `production`)')]);
  expect(cards().slice(1)).toEqual([
    expect.stringContaining('reached production'),
    expect.stringContaining('grown tenfold'),
  ]);
});

test('a dry run writes nothing and pays once, and going live files what still occurs', async () => {
  const dry = { mode: 'dry-run' };
  const { github, gemini, shop, config, occur, triage, resolve, cards, output, command } = await deploy({
    config: { triage: dry, resolve: dry },
  });
  occur(CART_ERROR);
  await triage();
  await resolve();
  expect(gemini.requests.map(({ stage }) => stage)).toEqual(['triage', 'fix']);
  occur(CART_ERROR);
  await triage();
  await resolve();
  expect(gemini.requests).toHaveLength(2);
  expect([github.writes, cards()]).toEqual([[], []]);
  expect([...github.tokens.values()].flatMap(({ permissions }) => Object.values(permissions))).not.toContain('write');
  expect(output.join('')).toContain('would open an issue');
  expect((await command('report', '--json')).stdout).toContain('A cart has no items');

  config.triage.mode = 'live';
  occur(CART_ERROR);
  await triage();
  expect(shop.issues).toHaveLength(1);
});

test('a route stays in dry run while another is live, and a half that is off does nothing', async () => {
  const routes = [
    { match: 'billing', repo: 'acme/shop', folder: 'billing', mode: 'dry-run' },
    { match: 'shop', repo: 'acme/shop', folder: 'src' },
  ];
  const { github, shop, occur, triage, resolve, gemini } = await deploy({
    config: { routes, resolve: { mode: 'off' } },
  });
  occur(SHIP_ERROR, 3, { service: 'billing' });
  occur(CART_ERROR);
  occur(CART_ERROR, 3, { service: 'unrouted' });
  await triage();
  expect(shop.issues.map(({ body }) => body)).toEqual([expect.stringContaining('at total')]);
  expect(gemini.requests).toHaveLength(2);
  github.requests.length = 0;
  await resolve();
  expect(github.requests).toEqual([]);
});

test('an outage is one incident, and after its hold only the errors that go on are filed', async () => {
  const { shop, occur, pass, triage, said } = await deploy({
    route: { service: undefined },
    config: { triage: { outage: { bugs: 4 } } },
  });
  const burst = (names: string[]) => {
    for (const name of names) occur(CART_ERROR.replace('total', name), 3, { service: `shop-${name}` });
  };
  burst(['web', 'api', 'jobs', 'mail']);
  await triage();
  expect(shop.issues.map(({ labels }) => labels[0])).toEqual(Array(4).fill('auto/fix'));

  pass(DAY);
  burst(['cart', 'search', 'login', 'pay', 'feed']);
  await triage();
  await triage();
  expect(shop.issues.slice(4)).toMatchObject([
    { title: expect.stringContaining('Outage: 5 new errors in 5 services') },
  ]);

  pass(2 * HOUR);
  burst(['pay']);
  pass(30 * MINUTE - HOUR);
  await triage();
  expect(shop.issues.slice(5).map(({ body }) => body)).toEqual([expect.stringContaining('at pay')]);
  expect(said(5)).toEqual(['released']);
  expect(shop.comments(5)[0]).toContain('shop-login');
});
