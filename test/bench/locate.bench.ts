// How often the excerpt holds the lines that the real fix changed, and how long `logmend locate` takes.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openRepository } from '../../src/code/git-workspace.ts';
import { gatherEvidence } from '../../src/code/locator/evidence.ts';
import { heatOf } from '../../src/code/locator/heat.ts';
import { selectExcerpts } from '../../src/code/locator/select.ts';
import { createPolicy } from '../../src/code/policy.ts';
import { redact } from '../../src/text/redact.ts';
import { git } from '../support/process.ts';
import { type LocateCase, loadLocateCases, scoreExcerpts } from './locate-cases.ts';

const BUDGETS = [4000, 8000, 12_000, 16_000, 24_000, 32_000];
const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');

type Score = ReturnType<typeof scoreExcerpts> & { bug: LocateCase; budget: number };

function rates(scores: Score[]) {
  const percent = (key: 'lineHit' | 'fullHit') =>
    Math.round((100 * scores.filter((s) => s[key]).length) / scores.length);
  return { bugs: scores.length, 'line hit %': percent('lineHit'), 'full hit %': percent('fullHit') };
}

function printBy(scores: Score[], key: (score: Score) => string) {
  const names = [...new Set(scores.map(key))];
  console.table(Object.fromEntries(names.map((name) => [name, rates(scores.filter((score) => key(score) === name))])));
}

async function measureHits(cases: LocateCase[]) {
  const scores: Score[] = [];
  for (const bug of cases) {
    const workspace = await openRepository(bug.dir, bug.commit, createPolicy({ protected: [], secret: [] }));
    const heat = heatOf(await gatherEvidence(workspace, bug.text));
    for (const budget of BUDGETS) {
      scores.push({ bug, budget, ...scoreExcerpts(bug, selectExcerpts(heat, budget)) });
    }
    await workspace.close();
  }
  printBy(scores, ({ budget }) => `${budget} characters`);
  const atDefault = scores.filter(({ budget }) => budget === 24_000);
  printBy(atDefault, ({ bug }) => (bug.in_trace ? 'a changed file is in the trace' : 'none is'));
  printBy(atDefault, ({ bug }) => bug.language);
  printBy(atDefault, ({ bug }) => bug.repo);
}

function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

function milliseconds(program: string, args: string[], input?: string) {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { input });
  // git grep fails when it finds nothing, which is no reason to stop.
  if (program !== 'git' && status !== 0) throw new Error(String(stderr));
  return performance.now() - start;
}

function time({ dir, commit, text }: Pick<LocateCase, 'dir' | 'commit' | 'text'>) {
  const node = milliseconds(process.execPath, ['-e', '']);
  const grep = milliseconds('git', ['-C', dir, 'grep', '-c', '-F', 'NoSuchIdentifier', commit]);
  const ours = milliseconds(process.execPath, [MAIN, 'locate', '--json', '--repo', dir, '--ref', commit, '-'], text);
  return { ours, floor: node + grep };
}

function printTimes(name: string, runs: ReturnType<typeof time>[]) {
  const [ours, floor] = [median(runs.map((run) => run.ours)), median(runs.map((run) => run.floor))];
  const ratio = median(runs.map((run) => run.ours / run.floor));
  console.log(`${name}: ${ours.toFixed(0)} ms; Node plus git grep ${floor.toFixed(0)} ms; ratio ${ratio.toFixed(1)}`);
}

function timeGenerated(files: number) {
  const dir = mkdtempSync(join(tmpdir(), 'logmend-bench-'));
  const entries = Array.from({ length: files }, (_, file) => {
    const functions = Array.from(
      { length: 20 },
      (_, n) => `function step${file}x${n}(cart) {\n  return cart.items[${n}];\n}\n`,
    );
    const content = functions.join('\n');
    return `M 100644 inline src/part${file % 200}/file${file}.js\ndata ${content.length}\n${content}\n`;
  });
  git(dir, 'init', '--bare');
  const input = `commit refs/heads/main\ncommitter b <b@example.com> 0 +0000\ndata 0\n${entries.join('')}`;
  spawnSync('git', ['-C', dir, 'fast-import', '--quiet'], { input });
  const text =
    "TypeError: Cannot read properties of undefined (reading 'items')\n    at step7x1 (/app/src/part7/file7.js:6:15)";
  printTimes(
    `${files} generated files`,
    Array.from({ length: 7 }, () => time({ dir, commit: 'main', text })),
  );
  rmSync(dir, { recursive: true });
}

// With --redacted, the locator gets each trace as an issue stores it.
const cases = loadLocateCases().map((bug) =>
  process.argv.includes('--redacted') ? { ...bug, text: redact(bug.text) } : bug,
);
if (cases.length > 0) {
  await measureHits(cases);
  printTimes('Real repositories', cases.map(time));
}
for (const files of [10, 50_000]) timeGenerated(files);
