// Where GitHub runs no tests on a fix, or will not take it.
import { expect, test } from 'vitest';
import { HOUR } from '../../src/config/durations.ts';
import { deploy, FILES } from './deployment.ts';

const WORKFLOW = '.github/workflows/ci.yml';
const files = { ...FILES, [WORKFLOW]: 'on: pull_request\n' };
const CLA = { name: 'cla', result: 'success', kind: 'status' } as const;

test('a pull request whose tests never ran is not green, and its issue says why', async () => {
  const { shop, filed, resolve, status } = await deploy({
    repo: { files },
    config: { resolve: { ciWaitMinutes: 600 } },
  });
  await filed();
  await resolve();
  const { pull } = shop.pull(2);
  for (const [result, why] of [
    [undefined, 'its workflow was never started'],
    ['action_required', 'a workflow awaits approval. Approve the run on #2.'],
    ['startup_failure', 'a workflow failed to start'],
    ['cancelled', 'a workflow was cancelled'],
  ]) {
    shop.setChecks(pull.head, result ? [CLA, { name: 'test', result, kind: 'jobless' }] : [CLA]);
    await resolve();
    expect([pull.draft, status()]).toEqual([true, expect.stringContaining(why as string)]);
  }
  shop.setChecks(pull.head, [CLA, { name: 'test', result: 'success' }]);
  await resolve();
  expect([pull.draft, status()]).toEqual([false, expect.stringContaining('waits for a review')]);
});

test("a private repository that runs no fork's workflows is named, also once the wait for CI is over", async () => {
  const { github, shop, filed, pass, resolve, status } = await deploy({
    repo: { files },
    route: { push: 'fork', forkOwner: 'acme' },
  });
  github.fork(shop, 'acme');
  await filed();
  await resolve();
  shop.setChecks(shop.pull(2).pull.head, [CLA]);
  await resolve();
  expect([shop.pull(2).pull.draft, status()]).toEqual([true, expect.stringContaining('runs no workflow for a fork')]);
  pass(3 * HOUR);
  await resolve();
  expect(shop.comments(2)).toEqual([expect.stringContaining('nothing has tested it')]);
  expect(status()).toContain('runs no workflow for a fork');
});

test('a branch that GitHub takes for a change to workflows waits, and is paid for once', async () => {
  const { shop, gemini, writer, filed, pass, resolve, status } = await deploy({
    repo: { files },
    route: { push: 'branch', base: 'release' },
  });
  writer.createBranch('release');
  const change = { [WORKFLOW]: 'on: [push, pull_request]\n' };
  writer.push('main', change);
  const issue = await filed();
  await resolve();
  const calls = gemini.requests.length;
  for (let run = 0; run < 3; run++) {
    pass(HOUR);
    await resolve();
  }
  expect(status()).toMatch(/refuses the fix's branch.*bring the base branch up to date/);
  expect(issue.labels).not.toContain('needs-human');

  writer.push('release', change);
  pass(HOUR);
  await resolve();
  expect([shop.pulls.length, gemini.requests.length]).toEqual([1, calls]);
});

test('a private fork in another account is named as the obstacle', async () => {
  const { github, shop, filed, resolve, status } = await deploy({ route: { push: 'fork', forkOwner: 'acme-bots' } });
  github.fork(shop, 'acme-bots');
  await filed();
  await resolve();
  expect([shop.pulls, status()]).toEqual([[], expect.stringContaining('private fork in another account')]);
});
