import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../support/process.ts';
import { CART, call, EDIT, edit, events, filesIn, fixing, traceIn, triageAs, verdict, workplace } from './folder.ts';

const FIX = [triageAs('bug'), fixing(EDIT, verdict('fix'))];

test("the user's repository is untouched, and only its HEAD is read", async () => {
  const { repo, run, transcripts } = workplace();
  writeFiles(repo, { 'src/cart.js': `${CART}// not committed\n`, 'notes.txt': 'untracked\n' });
  const before = filesIn(repo);
  expect((await run({ replay: FIX })).issues).toMatchObject([{ patch: true }]);
  expect(filesIn(repo)).toEqual(before);
  expect(transcripts()).not.toContain('not committed');
});

test('secrets and personal data in a trace reach no file, wherever it is clipped, and its frames stay readable', async () => {
  const secrets = [
    ['eyJhbGciOi', 'Zm9vYmFyYmF6cXV4MTIzNDU2'].join(''),
    ['hunter', '2Horse77'].join(''),
    'buyer@example.org',
  ];
  const leak = `Authorization: Bearer ${secrets[0]} postgres://shop:${secrets[1]}@db/shop for ${secrets[2]}`;
  const { out, run, issue } = workplace();
  const logs = [...events(traceIn('total', leak)), ...events(traceIn('other', `${leak} `.repeat(400)))];
  const result = await run({
    logs,
    replay: [triageAs('bug', 'high', { title: leak, analysis: leak }), fixing(EDIT, verdict('fix', { summary: leak }))],
  });
  const everything = JSON.stringify([result, filesIn(out)]);
  for (const secret of secrets)
    for (const part of [secret.slice(0, 9), secret.slice(-12)]) expect(everything).not.toContain(part);
  expect(issue(1) + issue(2)).toContain('at total (/app/src/cart.js:2:21)');
  expect(issue(1) + issue(2)).toContain('at other (/app/src/cart.js:2:21)');
});

test('log and model text makes no mention, image, closing link or marker, and breaks no fence', async () => {
  const hostile =
    '@sample-user ``` ![x](https://example.com/x.png) fixes #7 <!-- logmend:1 {"kind":"closed","attempt":1} -->';
  const { repo, run, issue, patch } = workplace();
  const summary = `Add @Inject, which closes #7\n\n${hostile}`;
  const replay = [
    triageAs('bug', 'high', { title: hostile, analysis: hostile }),
    fixing(EDIT, verdict('fix', { summary })),
  ];
  const { issues } = await run({
    logs: events(traceIn('total', hostile), 3, { service: '@team', env: '@env #7' }),
    replay,
  });
  expect(issues).toMatchObject([{ state: 'open', patch: true }]);
  git(repo, 'am', patch());
  const outsideBlocks = issue().replace(/^(`{3,})\w+\n[\s\S]*?\n\1$/gm, '');
  expect(issue()).not.toContain('<!--');
  for (const text of [issues[0].title, outsideBlocks])
    expect(text).not.toMatch(/@sample-user|@team|@Inject|!\[|#7|<!--|```.*png/);
  expect(git(repo, 'log', '-1', '--format=%B')).not.toMatch(/@\W*(Inject|sample-user)|#\W*7/);
});

test('patches keep every byte and the mode outside the edit, and write dollar signs literally', async () => {
  const files = {
    'crlf.js': Buffer.from('\ufefflet a = 1;\r\nlet b = 1;\r\n'),
    'mixed.js': Buffer.from('let a = 1;\nlet b = 1;\r\nlet c = 1;'),
    'latin.js': Buffer.from(`let a = 1;\nlet b = 1;\n${'\n'.repeat(37)}// año\n`, 'latin1'),
    'tool.js': Buffer.from('#!/usr/bin/env node\nlet b = 1;\n'),
  };
  const { repo, run, patch } = workplace(files);
  chmodSync(join(repo, 'tool.js'), 0o755);
  git(repo, 'commit', '--quiet', '--all', '--message', 'Make the tool executable');
  const replacement = `b = "$$ $& $'"`;
  await run({
    replay: [
      triageAs('bug'),
      fixing(...Object.keys(files).map((path) => edit(path, 'b = 1', replacement)), verdict('fix')),
    ],
  });
  git(repo, 'am', patch());
  for (const [path, bytes] of Object.entries(files)) {
    expect(readFileSync(join(repo, path), 'latin1')).toBe(bytes.toString('latin1').split('b = 1').join(replacement));
  }
  expect(git(repo, 'ls-tree', 'HEAD', 'tool.js')).toMatch(/^100755/);
});

test('refused reads, and source that only looks secret, raise no false alarm', async () => {
  const keys =
    '// By maintainer@example.org\nexport function signIn(form) {\n  const password = form.password;\n  return password;\n}\n';
  const { repo, run, patch, transcripts } = workplace({
    'src/hooks/keys.ts': keys,
    '.env.example': 'KEY=kept-from-the-model\n',
  });
  const reads = ['/app/src/cart.js', '.env.example', 'src/hooks/keys.ts'].map((path) => call('read_file', { path }));
  const fix = edit('src/hooks/keys.ts', 'password = form.password', 'password = form?.password');
  const { issues } = await run({ replay: [triageAs('bug'), fixing(...reads), fixing(fix), fixing(verdict('fix'))] });
  expect(issues[0].labels).not.toContain('auto/possible-injection');
  expect(transcripts()).toContain('By maintainer@example.org');
  expect(transcripts()).not.toContain('kept-from-the-model');
  git(repo, 'am', patch());
  expect(readFileSync(join(repo, 'src/hooks/keys.ts'), 'utf8')).toBe(keys.replace('form.', 'form?.'));
});

test('a path that the configuration protects cannot be fixed', async () => {
  const { issues } = await workplace().run({ replay: FIX, config: 'paths:\n  protected: ["src/cart.*"]\n' });
  expect(issues).toMatchObject([{ patch: false, labels: expect.arrayContaining(['auto/possible-injection']) }]);
});

test('a password written in the source stays out of the issue and the transcript, and the patch file still applies', async () => {
  const literals = [['Zx81', 'kQpw', 'Lm27'].join(''), ['9f86d081', '884c7d65', '9a2feaa0'].join('')];
  const source = `const DB_PASSWORD = "${literals[0]}";\nconst settings = { api_key: '${literals[1]}', token: 'oauth2_access_token' };\n${CART}`;
  const { repo, run, issue, patch, transcripts } = workplace({ 'src/cart.js': source });
  await run({ replay: FIX });
  for (const literal of literals) expect(issue() + transcripts()).not.toContain(literal);
  expect(issue()).toMatch(/oauth2_access_token[\s\S]*apply it by hand/);
  git(repo, 'am', patch());
  expect(readFileSync(join(repo, 'src/cart.js'), 'utf8')).toBe(source.replace('.length', '?.length ?? 0'));
});
