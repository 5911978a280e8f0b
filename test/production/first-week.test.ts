import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scratch } from '../support/process.ts';
import { CART_ERROR, deploy, FILES } from './deployment.ts';

const PAGE = readFileSync('docs/first-week.md', 'utf8');
const [FILE_ISSUES, PROPOSE_FIXES] = [...PAGE.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text));
const NOISE = 'Error: The client hung up\n    at serve (/app/src/server.js:9:1)';

test('the steps of docs/first-week.md, in order', async () => {
  const { github, gemini, config, command, occur, triage, resolve, cards } = await deploy();
  const [checkout, payments] = ['checkout', 'payments'].map((name) =>
    github.createRepo(`acme/${name}`, { files: FILES, protection: 'none' }),
  );
  const [file, page] = ['logmend.yaml', 'report.html'].map((name) => join(scratch(), name));
  await command(
    'init',
    '--config',
    file,
    '--project',
    'acme-prod',
    '--repo',
    'acme/checkout',
    '--app-id',
    '1',
    '--yes',
  );
  const written = parse(readFileSync(file, 'utf8'));
  const routes = [...written.routes, { match: 'payments', repo: 'acme/payments' }];
  Object.assign(config, { triage: written.triage, resolve: written.resolve, routes });
  const edit = (route: number, settings: object) => Object.assign(config.routes[route], settings);
  const stages = () => gemini.requests.map(({ stage }) => stage).filter(Boolean);
  async function anHour() {
    for (const service of ['checkout', 'checkout-staging', 'payments', 'mail']) occur(CART_ERROR, 3, { service });
    occur(NOISE, 3, { service: 'checkout' });
    await triage();
    await resolve();
  }
  async function doctorSays() {
    const { checks } = JSON.parse((await command('doctor', '--json')).stdout);
    process.exitCode = 0;
    return checks.flatMap(({ status, check }: Record<string, string>) => (status === 'ok' ? [] : `${status} ${check}`));
  }

  // 1. Read the dry run.
  await anHour();
  const { stdout } = await command('report', '--html', page);
  expect(stdout).toMatch(/3 bugs, 3 fixes proposed.*dry run.*mail \(3 errors\)/s);
  expect(readFileSync(page, 'utf8')).toContain('cart.items?.length');
  expect([github.writes, cards(), await doctorSays()]).toEqual([[], [], ['warning routes']]);
  const paid = stages();

  // 2. Quieten it, and 3. file issues in one repository.
  const quieter = { grouping: { ignore: ['client hung up'] } };
  Object.assign(config, structuredClone(FILE_ISSUES));
  edit(0, quieter);
  await anHour();
  expect([checkout.issues.length, payments.issues.length, cards().length]).toEqual([1, 0, 1]);
  expect(checkout.item(1).labels).toEqual(expect.arrayContaining(['auto/fix', 'env:production', 'env:staging']));
  expect(checkout.comments(1).join()).not.toContain('diff --git');

  // 4. Let it propose fixes: first as patches, then as pull requests.
  Object.assign(config, PROPOSE_FIXES);
  await anHour();
  expect([checkout.item(1).labels.includes('auto/patch'), checkout.pulls]).toEqual([true, []]);
  edit(0, { push: 'branch' });
  expect(await doctorSays()).toContain('failed review');
  checkout.settings.protection = 'ruleset';
  expect(await doctorSays()).toEqual(['warning routes']);
  await anHour();
  expect([checkout.item(1).labels.includes('auto/patch'), checkout.pulls.length]).toEqual([false, 1]);

  // 5. Add the other repository, and stop a half.
  edit(1, { mode: undefined });
  await anHour();
  expect(payments.issues.map(({ labels }) => labels.includes('auto/patch'))).toEqual([true]);
  config.resolve = { mode: 'off' };
  github.requests.length = 0;
  await resolve();
  expect([github.requests, stages()]).toEqual([[], paid]);
}, 300_000);
