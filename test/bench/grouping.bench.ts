// Accuracy on labelled events, the cost of one event, and the growth of that cost on hostile lines.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { FIXTURES, type LabelledEvent, readLabelled, score } from '../grouping/labelled.ts';

const { data } = parseArgs({ strict: false, options: { data: { type: 'string' } } }).values;

const filesIn = (folder: string): string[] => readdirSync(folder).filter((name) => name.endsWith('.jsonl'));

function printAccuracy(title: string, folder: string): void {
  console.log(`\n${title}: accuracy / split / hidden`);
  const print = (name: string, figures: number[]): void =>
    console.log(`  ${name.padEnd(18)}${figures.map((figure) => figure.toFixed(3)).join(' / ')}`);
  const rows = filesIn(folder).map((name) => {
    const { accuracy, split, hidden } = score(readLabelled(join(folder, name)));
    print(name, [accuracy, split, hidden]);
    return [accuracy, split, hidden];
  });
  print(
    'mean',
    [0, 1, 2].map((column) => rows.reduce((sum, row) => sum + (row[column] ?? 0), 0) / rows.length),
  );
}

/** The least CPU time of several runs, which a busy machine disturbs least. */
function cpuMilliseconds(work: (run: number) => void): number {
  const times = [0, 1, 2].map((run) => {
    const start = process.cpuUsage();
    work(run);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return Math.min(...times);
}

function printSpeed(events: LabelledEvent[]): void {
  const count = 100_000;
  const lines = Array.from({ length: count }, (_, index) => {
    const { text } = events[index % events.length] ?? { text: '' };
    // Every other event gets a number of its own behind the first error type, where no cache can know it.
    return JSON.stringify(index % 2 === 0 ? text : text.replace(/(?:Error|Exception|panic): /, `$&${index} `));
  });
  const parse = cpuMilliseconds(() => lines.forEach((line) => void JSON.parse(line)));
  const both = cpuMilliseconds(() => lines.forEach((line) => void identityOf('shop', JSON.parse(line))));
  const bytes = Math.round(lines.reduce((sum, line) => sum + line.length, 0) / count);
  const each = (milliseconds: number): string => `${((milliseconds * 1000) / count).toFixed(1)} µs`;
  console.log(`\nAn event of ${bytes} bytes: ${each(both - parse)} to identify, ${each(parse)} for JSON.parse`);
}

const FILLERS = [' ', '"', "'", '7', '[', '(', '{"a":', 'a.', 'a=', '/', '\\n', 'Error: ', 'at ', '\n', 'a', 'A', '*'];
const SETTINGS: ((filler: string) => string)[] = [
  (filler) => `x${filler}x`,
  (filler) => `level=error msg=${filler}x`,
  (filler) => `Error: ${filler}\n    at f (/app/a.js:1:1)`,
  (filler) => `Error: x\n    at ${filler}x\n    at f (/app/a.js:1:1)`,
  (filler) => `Error: x\n    at f (node:a:1:1)\n    at ${filler}x`,
  (filler) => `a.Exception: x\n\tat java.B.c(B.java:1)\n\tat ${filler}x`,
  (filler) => `a.Exception: x\n   at A.B${filler}()\n   at ${filler}x`,
  (filler) => `  File "${filler}", line 1, in f\n    ${filler}\nKeyError: ${filler}x`,
  (filler) => `panic: ${filler}x\nmain.${filler}()\n\t/app/a.go:1`,
  (filler) => `${filler}x\n/app/a.rb:1:in 'f'\n${filler}x`,
  (filler) => `Uncaught Error: ${filler} in /app/a.php:1\n#0 ${filler}x`,
  (filler) => `panicked at a.rs:1:1:\n${filler}x\n 0: a::${filler}\n at ${filler}x`,
  (filler) => `** (KeyError) ${filler}x\n    (a 1.0) lib/a.ex:1: A.${filler}x\n    ${filler}x`,
  (filler) => `Reason: {${filler}{a,b,1,[{file,"a.erl"},{line,1}]}${filler}x`,
  (filler) => `Error: [\n${filler}x\n]\n    at e (/app/a.js:1:900) {\n  code: ${filler}x\n}`,
  (filler) => `***\n${filler}x\n***\n${filler}Error`,
];

function printGrowth(): void {
  console.log(`\nHostile lines, the slowest of ${SETTINGS.length} places in an event: 0.25 MB, 1 MB`);
  for (const filler of FILLERS) {
    const times = [250_000, 1_000_000].map((size) => {
      const line = filler.repeat(size / filler.length);
      return Math.max(...SETTINGS.map((setting) => cpuMilliseconds((run) => identityOf(`${run}`, setting(line)))));
    });
    console.log(
      `  ${JSON.stringify(filler).padEnd(12)}${times.map((time) => `${time.toFixed(0).padStart(6)} ms`).join('')}`,
    );
  }
}

printAccuracy('Fixtures', FIXTURES);
const traces = typeof data === 'string' ? join(data, 'grouping', 'traces') : undefined;
if (traces && existsSync(traces)) {
  printAccuracy('Traces', traces);
  printAccuracy('Loghub', join(traces, '..', 'loghub'));
} else {
  console.log('\nSkipped the traces and Loghub: --data names no folder with grouping/traces and grouping/loghub.');
}
const timed = traces && existsSync(traces) ? traces : FIXTURES;
printSpeed(
  filesIn(timed)
    .flatMap((name) => readLabelled(join(timed, name)))
    .filter(({ text }) => text.length > 300),
);
printGrowth();
