// The peak memory of `run` on nearly the most bugs that it takes, each with a long trace of its own.
import { spawnSync } from 'node:child_process';
import { appendFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { repository, scratch } from '../support/process.ts';

const [BUGS, FRAMES] = [49_000, 100];
const PRINT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;
const home = scratch();
process.env.LOGMEND_TEST_SCRATCH = home;

const syllables = 'ba de fi go ku la me ni po ru sa te vi wo zu'.split(' ');
const nameOf = (index: number) =>
  [...index.toString(15).padStart(4, '0')].map((digit) => syllables[Number.parseInt(digit, 15)]).join('');

function traceOf(bug: number) {
  const frames = Array.from({ length: FRAMES }, (_, depth) => nameOf((bug + 499 * depth) % BUGS));
  const lines = frames.map(
    (name, depth) => `    at ${name} (/srv/app/src/features/${name}/handlers/${name}.js:${depth + 1}:17)`,
  );
  return `RangeError: The seat is not on this flight\n${lines.join('\n')}`;
}

const [logs, repo] = [join(home, 'errors.jsonl'), repository({ 'src/seat.js': 'export {};\n' })];
for (let bug = 0; bug < BUGS; bug++) {
  const message = traceOf(bug);
  const lines = [0, 1, 2].map((event) => {
    const timestamp = new Date(1.8e12 + 5000 * (3 * bug + event)).toISOString();
    return `${JSON.stringify({ timestamp, service: 'seats', message })}\n`;
  });
  appendFileSync(logs, lines.join(''));
}

for (const name of ['a new folder', 'the same folder again']) {
  const args = ['run', '--logs', logs, '--repo', repo, '--out', join(home, 'out'), '--json'];
  const run = spawnSync(process.execPath, [`--import=${PRINT_PEAK}`, resolve('dist/cli/main.js'), ...args], {
    encoding: 'utf8',
  });
  if (run.status !== 0) throw new Error(run.stderr);
  const { issues, waiting } = JSON.parse(run.stdout);
  const peak = Math.round(Number(/peak (\d+)/.exec(run.stderr)?.[1]) / 1024);
  console.log(`${name}: ${issues.length} issues, ${waiting} waiting, peak ${peak} MB`);
}
rmSync(home, { recursive: true });
