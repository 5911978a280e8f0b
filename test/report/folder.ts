import { join } from 'node:path';
import { expect } from 'vitest';
import { logmend, repository, scratch } from '../support/process.ts';

export const HOSTILE = '</pre></title><script></script><img src="" onerror="alert(1)">';

function events(message: string, perDay: number[], service = 'shop') {
  return perDay.flatMap((count, day) =>
    Array.from({ length: count }, (_, minute) => ({
      timestamp: `2026-03-0${day + 1}T10:0${minute}:00Z`,
      service,
      message,
    })),
  );
}

const triage = (match: string, classification: string, title: string, analysis = 'Because.') => ({
  stage: 'triage',
  match,
  calls: [{ name: 'submit_triage', input: { classification, confidence: 'high', title, analysis } }],
});

const REPLIES = [
  triage('TypeError', 'bug', 'The total fails'),
  triage('hung up', 'benign', 'A client hung up'),
  triage('<script>', 'needs_info', `${HOSTILE} \u001b[2J${'W'.repeat(80)}`, `[a](javascript:alert(1)) ${HOSTILE}`),
  {
    stage: 'fix',
    calls: [
      { name: 'edit_file', input: { path: 'cart.js', old: 'cart.total', new: `cart?.total /* ${HOSTILE} */` } },
      { name: 'submit_verdict', input: { verdict: 'fix', summary: 'Allow a missing cart' } },
    ],
  },
];

/** A folder of `logmend run`: a patched bug, a benign one, a hostile one, and one below the threshold. */
export async function runFolder() {
  const logs = [
    ...events("TypeError: Cannot read properties of null (reading 'total')", [2, 0, 7]),
    ...events('The client hung up', [5]),
    ...events(`Bad name ${HOSTILE} from ann@example.com ${'W'.repeat(300)}`, [0, 3], '<b>shop</b>'),
    ...events('Rare failure for password=hunter2', [1]),
  ];
  const lines = (values: object[]) => values.map((value) => JSON.stringify(value)).join('\n');
  const cwd = scratch({ logs: lines(logs), replay: lines(REPLIES) });
  const repo = repository({ 'cart.js': 'export const total = (cart) => cart.total;\n' });
  const run = await logmend(['run', '--logs', 'logs', '--repo', repo, '--out', 'out', '--replay', 'replay'], { cwd });
  expect(run).toMatchObject({ status: 0 });
  return join(cwd, 'out');
}
