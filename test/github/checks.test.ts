import { describe, expect, it } from 'vitest';
import type { Check } from '../stand-ins/github/state.ts';
import { setUp } from './harness.ts';

describe('CI', () => {
  it.each([
    [[], [], 'none'],
    [['skipped', 'neutral'], [], 'none'],
    [['success', 'skipped'], [], 'green'],
    [[], ['success'], 'green'],
    [['success'], ['pending'], 'pending'],
    [['success', 'cancelled'], [], 'pending'],
    [['action_required'], [], 'pending'],
    [['pending', 'timed_out'], [], 'red'],
    [['success'], ['error'], 'red'],
    [[...Array(120).fill('success'), 'failure'], [], 'red'],
  ])('reads check runs and statuses together (%#)', async (runs, statuses, status) => {
    const { shop, pulls } = await setUp();
    shop.setChecks('main', [
      ...runs.map((result) => ({ name: result, result })),
      ...statuses.map((result) => ({ name: result, result, kind: 'status' as const })),
    ]);
    const failed = status === 'red' ? [[...runs, ...statuses].at(-1)] : [];
    expect(await pulls.checks('main')).toMatchObject({ status, failed });
  });

  const job = (result: string, more = {}) => ({ name: 'test', result, ...more });
  const jobless = (result: string, more = {}) => job(result, { kind: 'jobless', ...more });
  const CLA = { name: 'cla', result: 'success', kind: 'status' };

  it.each([
    ['failed, then passed', [job('failure'), job('success', { run: 2 })], 'green'],
    ['passed, then failed', [job('success'), job('failure', { run: 2 })], 'red'],
    ['was cancelled, then passed', [job('cancelled', { name: 'matrix' }), job('success', { run: 2 })], 'green'],
    ['was cancelled for a run on another event', [job('cancelled', { event: 'push' }), job('success')], 'green'],
    ['failed, then queued', [job('failure'), jobless('pending', { run: 2 })], 'pending'],
    ['failed, then skipped', [job('failure'), job('skipped', { run: 2 }), CLA], 'red'],
    ['was cancelled, then skipped', [job('cancelled'), job('skipped', { run: 2 }), CLA], 'pending'],
    ['failed, while its namesake passed', [job('failure'), job('success', { workflow: 'Docs' })], 'red'],
    ['failed on the merge, and passed on the branch', [job('failure'), job('success', { event: 'push' })], 'red'],
    ['is queued', [jobless('pending'), CLA], 'pending'],
    ['awaits approval', [jobless('action_required'), CLA], 'pending'],
    ['failed to start', [jobless('startup_failure'), CLA], 'pending'],
    ['failed with no jobs', [jobless('failure'), CLA], 'pending'],
    ['failed to start, then passed', [jobless('startup_failure'), job('success', { run: 2 })], 'green'],
    [
      "passed, while a review's awaits approval",
      [job('success'), jobless('action_required', { event: 'pull_request_review' })],
      'green',
    ],
  ])('reads a workflow that %s', async (_, checks, status) => {
    const { shop, pulls } = await setUp();
    shop.setChecks('main', checks as Check[]);
    expect((await pulls.checks('main')).status).toBe(status);
    expect(await pulls.failureOutput(shop.git.tip('main') as string)).toBe(status === 'red' ? 'Failed: test' : '');
  });

  it.each([
    ['on: [push, pull_request]', 'pending'],
    ['on: {pull_request: {branches: [main, release/*]}}', 'pending'],
    ['on: {pull_request: {branches: [develop]}}', 'green'],
    ['on: {pull_request: {paths: [docs/**]}}', 'green'],
    ['on: {pull_request: {types: [labeled]}}', 'green'],
    ['on: schedule', 'green'],
  ])('with no run of a workflow `%s`, a passing status is %s', async (workflow, status) => {
    const { shop, pulls } = await setUp({ files: { '.github/workflows/ci.yml': workflow } });
    shop.setChecks('main', [CLA] as Check[]);
    expect((await pulls.checks('main', { base: 'main', fromFork: false })).status).toBe(status);
  });

  it('hides no failure where it may not read workflow runs', async () => {
    const { github, shop, pulls } = await setUp();
    delete github.app.permissions.actions;
    shop.setChecks('main', [job('failure'), job('success', { workflow: 'Docs' })]);
    expect((await pulls.checks('main')).status).toBe('red');
  });

  it('explains failures by summary, annotation and the log up to its error', async () => {
    const { shop, pulls } = await setUp();
    const log = `${'installing\n'.repeat(500)}expected 3, got NaN\n##[error]exit code 1\n${'cleaning\n'.repeat(500)}`;
    shop.setChecks('main', [
      { name: 'build', result: 'success', log: 'All well' },
      { name: 'test', result: 'failure', log, annotations: [{ path: 'cart.js', line: 4, message: 'Not a number' }] },
      { name: 'expired', result: 'failure', summary: '2 problems' },
      { name: 'jenkins', result: 'failure', kind: 'status', summary: 'Build 9 failed' },
    ]);
    expect(await pulls.failureOutput(shop.git.tip('main') as string)).toBe(
      `Failed: test\ncart.js:4 Not a number\n${'installing\n'.repeat(118)}expected 3, got NaN\n##[error]exit code 1` +
        '\n\nFailed: expired\n2 problems\n\nFailed: jenkins\nBuild 9 failed',
    );
  });
});
