// Version 1 wrote these issues, of errors whose fingerprints and redaction have both changed since. In each sample the
// first is open, the second benign, and the third closed as not planned and also held a bug that is now another.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { plainText } from '../../src/text/plain.ts';
import { unfence } from '../../src/text/render.ts';
import { deploy } from '../production/deployment.ts';
import { events, triageAs, workplace } from '../run/folder.ts';
import { writeFiles } from '../support/process.ts';

const sample = (name: string) =>
  JSON.parse(readFileSync(join(import.meta.dirname, `fixtures/1/regrouped-${name}.json`), 'utf8'));
const { open, benign, notPlanned, mergedWithNotPlanned } = sample('errors');
const KNOWN = [open, benign, notPlanned];
const names = ({ labels }: { labels: string[] }) => labels.filter((label) => label.startsWith('auto/fp:')).length;

test('the samples are not what redaction would keep today', () => {
  const stored = sample('deployment').issues.map(({ body }: { body: string }) => unfence(body));
  expect(KNOWN.filter(({ before }, index) => plainText(before) === stored[index])).toEqual([]);
});

describe.each([
  ['with its store', false],
  ['with its store emptied', true],
])('an upgrade %s', (_name, emptied) => {
  test('refiles and reopens nothing in a deployment, and files the bug that was hidden', async () => {
    // The clock is set back, which a client that outlived the test before would wait out.
    const { github, shop, google, gemini, occur, pass, triage } = await deploy({ processes: true });
    const { now, issues, labels, store } = sample('deployment');
    pass(now - Date.now());
    for (const { timeline, ...fields } of issues) {
      const issue = shop.open(github.bot, fields, fields.createdAt);
      const happened = timeline.map((entry: { actor: string }) => ({ ...entry, actor: github.user(entry.actor) }));
      shop.touch(Object.assign(issue, fields, { timeline: happened }), fields.updatedAt);
    }
    for (const label of labels) shop.labels.set(label.name, label);
    for (const [key, text] of Object.entries<string>(emptied ? {} : store))
      google.storage.objects.set(key, { text, generation: '1' });
    const comments = () => [1, 2, 3].map((number) => shop.comments(number).length);
    const before = comments();

    // The hidden bug comes first, and must not take the closed issue for its own.
    occur(mergedWithNotPlanned.after);
    await triage();
    for (let run = 0; run < 2; run++) {
      for (const { after } of [...KNOWN, mergedWithNotPlanned]) occur(after);
      await triage();
    }
    expect(shop.issues.map(({ state }) => state)).toEqual(['open', 'closed', 'closed', 'open']);
    expect(shop.issues.map(names)).toEqual([2, 2, 2, 1]);
    expect(shop.item(4).body).toContain('Unknown column');
    expect([comments(), gemini.requests.length]).toEqual([before, 1]);
    expect(shop.comments(1)[0]).toContain('after an upgrade');
  });

  test('does the same in a folder, where two nameless handlers were one issue too', async () => {
    const { out, run, issue } = workplace();
    const isLost = (path: string) => emptied && /^store\/(?!tracker)/.test(path);
    writeFiles(out, Object.fromEntries(Object.entries<string>(sample('folder')).filter(([path]) => !isLost(path))));
    const later = (text: string, fields = {}) =>
      events(text, 3, fields).map((event) => ({ ...event, timestamp: event.timestamp.replace('2025', '2026') }));
    const message = "Cannot read properties of undefined (reading 'id')";
    const handler = (url: string, position: string) => {
      const err = {
        type: 'TypeError',
        message,
        stack: `TypeError: ${message}\n    at /app/dist/routes/orders.js:${position}`,
      };
      return later(message, { level: 50, req: { method: 'GET', url }, err });
    };
    const replay = [triageAs('needs_info')];

    // The handler has moved down its file since.
    const known = await run({
      logs: [...KNOWN.flatMap(({ after }) => later(after)), ...handler('/refund', '131:47')],
      replay,
    });
    expect(known.issues.map(({ state }: { state: string }) => state)).toEqual(['open', 'closed', 'closed', 'open']);
    expect([known.issues.map(names), known.modelCalls]).toEqual([[2, 2, 2, 2], 0]);
    expect(issue(2)).toContain('after an upgrade');

    const hidden = await run({
      logs: [...later(mergedWithNotPlanned.after), ...handler('/customers/c7', '102:33')],
      replay,
    });
    expect([hidden.issues.map(names), hidden.modelCalls]).toEqual([[2, 2, 2, 2, 1, 1], 2]);
  });
});
