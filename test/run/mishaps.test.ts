import { spawnSync } from 'node:child_process';
import { existsSync, openSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isWholePatch } from '../../src/code/patch.ts';
import { git, logmend, scratch } from '../support/process.ts';
import { EDIT, edit, events, fixing, TRACE, traceIn, triageAs, verdict, workplace } from './folder.ts';

const oneLine = (pattern: RegExp) => new RegExp(`^logmend: .*${pattern.source}.*\\n$`);

test('a cut patch is written again from the store, and never offered if it is cut there', async () => {
  const { out, run, patch } = workplace({ 'src/menu.js': 'const caf\u00e9 = 1;\r\nconst tea = 2;\r\n' });
  const replay = [triageAs('bug'), fixing(EDIT, edit('src/menu.js', '= 1', '= 3'), verdict('fix'))];
  await run({ replay });
  const whole = readFileSync(patch());
  const lengths = Array.from({ length: whole.length + 1 }, (_, length) => length);
  expect(lengths.filter((length) => isWholePatch(whole.subarray(0, length)))).toEqual([whole.length]);

  truncateSync(patch(), whole.lastIndexOf('diff --git'));
  await run({ replay });
  expect(readFileSync(patch())).toEqual(whole);

  const stored = join(out, 'store/tracker/local/repository/patches/1.base64');
  truncateSync(stored, 800);
  truncateSync(patch(), 600);
  await expect(run({ replay })).rejects.toThrow(/patch of issue 1 is cut short in \S+1\.base64\. Delete that file/);
  expect(existsSync(patch())).toBe(false);
  expect((await logmend(['report', '--from', out, '--json'])).stdout).toContain('cut short');
  rmSync(stored);
  expect((await run({ replay })).modelCalls).toBe(0);
});

test("a folder's cut indexes are rebuilt, and no issue's number is used again", async () => {
  const { out, run } = workplace();
  await run();
  for (const key of ['dockets/local/repository', 'tracker/local/repository/index', 'written']) {
    truncateSync(join(out, `store/${key}.json`), 5);
  }
  const { issues } = await run({ logs: [...events(TRACE, 4), ...events(traceIn('ship'))] });
  expect(issues).toMatchObject([{ number: 1, title: expect.stringContaining('total') }, { number: 2 }]);
});

test('a sparse partial clone is refused with a remedy that works', async () => {
  const { repo, cwd, run } = workplace({ 'README.md': 'A shop.\n' });
  await run();
  git(repo, 'config', 'uploadpack.allowFilter', 'true');
  git(cwd, 'clone', '--filter=blob:none', '--sparse', `file://${repo}`, 'sparse');
  const inClone = () => logmend(['run', '--logs', 'logs.jsonl', '--repo', 'sparse', '--out', 'other'], { cwd });
  expect(await inClone()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(oneLine(/partial clone.*src\/cart\.js.*git sparse-checkout disable/)),
  });
  git(join(cwd, 'sparse'), 'sparse-checkout', 'disable');
  expect((await inClone()).status).toBe(0);
});

test('a lock that names a living process says which, and how to be rid of it', async () => {
  const { out, run } = workplace();
  await run();
  writeFileSync(join(out, 'store/lock.json'), JSON.stringify({ pid: process.pid }));
  await expect(run()).rejects.toThrow(oneLine(new RegExp(`process ${process.pid}.*delete \\S+store/lock\\.json`)));
});

test.skipIf(!existsSync('/dev/full'))('output to a full disk is one line', () => {
  const logs = join(scratch({ 'logs.jsonl': JSON.stringify(events(TRACE)[0]) }), 'logs.jsonl');
  const { status, stderr } = spawnSync(process.execPath, [process.env.LOGMEND_TEST_MAIN as string, 'scan', logs], {
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(oneLine(/no space left on device\. Free some space/))]);
});
