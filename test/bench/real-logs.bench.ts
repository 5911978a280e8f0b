// Scores `scan` on labelled log files. --data DIR holds real-logs.jsonl or index.jsonl, whose files are either beside it,
// under DIR/files/OWNER+NAME/COMMIT, or in the clones OWNER+NAME of --repos DIR. --show lists each miss and extra.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs, promisify } from 'node:util';

interface Labelled {
  file?: string;
  repo: string;
  commit: string;
  path: string;
  /** For each bug, phrases of which its title should hold one. Or only their number, with `titles` for all of them. */
  bugs: string[][] | number;
  optional?: string[][];
  titles?: string[];
}

const text = { type: 'string' } as const;
const { values } = parseArgs({
  strict: false,
  options: { data: text, repos: text, main: text, show: { type: 'boolean' } },
});
const data = String(values.data);
const main = String(values.main ?? join(import.meta.dirname, '../../dist/cli/main.js'));
const scratch = mkdtempSync(join(tmpdir(), 'logmend-real-'));

function pathOf({ file, repo, commit, path }: Labelled): string | undefined {
  const name = repo?.replace('/', '+');
  const copy = file ? join(data, file) : join(data, 'files', name, commit, path);
  if (existsSync(copy)) return copy;
  const clone = join(String(values.repos), name);
  if (!existsSync(clone)) return undefined;
  const shown = join(scratch, basename(path));
  writeFileSync(shown, execFileSync('git', ['-C', clone, 'show', `${commit}:${path}`], { maxBuffer: 1e9 }));
  return shown;
}

async function titlesIn(path: string): Promise<string[]> {
  const scan = promisify(execFile)(process.execPath, [main, 'scan', '--json', path], { cwd: scratch, maxBuffer: 1e9 });
  const { stdout } = await scan.catch(() => ({ stdout: '{"bugs":[]}' }));
  return JSON.parse(stdout).bugs.map(({ title }: { title: string }) => title);
}

const holds = (title: string, phrase: string) => title.toLowerCase().includes(phrase.toLowerCase());

/** The largest one-to-one matching, with the earlier labels matched first. Gives each title's label. */
function match(labels: string[][], titles: string[]) {
  const labelOf = new Map<number, number>();
  const place = (label: number, tried: Set<number>): boolean =>
    titles.some((title, index) => {
      if (tried.has(index) || !labels[label]?.some((phrase) => holds(title, phrase))) return false;
      tried.add(index);
      const rival = labelOf.get(index);
      return (rival === undefined || place(rival, tried)) && Boolean(labelOf.set(index, label));
    });
  for (const label of labels.keys()) place(label, new Set());
  return labelOf;
}

function score({ bugs, optional = [], titles: words = [] }: Labelled, titles: string[]) {
  if (typeof bugs === 'number') {
    const missed = words.filter((word) => !titles.some((title) => holds(title, word)));
    const isRight = missed.length === 0 && titles.length === bugs;
    const found = Math.max(0, Math.min(bugs, titles.length) - missed.length);
    return {
      bugs,
      found,
      extra: Math.max(0, titles.length - bugs),
      isRight,
      notes: [`wanted ${bugs}: ${words}`, ...titles],
    };
  }
  const labelOf = match([...bugs, ...optional], titles);
  const missed = bugs.filter((_, label) => ![...labelOf.values()].includes(label));
  const extra = titles.filter((_, index) => !labelOf.has(index));
  const notes = [
    ...missed.map((phrases) => `missed: ${phrases.join(' | ')}`),
    ...titles.map((title) => `${extra.includes(title) ? 'extra' : '   ok'}: ${title}`),
  ];
  return {
    bugs: bugs.length,
    found: bugs.length - missed.length,
    extra: extra.length,
    isRight: missed.length + extra.length === 0,
    notes,
  };
}

const index = ['real-logs.jsonl', 'index.jsonl'].map((name) => join(data, name)).find(existsSync);
const total = { files: 0, absent: 0, bugs: 0, found: 0, extra: 0, exact: 0 };
for (const line of index ? readFileSync(index, 'utf8').trim().split('\n') : []) {
  const labelled: Labelled = JSON.parse(line);
  const path = pathOf(labelled);
  total[path ? 'files' : 'absent']++;
  if (!path) continue;
  const { bugs, found, extra, isRight, notes } = score(labelled, await titlesIn(path));
  Object.assign(total, { bugs: total.bugs + bugs, found: total.found + found, extra: total.extra + extra });
  if (isRight) total.exact++;
  else if (values.show)
    console.log([labelled.file ?? `${labelled.repo} ${labelled.path}`, ...notes.slice(0, 25)].join('\n    '));
}
rmSync(scratch, { recursive: true });
const percent = (part: number, whole: number) => `${part} of ${whole} (${Math.round((100 * part) / whole)}%)`;
if (total.absent > 0) console.log(`Skipped ${total.absent} files, which neither --data nor --repos holds.`);
if (total.files === 0) console.log('Skipped: this needs --data DIR, with labelled log files.');
else {
  const extra = `${total.extra} (${(total.extra / total.bugs).toFixed(2)} a bug)`;
  console.log(
    `Found ${percent(total.found, total.bugs)}; extra ${extra}; exact files ${percent(total.exact, total.files)}`,
  );
}
