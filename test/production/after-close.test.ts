// What the logs mean for an issue that is closed, whoever closed it and however.
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/config/durations.ts';
import { CART_ERROR, deploy, FILES, verdict } from './deployment.ts';

const BY_HAND = { 'src/cart.js': FILES['src/cart.js'].replace('cart.items', '(cart.items ?? [])') };
const running = (commit: string | undefined) => ({ revision: `shop-00002-${commit?.slice(0, 12)}` });

test("another bot's close is undone once when the error grows, and its second stands", async () => {
  const { github, shop, filed, occur, triage, said, cards } = await deploy();
  const issue = await filed();
  const staleBot = github.person(shop, 'stale[bot]');
  const states = [];
  for (const _close of [1, 2]) {
    staleBot.close(1, 'not_planned');
    await triage();
    occur(CART_ERROR, 200);
    await triage();
    states.push(issue.state);
  }
  expect([states, said()]).toEqual([['open', 'closed'], ['revived']]);
  expect(cards().slice(1)).toEqual([expect.stringContaining('Another bot closed it')]);
});

test.each(['pull request', 'commit'])("a person's %s is followed like logmend's own fix", async (how) => {
  const { shop, writer, filed, occur, pass, triage, said, cards } = await deploy();
  const issue = await filed();
  const pushed = writer.push(how === 'commit' ? 'main' : 'mine', BY_HAND, { message: 'Mend the cart\n\nFixes #1' });
  const commit = how === 'commit' ? pushed : writer.merge(writer.openPull({ branch: 'mine', body: 'Fixes #1' }).number);
  pass(MINUTE);
  occur(CART_ERROR, 90, running(commit));
  await triage();
  expect([issue.state, said()]).toEqual(['open', ['regression']]);
  expect(shop.comments(1).join()).toContain(`the fix in ${how === 'commit' ? commit.slice(0, 12) : '#2'}`);
  expect(cards().at(-1)).toContain('Regression');
});

test('code that the fixer called right reopens the issue when it fails, and older code does not', async () => {
  const { shop, writer, model, filed, occur, pass, triage, resolve, said } = await deploy();
  const old = shop.git.tip('main');
  const main = writer.push('main', BY_HAND);
  const issue = await filed();
  model.fix = { calls: [verdict('close', { evidence: ['src/cart.js:2'] })] };
  await resolve();
  const states = [];
  for (const commit of [old, main]) {
    pass(MINUTE);
    occur(CART_ERROR, 5, running(commit));
    await triage();
    states.push(issue.state);
  }
  expect([states, said()]).toEqual([
    ['closed', 'open'],
    ['closed', 'regression'],
  ]);
  expect(issue.labels).toEqual(expect.arrayContaining(['auto/regression', 'needs-human']));
});

test.each([
  ['an older revision', true],
  ['a job whose logs name no commit', false],
])('a fix that %s still lacks is no regression, and after a week that is said once', async (_what, namesCommit) => {
  const { shop, writer, filed, occur, watch, resolve, said, cards } = await deploy();
  const old = namesCommit ? running(shop.git.tip('main')) : {};
  const issue = await filed();
  await resolve();
  writer.merge(2);
  await watch(6, () => occur(CART_ERROR, 3, old));
  expect(said()).toEqual(['pull']);
  await watch(4, () => occur(CART_ERROR, 3, old));
  expect([issue.state, said()]).toEqual(['closed', ['pull', 'undeployed']]);
  expect(cards().filter((card) => card.includes('Fix not deployed'))).toHaveLength(1);
  await watch(6);
  expect(said().at(-1)).toBe('verified');
});

test('where no commit is known, an error that had stopped and is back is a regression', async () => {
  const { shop, writer, filed, occur, watch, triage, resolve } = await deploy();
  const issue = await filed();
  await resolve();
  writer.merge(2);
  await watch(6);
  occur(CART_ERROR, 5, { revision: 'shop-00002-new' });
  await triage();
  expect([issue.state, shop.comments(1).at(-1)]).toEqual(['open', expect.stringContaining('had stopped, and is back')]);
});

test('a fix that is merged ten minutes after its issue was closed by hand is followed', async () => {
  const { shop, writer, filed, occur, pass, command, watch, triage, resolve, said } = await deploy();
  const issue = await filed();
  await resolve();
  writer.close(1);
  pass(10 * MINUTE);
  await command('resolve');
  const commit = writer.merge(2);
  await resolve();
  await watch(2);
  occur(CART_ERROR, 3, running(commit));
  await triage();
  expect([issue.state, said(), shop.comments(2)]).toEqual(['open', ['pull', 'verified', 'regression'], []]);
});

test('a patch needs no branch protection, and its commit closes the issue, which is then verified', async () => {
  const { shop, writer, filed, watch, resolve } = await deploy({ route: {}, repo: { protection: 'none' } });
  const issue = await filed();
  await resolve();
  writer.applyPatch(/^```diff\n([\s\S]*\n)```$/m.exec(shop.comments(1)[0])?.[1] as string);
  expect([issue.state, shop.readFile('main', 'src/cart.js')]).toEqual(['closed', expect.stringContaining('?? 0')]);
  await watch(2);
  expect(issue.labels).toContain('auto/verified');
});

test('a dry run needs no branch protection', async () => {
  const { github, filed, resolve, output } = await deploy({
    repo: { protection: 'none' },
    config: { resolve: { mode: 'dry-run' } },
  });
  expect((await filed()).body).toContain('once `resolve.mode` is `live`');
  github.requests.length = 0;
  await resolve();
  expect([github.writes, output.join('')]).toEqual([[], expect.stringContaining('would label an issue')]);
});

test('a new bug in the fixed function is linked, and the fix is not called verified', async () => {
  const { shop, writer, filed, occur, pass, watch, triage, resolve, said } = await deploy();
  const issue = await filed();
  await resolve();
  writer.merge(2);
  pass(HOUR);
  occur(CART_ERROR.replace("'length'", "'price'"));
  await triage();
  await watch(2);
  expect([said(), issue.labels.includes('auto/verified')]).toEqual([['pull', 'moved'], false]);
  expect(shop.item(3).timeline.map(({ source }) => source?.item)).toContain(issue);
});

test('what a person closed as completed gets a comment and a card when it goes on, and when it grows', async () => {
  const { writer, filed, occur, pass, triage, said, cards } = await deploy();
  const issue = await filed();
  writer.close(1);
  for (const events of [3, 3, 3, 40, 400]) {
    pass(2 * DAY);
    occur(CART_ERROR, events);
    await triage();
  }
  expect([issue.state, said()]).toEqual(['closed', ['persists', 'persists']]);
  expect(cards().slice(1)).toEqual([expect.stringContaining('goes on'), expect.stringContaining('grown tenfold')]);
});
