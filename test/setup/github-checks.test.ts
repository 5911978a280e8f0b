import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/load.ts';
import { checkGitHub } from '../../src/setup/github-checks.ts';
import { judgeWorkflows } from '../../src/setup/workflows.ts';
import { githubApp } from '../../src/tracker/github/app.ts';
import { setUp } from '../github/harness.ts';
import type { GitHub } from '../stand-ins/github/server.ts';

const log = { info: () => {}, warn: () => {}, error: () => {} };
const PUSH = { push: 'branch' };
const CHECKOUT = `jobs: {test: {steps: [{with: {ref: "\${{ github.event.pull_request.head.sha }}"}}]}}`;

/** What doctor finds wrong, a line each. */
async function problems(github: GitHub, route = {}, settings = {}) {
  const config = parseConfig({
    routes: [{ match: 'shop', repo: 'acme/shop', ...route }],
    resolve: { mode: 'live' },
    ...settings,
  });
  const findings = await checkGitHub(config, () => githubApp({ ...github, endpoints: github.endpoints, log }));
  expect(github.writes).toEqual([]);
  return findings.filter(({ status }) => status !== 'ok').map((one) => `${one.status} ${one.check}: ${one.detail}`);
}

describe("doctor's view of a repository", () => {
  it.each([
    [{ installed: false }, {}, 'failed installed: the App is not installed'],
    [{}, { otherRepos: ['acme/absent'] }, 'failed installed: the App is not installed'],
    [{ public: true }, {}, 'failed private'],
    [{ hasIssues: false }, {}, 'failed issues: issues are off'],
    [{ archived: true }, {}, 'failed issues: the repository is archived'],
    [{ protection: 'free-plan' }, PUSH, 'failed review: main demands no approving review'],
    [{ protection: 'none' }, { ...PUSH, mode: 'dry-run' }, 'warning review: main demands no approving review'],
    [{ appCanBypass: true }, PUSH, 'failed review: the App can bypass'],
    [{ protection: 'classic', appCanBypass: true }, PUSH, 'failed review: the App can bypass'],
    [{ dismissesStale: false }, PUSH, 'warning review: main does not dismiss stale approvals'],
    [{ protection: 'classic', dismissesStale: false }, PUSH, 'warning review: main does not dismiss stale approvals'],
    [{}, { base: 'develop' }, 'failed review: there is no branch develop'],
    [{ autoMerge: true }, {}, 'warning auto-merge'],
    [
      { files: { '.github/workflows/ci.yml': `on: pull_request_target\n${CHECKOUT}` } },
      { push: 'branch' },
      'failed workflows',
    ],
    [{}, { push: 'fork', forkOwner: 'acme-bots' }, 'failed fork'],
  ])('with %j and the route %j is: %s', async (options, route, problem) => {
    const { github } = await setUp(options as object);
    expect(await problems(github, route)).toEqual([expect.stringContaining(problem)]);
  });

  it('accepts a fork, and a public repository that its route allows', async () => {
    const { github, shop } = await setUp({ public: true, protection: 'classic' });
    github.fork(shop, 'acme-bots');
    expect(await problems(github, { allowPublic: true, push: 'fork', forkOwner: 'acme-bots' })).toEqual([]);
  });

  it('asks no protection where fixes are patches', async () => {
    const { github } = await setUp({ protection: 'free-plan' });
    expect(await problems(github)).toEqual([]);
  });

  it('takes a private fork only in the same organisation', async () => {
    const { github, shop } = await setUp();
    for (const owner of ['acme', 'acme-bots']) github.fork(shop, owner);
    expect(await problems(github, { push: 'fork', forkOwner: 'acme' })).toEqual([]);
    expect(await problems(github, { push: 'fork', forkOwner: 'acme-bots' })).toEqual([
      expect.stringContaining('failed fork'),
    ]);
  });

  it.each([
    [{ run: true }, []],
    [{}, ["warning fork CI: a fork's pull requests run no workflow, so fixes are not tested"]],
    [{ run: true, approval: true }, ["warning fork CI: a fork's workflows wait for approval"]],
    [{ run: true, secrets: true }, ["failed fork CI: a fork's unreviewed code is given secrets"]],
    [{ run: true, writeToken: true }, ["failed fork CI: a fork's unreviewed code is given a write token"]],
  ])("reads how a private repository runs a fork's workflows: %j", async (forkWorkflows, found) => {
    const { github, shop } = await setUp({ forkWorkflows, files: { '.github/workflows/ci.yml': 'on: pull_request' } });
    github.fork(shop, 'acme');
    expect(await problems(github, { push: 'fork', forkOwner: 'acme' })).toEqual(found);
  });

  it('only warns of a new name, and of no review where nothing is fixed', async () => {
    const { github, shop } = await setUp({ protection: 'none' });
    shop.rename('acme/store');
    expect(await problems(github, PUSH, { resolve: { mode: 'off' } })).toEqual([
      'warning installed: it has been renamed or moved',
      'warning review: main demands no approving review',
    ]);
  });
});

describe("doctor's view of the App", () => {
  it('names missing and excess permissions, and still checks what it can', async () => {
    const { github } = await setUp({ public: true, protection: 'classic' });
    const { administration: _, ...others } = github.app.permissions;
    github.app.permissions = { ...others, workflows: 'write', checks: 'write' };
    expect(await problems(github, PUSH)).toEqual([
      'failed permissions: missing administration: read; more than needed: checks: write, workflows: write',
      expect.stringContaining('failed private'),
      expect.stringMatching(/^failed review: .*not accessible by integration/),
    ]);
  });

  it('sees permissions that an installation has not accepted, a suspension, and the key of another App', async () => {
    const { github } = await setUp();
    github.app.accepted = { ...github.app.permissions, issues: 'read' };
    expect(await problems(github)).toEqual(['failed installed: the installation has not accepted issues: write']);
    github.app.suspended = true;
    expect(await problems(github)).toEqual(['failed installed: the App is suspended']);
    github.appId++;
    expect(await problems(github)).toEqual([expect.stringContaining('failed key')]);
  });
});

describe('a workflow', () => {
  it.each([
    ['on: pull_request # not pull_request_target', true, 'ok'],
    ['on: push\njobs: {workflow_run: {}}', true, 'ok'],
    ['on: [push, pull_request_target]', true, 'warning'],
    ['"on":\n  workflow_run:\n    workflows: [CI]', true, 'warning'],
    ['on: pull_request_target\non: [broken', true, 'warning'],
    [`on: pull_request_target\n${CHECKOUT}`, false, 'warning'],
    [`on: pull_request_target\n${CHECKOUT}`, true, 'failed'],
    [`on: pull_request\n${CHECKOUT}`, true, 'ok'],
  ])('%j, with pushes %s, is %s', (text, pushes, status) => {
    expect(judgeWorkflows([{ name: 'ci.yml', text }], pushes).status).toBe(status);
  });
});
