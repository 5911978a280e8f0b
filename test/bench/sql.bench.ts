// Whether the executed Log Analytics SQL gives the fingerprints and counts that `logmend scan` gives.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import '../support/loopback-only.mjs';
import { counts, reader } from '../sources/reader.ts';
import { startGoogle, ZETASQL } from '../stand-ins/google/index.ts';

type Event = { service: string; text: string };
const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');

function throughScan(events: Event[]): Record<string, number> {
  const input = events
    .map(({ service, text }) => JSON.stringify({ severity: 'ERROR', service, message: text }))
    .join('\n');
  const { bugs } = JSON.parse(execFileSync(process.execPath, [MAIN, 'scan', '--json', '-'], { input }).toString());
  return Object.fromEntries(bugs.map((bug: { fingerprint: string; count: number }) => [bug.fingerprint, bug.count]));
}

async function throughSql(events: Event[], payload: 'text' | 'json') {
  const google = await startGoogle();
  try {
    Object.assign(process.env, google.env);
    // The events are a list, so each is logged on an instance of its own, where none can be another's echo.
    for (const [index, { service, text }] of events.entries()) {
      const labels = { instanceId: String(index) };
      google.log({ service, labels, ...(payload === 'text' ? { text } : { json: { message: text } }) });
    }
    const { read } = await reader({ sources: [{ type: 'log-analytics' }], endpoints: google.endpoints });
    return { bugs: counts(await read()), rows: google.bigquery.queries[0]?.rows };
  } finally {
    await google.close();
  }
}

async function compare(folder: string) {
  const events: Event[] = readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));
  const scanned = throughScan(events);
  console.log(`scan: ${Object.keys(scanned).length} bugs in ${events.length} events`);
  for (const payload of ['text', 'json'] as const) {
    const { bugs, rows } = await throughSql(events, payload);
    const different = Object.keys({ ...scanned, ...bugs }).filter((bug) => scanned[bug] !== bugs[bug]);
    console.log(
      `SQL, ${payload} payloads: ${Object.keys(bugs).length} bugs from ${rows} rows, ${different.length} differ`,
    );
    for (const bug of different) console.log(`  ${bug}: ${scanned[bug] ?? 0} by scan, ${bugs[bug] ?? 0} by SQL`);
    if (different.length > 0) process.exitCode = 1;
  }
}

const { data } = parseArgs({ strict: false, options: { data: { type: 'string' } } }).values;
const traces = typeof data === 'string' ? join(data, 'grouping/traces') : undefined;
if (!traces || !existsSync(traces)) {
  console.log('Skipped: this needs --data DIR, with grouping/traces in it.');
} else if (!existsSync(ZETASQL)) {
  console.log('Skipped: this needs ZetaSQL. .ci/tools/zetasql.sh installs it.');
} else {
  const scratch = mkdtempSync(join(tmpdir(), 'logmend-sql-'));
  process.env.LOGMEND_TEST_SCRATCH = scratch;
  await compare(traces).finally(() => rmSync(scratch, { recursive: true }));
}
