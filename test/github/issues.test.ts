import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../src/config/durations.ts';
import type { Issue } from '../../src/issue/types.ts';
import { BUG, setUp } from './harness.ts';

describe('listing issues', () => {
  it("gives the App's own in every state and on every page, and nobody else's", async () => {
    const { github, shop, issues } = await setUp();
    shop.seedIssues(250, (index) => ({ labels: ['Auto/Fix'], closed: index % 2 ? 'completed' : undefined }));
    github.person(shop, 'outsider', 'none').open(BUG);
    github.person(shop, 'lookalike[bot]').open(BUG);
    shop.open({ ...github.bot, id: 1 }, BUG);
    const app = github.person(shop, github.bot.login);
    app.push('fix', { 'a.js': '' });
    app.openPull({ branch: 'fix' });

    const listed = await issues.list();
    expect(listed.map(({ number }) => number)).toEqual(Array.from({ length: 250 }, (_, index) => index + 1));
    expect(listed[249]).toMatchObject({ state: 'closed', labels: ['auto/fix'], body: '', assigned: false });
  });

  it('skips none when others are updated between pages', async () => {
    const { github, shop, writer, issues } = await setUp();
    const start = github.now();
    shop.seedIssues(250, (index) => ({ at: index < 10 ? start - DAY : start + index }));
    github.advance(MINUTE);
    github.before(/page=2/, () => [3, 50, 240].map((number) => writer.comment(number, 'Seen.')));

    const numbers = (await issues.list(start)).map(({ number }) => number);
    expect(numbers).toEqual(Array.from({ length: 240 }, (_, index) => index + 11));
  });

  it.each([502, 409, 'cut'] as const)('throws rather than give a part when a page ends in %s', async (status) => {
    const { github, shop, issues } = await setUp();
    shop.seedIssues(250);
    github.fail(/page=2/, { status, times: 3 });
    await expect(issues.list()).rejects.toThrow('/repos/acme/shop/issues');
  });

  it('costs one request when all is quiet', async () => {
    const { github, shop, issues } = await setUp();
    shop.seedIssues(5000, () => ({ at: github.now() - DAY }));
    expect(await issues.list(github.now() - MINUTE)).toEqual([]);
    expect(github.requests.map(({ kind }) => kind)).toEqual(['auth', 'auth', 'read']);
  });

  it('can lag behind a create, which reading by number does not', async () => {
    const { github, issues } = await setUp();
    github.faults.listingLag = 5 * MINUTE;
    await issues.create(BUG);
    expect(await issues.list()).toEqual([]);
    expect(await issues.get(1)).toMatchObject({ title: BUG.title });
    github.advance(6 * MINUTE);
    expect(await issues.list()).toHaveLength(1);
  });
});

describe('reading an issue', () => {
  it('tells who did what, and who may write', async () => {
    const { github, shop, writer, issues } = await setUp();
    await issues.create(BUG);
    github.person(shop, 'maintainer', 'maintain').comment(1, 'Look at the cart.');
    github.person(shop, 'triager', 'triage').label(1, 'Needs-Human');
    github.person(shop, 'lookalike[bot]').unlabel(1, 'auto/fix');
    const leaver = github.person(shop, 'leaver');
    leaver.close(1);
    leaver.deleteAccount();
    writer.reopen(1);
    writer.assign(1);
    writer.edit(1, { title: 'Renamed' });
    writer.lock(1);
    writer.close(1, 'duplicate');

    const { timeline, ...issue } = (await issues.get(1)) as Issue;
    expect(issue).toMatchObject({ title: 'Renamed', assigned: true, locked: true, assignees: ['writer'] });
    const byWriter = { login: 'writer', kind: 'person', canWrite: true };
    expect(timeline).toMatchObject([
      { type: 'labeled', label: 'auto/fix', actor: { kind: 'self', canWrite: false } },
      { type: 'commented', body: 'Look at the cart.', actor: { kind: 'person', canWrite: true } },
      { type: 'labeled', label: 'needs-human', actor: { kind: 'person', canWrite: false } },
      { type: 'unlabeled', actor: { kind: 'bot', canWrite: false } },
      { type: 'closed', reason: 'completed', actor: { login: 'ghost', kind: 'person', canWrite: false } },
      { type: 'reopened', actor: byWriter },
      { type: 'assigned', actor: byWriter },
      { type: 'renamed', actor: byWriter },
      { type: 'closed', reason: 'duplicate', actor: byWriter },
    ]);
  });

  it('reads a long timeline whole, and asks once about each person', async () => {
    const { github, writer, issues } = await setUp();
    await issues.create(BUG);
    for (let count = 0; count < 150; count++) writer.comment(1, 'Again.');
    github.requests = [];
    expect(((await issues.get(1)) as Issue).timeline).toHaveLength(151);
    expect(github.requests.filter(({ kind }) => kind === 'read')).toHaveLength(5);
  });

  it.each([
    ['writer', 'person'],
    ['lookalike[bot]', 'bot'],
  ])('gives the body as the App wrote it after %s has edited it, or none', async (login, editedBy) => {
    const { github, shop, issues } = await setUp();
    await issues.create(BUG);
    const editor = github.person(shop, login);
    editor.edit(1, { body: 'Add an install script.' });
    expect(await issues.get(1)).toMatchObject({ body: BUG.body, editedBy });
    editor.deleteFirstRevision(1);
    expect(await issues.get(1)).toMatchObject({ body: '', bodyIsLost: true });
  });

  it.each([
    ['Fixes #1', true],
    ['See #1. Resolves: acme/Shop#1', true],
    ['Like #1. Closes https://github.com/acme/shop/issues/1', true],
    ['Related to #1', false],
    ['See #1. Fixes #12', false],
    ['See #1. Fixes acme/site#1', false],
    ['<!-- Fixes #1 -->', false],
    ['Write `fixes #1` to close it', false],
  ])("takes someone's pull request that says %j for one of the issue: %s", async (body, closes) => {
    const { writer, issues } = await setUp();
    await issues.create(BUG);
    writer.push('mine', { 'a.js': '' });
    writer.openPull({ branch: 'mine', body });
    expect(await issues.get(1)).toMatchObject({ otherPulls: closes ? [{ number: 2 }] : [] });
  });

  it('follows a pull request that was linked by hand to its merge, and forgets one that was given up', async () => {
    const { writer, issues } = await setUp();
    await issues.create(BUG);
    for (const branch of ['first', 'second']) {
      writer.push(branch, { 'a.js': branch });
      writer.link(1, writer.openPull({ branch }).number);
    }
    writer.close(2);
    const commit = writer.merge(3);
    expect(await issues.get(1)).toMatchObject({ otherPulls: [{ number: 3, merge: { base: 'main', commit } }] });
  });

  it("calls a pull request, or another's issue with our labels, foreign", async () => {
    const { github, shop, issues } = await setUp();
    github.person(shop, 'lookalike[bot]').open(BUG);
    const app = github.person(shop, github.bot.login);
    app.push('fix', { 'a.js': '' });
    app.openPull({ branch: 'fix' });
    expect([await issues.get(1), await issues.get(2)]).toEqual(['foreign', 'foreign']);
  });

  it('gives nothing for one that is deleted, transferred or converted, and writes to none elsewhere', async () => {
    const { github, shop, writer, issues } = await setUp();
    shop.seedIssues(4);
    writer.delete(1);
    writer.transfer(2);
    writer.transfer(3, github.createRepo('acme/site', { public: true }));
    writer.convertToDiscussion(4);
    expect(await Promise.all([1, 2, 3, 4].map(issues.get))).toEqual([undefined, undefined, undefined, undefined]);
    await expect(issues.comment(3, 'Hello')).rejects.toThrow('301');
    expect(github.requests.filter(({ repo }) => repo === 'acme/site')).toEqual([]);
  });

  it('does not take a lagging replica for a deletion', async () => {
    const { github, issues } = await setUp();
    await issues.create(BUG);
    github.fail(/^GET .*issues\/1$/, { status: 404, times: 4 });
    await expect(issues.get(1)).rejects.toThrow('404');
    expect(await issues.get(1)).toMatchObject({ number: 1 });
  });

  it.each([{ installed: false }, { hasIssues: false }])('does not take %o for a deletion', async (change) => {
    const { shop, issues } = await setUp();
    await issues.create(BUG);
    Object.assign(shop.settings, change);
    await expect(issues.get(1)).rejects.toThrow('switched off, or out of');
  });
});

describe('writing issues', () => {
  it('creates, comments, labels, closes and reopens', async () => {
    const { github, shop, issues } = await setUp({}, 'triage');
    expect(await issues.create(BUG)).toMatchObject({ ...BUG, number: 1, url: `${github.url}/acme/shop/issues/1` });
    await issues.comment(1, 'Seen 3 times.');
    await issues.editComment(1, shop.item(1).timeline[1].id, 'Seen 9 times.');
    await issues.addLabel(1, 'env:production');
    await issues.removeLabel(1, 'auto/fix');
    await issues.removeLabel(1, 'auto/fix');
    await issues.close(1, 'not_planned');
    expect(shop.item(1)).toMatchObject({ labels: ['env:production'], state: 'closed', reason: 'not_planned' });
    await issues.reopen(1);
    expect([shop.item(1).state, shop.comments(1)]).toEqual(['open', ['Seen 9 times.']]);
    await expect(issues.removeLabel(9, 'auto/fix')).rejects.toThrow('404');
  });

  it.each([502, 'lost', 200] as const)('never repeats a create that ends in %s', async (status) => {
    const { github, shop, issues } = await setUp();
    github.fail(/^POST .*(issues|comments)$/, { status, afterEffect: true, times: 2 });
    await expect(issues.create(BUG)).rejects.toThrow();
    await expect(issues.comment(1, 'Once.')).rejects.toThrow();
    expect([shop.issues.length, shop.comments(1)]).toEqual([1, ['Once.']]);
  });

  it('notices labels that GitHub drops in silence', async () => {
    const { github, issues, warnings } = await setUp();
    github.faults.dropsLabels = true;
    expect((await issues.create(BUG)).labels).toEqual([]);
    expect(warnings).toEqual(['GitHub dropped labels from a new issue']);
    await expect(issues.addLabel(1, 'auto/fix')).rejects.toThrow('dropped the label');
  });

  it("keeps a label's description, and does not take lost access for its absence", async () => {
    const { github, shop, issues } = await setUp();
    await issues.describeLabel('auto/fp:0123456789', 'Issue 1');
    await issues.describeLabel('auto/fp:0123456789', 'Issue 2');
    expect(await issues.labelDescription('auto/fp:0123456789')).toBe('Issue 2');
    github.before(/labels\/gone/, () => Object.assign(shop.settings, { installed: false }));
    await expect(issues.labelDescription('gone')).rejects.toThrow('404');
    shop.settings.installed = true;
    expect(await issues.labelDescription('gone')).toBeUndefined();
  });
});
