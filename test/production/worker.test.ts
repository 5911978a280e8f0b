import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HOUR } from '../../src/config/durations.ts';
import { PUBSUB_EMULATOR, startPubsubEmulator } from '../stand-ins/google/index.ts';
import { startMcp } from '../stand-ins/mcp.ts';
import { missing } from '../support/tools.ts';
import { CART_ERROR, deploy, FIX, triageAs } from './deployment.ts';

const envelope = (data: string) => JSON.stringify({ message: { data: btoa(data) } });

test('the worker answers its health check, and acknowledges and logs what is malformed', async () => {
  const { github, startWorker } = await deploy({ processes: true });
  const worker = await startWorker();
  expect((await fetch(`${worker.url}health`)).status).toBe(200);
  const bodies = ['not JSON', '{}', envelope('not JSON'), envelope('{"repo":"acme/shop","issue":-1}')];
  for (const body of [...bodies, envelope('{"repo":"someone/else","issue":1}')]) {
    expect((await fetch(worker.url, { method: 'POST', body })).status).toBe(204);
  }
  const { status, stderr } = await worker.stop();
  expect([status, stderr.match(/a malformed message is dropped/g)?.length]).toEqual([0, bodies.length]);
  expect(github.requests).toEqual([]);
});

test('SIGTERM in the middle of a fix writes nothing, and the next message does the work', async () => {
  const { shop, gemini, model, filed, startWorker, redeliver, said } = await deploy({ processes: true });
  await filed();
  model.fix = { connection: 'hang' };
  const worker = await startWorker();
  const answer = fetch(worker.url, { method: 'POST', body: envelope('{"repo":"acme/shop","issue":1}') });
  await vi.waitUntil(() => gemini.requests.length === 2, { timeout: 60_000 });
  expect((await worker.stop()).status).toBe(0);
  expect([(await answer).status, said()]).toEqual([204, []]);

  model.fix = FIX;
  await redeliver();
  expect(shop.pulls).toHaveLength(1);
});

describe.skipIf(missing("Google's Pub/Sub emulator", PUBSUB_EMULATOR))('on real parts', () => {
  test('an error becomes a pull request through MCP, git over HTTP and a push from the emulator', async () => {
    const docs = await startMcp({ search: () => 'Carts of guests have no items.', wipe: () => 'Wiped.' });
    const emulator = await startPubsubEmulator('acme-prod', 'logmend-work');
    onTestFinished(async () => void (await Promise.all([docs.close(), emulator.close()])));
    const { github, google, gemini, shop, model, occur, triage, pass, command, startWorker } = await deploy({
      processes: true,
      route: { push: 'branch', otherRepos: ['acme/client'] },
      config: { mcp: [{ name: 'docs', url: docs.url, tools: ['search'] }], endpoints: { pubsub: emulator.url } },
    });
    github.createRepo('acme/client', { files: { 'guest.js': 'const guestCart = {};\n' } });
    const research = [
      { name: 'search', input: { query: 'cart' } },
      { name: 'wipe', input: { query: 'all' } },
      { name: 'read_file', input: { path: 'guest.js', repo: 'acme/client' } },
    ];
    model.triage = ({ step }) => (step === 0 ? { calls: research } : triageAs('bug'));
    google.log({ service: 'shop', text: 'GET /cart as a guest', severity: 'INFO', trace: 'abc123', at: Date.now() });
    for (const trace of ['abc123', 'def456', 'fed789']) occur(CART_ERROR, 1, { trace });
    await triage();
    expect(docs.calls).toEqual([{ name: 'search', query: 'cart' }]);
    const told = gemini.requests[1].sent.join('\n');
    for (const part of ['GET /cart as a guest', 'Carts of guests have no items.', 'const guestCart'])
      expect(told).toContain(part);

    pass(HOUR);
    const worker = await startWorker();
    await emulator.pushTo(worker.url);
    expect((await command('resolve')).status).toBe(0);
    await vi.waitUntil(() => google.chat.messages.length === 2, { timeout: 60_000 });
    expect(shop.pull(2).body).toContain('Closes #1');
    expect(shop.readFile('auto/fix-1-1', 'src/cart.js')).toContain('cart.items?.length ?? 0');
    expect([gemini.refusals, (await worker.stop()).status]).toEqual([[], 0]);
  });
});
