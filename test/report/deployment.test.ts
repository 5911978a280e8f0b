import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR } from '../../src/config/durations.ts';
import { type Note, withMarker } from '../../src/issue/markers.ts';
import { folderStore } from '../../src/platform/folder-store.ts';
import { overlayTracker } from '../../src/tracker/local/tracker.ts';
import type { Repository } from '../../src/tracker/tracker.ts';
import { file, setUp } from '../github/harness.ts';
import { logmend, scratch } from '../support/process.ts';

const RECEIPT = { model: 'model', calls: 2, input: 100, cacheRead: 800, cacheWrite: 100, output: 50, usd: 0.25 };
const PATCH = ' 1 file changed, 1 insertion(+)\n\ndiff --git a/x b/x\n--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+fixed\n';
const QUIET = { info() {}, warn() {}, error() {} };

const note = (repo: Repository, issue: number, marker: Note, text = 'A note.') =>
  repo.issues.comment(issue, withMarker(marker, text));

async function deployment(modes: { triage: string; resolve: string }) {
  const context = await setUp();
  const { github, shop, pulls, repository } = context;
  const settings = {
    ...{ project: 'acme-prod', store: 'store', github: { appId: github.appId }, endpoints: github.endpoints },
    ...{ triage: { mode: modes.triage }, resolve: { mode: modes.resolve } },
    routes: [{ match: 'shop', repo: 'acme/shop', push: 'branch' }],
  };
  const cwd = scratch({ 'logmend.yaml': JSON.stringify(settings) });
  const store = folderStore(join(cwd, 'store/dry-run'));

  async function fileIssue(repo: Repository, total: number, verdict: 'bug' | 'benign', hoursAgo = 1) {
    const header = {
      ...{ fingerprint: String(total).padStart(10, '0'), algorithm: 1, service: 'shop', origin: 'shop', verdict },
      ...{ firstSeen: github.now() - hoursAgo * HOUR, total, exact: true, peaks: [], receipt: RECEIPT },
    };
    const labels = [verdict === 'bug' ? 'auto/fix' : 'auto/benign'];
    return (await repo.issues.create({ title: `Bug ${total}`, body: withMarker(header, 'It failed.'), labels })).number;
  }

  async function propose(total: number, hoursAgo: number) {
    const issue = await fileIssue(repository, total, 'bug', hoursAgo);
    const head = { branch: `auto/fix-${issue}-1` };
    await pulls.createBranch(head, {
      parent: shop.git.tip('main') as string,
      message: 'Fix',
      files: [file(`${issue}`, 'x')],
    });
    const pull = (await pulls.open(head, { base: 'main', title: 'Fix', body: `Closes #${issue}`, draft: false }))
      .number;
    await note(repository, issue, { kind: 'pull', attempt: 1, pull, receipt: RECEIPT });
    return { issue, pull };
  }

  async function report() {
    github.requests.length = 0;
    const { stdout, stderr } = await logmend(['report', '--json', '--html', 'page.html'], { cwd, env: github.env });
    expect([stderr, github.writes]).toEqual(['', []]);
    return { ...JSON.parse(stdout), page: readFileSync(join(cwd, 'page.html'), 'utf8') };
  }

  const dry = overlayTracker(context.tracker, { store, now: Date.now, log: QUIET })('acme/shop');
  return { ...context, dry, fileIssue, propose, report };
}

describe('the report of a deployment', () => {
  it('takes every figure from GitHub, with an empty store', async () => {
    const { github, shop, writer, repository, issues, fileIssue, propose, report } = await deployment({
      triage: 'live',
      resolve: 'live',
    });
    github.advance(-DAY);
    const [verified, regressed, rejected, open] = [
      await propose(90, 1),
      await propose(80, 2),
      await propose(70, 4),
      await propose(60, 9),
    ];
    for (const { issue, pull } of [verified, regressed]) {
      writer.merge(pull);
      await note(repository, issue, { kind: 'verified', pull });
    }
    await note(repository, regressed.issue, { kind: 'regression', pull: regressed.pull });
    for (const label of ['needs-human', 'auto/regression']) await issues.addLabel(regressed.issue, label);
    await issues.reopen(regressed.issue);
    writer.close(rejected.pull);
    await issues.addLabel(rejected.issue, 'needs-human');
    await note(repository, open.issue, {
      kind: 'counts',
      asOf: 1,
      lastSeen: 1,
      total: 500,
      days: { '2026-03-01': 200, '2026-03-02': 300 },
    });
    for (const total of [20, 10]) {
      const issue = await fileIssue(repository, total, 'benign');
      await note(repository, issue, { kind: 'triaged', verdict: 'benign' });
      await issues.close(issue, 'not_planned');
      if (total === 10) writer.reopen(issue);
    }
    github.person(shop, 'outsider', 'none').open({ labels: ['auto/fix'] });
    github.advance(DAY);

    const first = await report();
    expect(first).toMatchObject({
      source: 'live',
      funnel: { bugs: 6, issues: 6, queued: 5, proposed: 4, merged: 2, verified: 1 },
      pulls: { open: 1, merged: 2, closed: 1, mergeRate: 2 / 3 },
      benign: { calls: 2, reversed: 1 },
      cost: { usd: 2.5, modelCalls: 20, usdPerMergedFix: 1.25, cacheShare: 0.8 },
    });
    expect(first.msToPull / HOUR).toBeCloseTo(3, 1);
    expect(first.bugs.map(({ status }) => status)).toEqual([
      'pull_request',
      'verified',
      'regression',
      'needs_human',
      'harmless',
      'open',
    ]);
    expect(first.bugs[0]).toMatchObject({ events: 500, trend: [200, 300] });
    expect(first.page).toContain(`href="${first.bugs[0].issue.url}"`);

    // Closing a pull request does not touch its issue, and is noticed all the same. No other issue is read again.
    writer.close(open.pull);
    expect((await report()).pulls).toMatchObject({ open: 0, mergeRate: 0.5 });
    const read = github.requests.flatMap(({ path }) => /\/issues\/(\d+)/.exec(path)?.[1] ?? []);
    expect(new Set(read)).toEqual(new Set([`${open.issue}`, `${open.pull}`]));
  });

  it('shows the issues that a dry run would have opened', async () => {
    const { dry, fileIssue, report } = await deployment({ triage: 'dry-run', resolve: 'dry-run' });
    await fileIssue(dry, 7, 'bug');
    expect(await report()).toMatchObject({
      source: 'dry-run',
      bugs: [{ title: 'Bug 7', status: 'queued', draft: { body: 'It failed.' } }],
      page: expect.stringContaining('This is a dry run'),
    });
  });

  it('counts a real issue once, with the patch that a dry run made for it', async () => {
    const { dry, repository, fileIssue, report } = await deployment({ triage: 'live', resolve: 'dry-run' });
    await fileIssue(dry, 7, 'bug');
    const issue = await fileIssue(repository, 7, 'bug');
    await dry.attachPatch?.(issue, Buffer.from(PATCH));
    await note(dry, issue, { kind: 'patch', attempt: 1 }, 'Here is a fix.');
    await dry.issues.addLabel(issue, 'auto/patch');
    expect(await report()).toMatchObject({
      source: 'mixed',
      bugs: [{ issue: { number: issue }, status: 'patch', draft: { comments: ['Here is a fix.'], patch: PATCH } }],
    });
  });
});
