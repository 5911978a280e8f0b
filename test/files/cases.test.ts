import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logmend } from '../support/process.ts';

const CASES = join(import.meta.dirname, 'fixtures/cases');
const cases = readFileSync(join(CASES, 'index.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line) as { file: string; bugs: number; titles: string[] });

test.concurrent.each(cases)('scan finds $bugs in $file', async ({ file, bugs, titles }) => {
  const { stdout } = await logmend(['scan', '--json', join(CASES, file)]);
  const found: string[] = JSON.parse(stdout).bugs.map(({ title }: { title: string }) => title);
  expect(found).toHaveLength(bugs);
  for (const word of titles) expect(found.join('\n').toLowerCase()).toContain(word.toLowerCase());
  for (const title of found) expect(title).not.toMatch(/^\W*$|^Error without a message|^\[?\d{4}-|^\*{3}/);
});
