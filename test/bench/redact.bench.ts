// What redaction lets through and destroys, in a whole `run` and its report, and how its time grows on hostile lines.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { redact } from '../../src/text/redact.ts';
import { repository, scratch } from '../support/process.ts';
import { CANARIES, SHAPES, type Shape } from '../text/shapes.ts';

const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');
const MEGABYTE = 1_000_000;

/** Each is repeated to fill one line. */
const HOSTILE = [
  ...['a', 'a ', 'a.', '1.', ' ', '\\', 'eyJ', 'a@', '://a:', 'aB3', 'aB3cD4eF5 ', 'abcdefghijkl/', '-', '-p ', '--a '],
  ...['{', '[', '(', '<', '>', 'a(', '{a ', '{a:', '[a,', '#<A a=', '<a a=', '>a</a>', ')', '{"a":', '{"a":"b"},'],
  ...['"', "'", "'a ", '`', '\\"', '\\n', '"\\\\', '&quot;', '&amp;', '%22', '%25', '%3D', '[redacted]'],
  ...['a=', 'a=b ', 'a:', 'a: ', 'a=b&', '?a=', 'A_B=c ', 'msg=', 'token=', 'token: ', 'password="', 'name: A '],
  ...[
    'Cookie: a=b; ',
    'select ',
    "select a from b where c='d' ",
    'values (',
    'at ',
    'File "',
    '\n',
    'a: b\n',
    ' a: |\n',
  ],
];

function textOfFiles(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.flatMap((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : [])).join('\n');
}

/** Each text has a run of its own, so that none is grouped with another or passes on another's words. */
function measureRates(shapes: Shape[]) {
  const repo = repository({ 'index.js': '' });
  const calls = [
    {
      name: 'submit_triage',
      input: { classification: 'needs_info', confidence: 'low', title: '', analysis: 'Unclear.' },
    },
  ];
  const counts = { texts: shapes.length, canaries: 0, leaked: 0, keeps: 0, lost: 0 };
  for (const { name, text, canaries, keeps } of shapes) {
    const events = [1, 2, 3].map((second) => ({
      timestamp: `2027-01-01T00:00:0${second}Z`,
      severity: 'ERROR',
      message: text,
    }));
    const cwd = scratch({
      'log.jsonl': events.map((event) => JSON.stringify(event)).join('\n'),
      'replay.jsonl': JSON.stringify({ stage: 'triage', calls }),
    });
    const logmend = (line: string) =>
      execFileSync(process.execPath, [MAIN, ...line.split(' ')], { cwd, encoding: 'utf8', stdio: 'pipe' });
    const printed = [
      `run --logs log.jsonl --repo ${repo} --out out --replay replay.jsonl`,
      'report --from out --html out/report.html',
    ].map(logmend);
    const [everything, issue] = [printed + textOfFiles(join(cwd, 'out')), textOfFiles(join(cwd, 'out/issues'))];
    const leaked = canaries.filter((canary) => everything.includes(canary));
    const lost = keeps.filter((keep) => !issue.includes(keep));
    if (leaked.length + lost.length > 0) console.log(name, { leaked, lost });
    counts.canaries += canaries.length;
    counts.leaked += leaked.length;
    counts.keeps += keeps.length;
    counts.lost += lost.length;
    rmSync(cwd, { recursive: true });
  }
  rmSync(repo, { recursive: true });
  return counts;
}

function cpuMilliseconds(text: string, times = 1) {
  const start = process.cpuUsage();
  for (let time = 0; time < times; time++) redact(text);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / times;
}

function measureTime() {
  const title = "TypeError: Cannot read properties of undefined (reading 'price') (in cart.total)";
  console.log(`A title: ${(1000 * cpuMilliseconds(title, 20_000)).toFixed(0)} µs`);
  const rows = HOSTILE.map((piece) => {
    const [quarter = 0, whole = 0] = [MEGABYTE / 4, MEGABYTE].map((size) =>
      cpuMilliseconds(piece.repeat(size / piece.length)),
    );
    return {
      piece,
      '250 kB, ms': Math.round(quarter),
      '1 MB, ms': Math.round(whole),
      ratio: Number((whole / quarter).toFixed(1)),
    };
  }).sort((a, b) => b['1 MB, ms'] - a['1 MB, ms']);
  console.log(
    `${rows.length} hostile lines, median ${rows[rows.length >> 1]?.['1 MB, ms']} ms. The slowest (4 is linear):`,
  );
  console.table(rows.slice(0, 10));
}

measureTime();
console.table({ 'canaries.jsonl': measureRates(CANARIES), 'shapes.txt': measureRates(SHAPES) });
