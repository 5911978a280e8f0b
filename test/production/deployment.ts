// The three commands with their real SDKs, among stand-ins for GitHub, Google Cloud and a scripted Gemini.
import { expect, onTestFinished, vi } from 'vitest';
import { HOUR } from '../../src/config/durations.ts';
import { startGemini } from '../stand-ins/gemini.ts';
import type { RepoOptions } from '../stand-ins/github/repo.ts';
import { startGitHub } from '../stand-ins/github/server.ts';
import { type Logged, startGoogle } from '../stand-ins/google/index.ts';
import type { Script, Scripted, Seen } from '../stand-ins/model-script.ts';
import { asProcess, inThisProcess } from './commands.ts';
import './shifted-clock.mjs';

export const FILES = {
  'src/cart.js': 'export function total(cart) {\n  return cart.items.length;\n}\n',
  'src/ship.js': 'export function ship(order) {\n  return order.items.length;\n}\n',
};

const typeError = (name: string, file: string) =>
  `TypeError: Cannot read properties of undefined (reading 'length')\n    at ${name} (/app/src/${file}:2:21)`;
export const CART_ERROR = typeError('total', 'cart.js');
export const SHIP_ERROR = typeError('ship', 'ship.js');

export const triageAs = (classification: string, analysis = 'A cart may have no items.', more = {}) => ({
  calls: [
    {
      name: 'submit_triage',
      input: { classification, confidence: 'high', title: 'A cart has no items', analysis, ...more },
    },
  ],
});
export const verdict = (name: string, more = {}) => ({
  name: 'submit_verdict',
  input: { verdict: name, summary: 'Count a missing list as empty', root_cause: 'New carts have no list.', ...more },
});
export const fixBy = (path: string, old: string, replacement: string) => ({
  calls: [{ name: 'edit_file', input: { path, old, new: replacement } }, verdict('fix')],
});
export const FIX = fixBy('src/cart.js', 'cart.items.length', 'cart.items?.length ?? 0');

type Reply = Scripted | Script;

interface Options {
  /** Start each command as a process of its own. */
  processes?: boolean;
  repo?: RepoOptions;
  route?: object;
  config?: { triage?: object; resolve?: object; endpoints?: object; [setting: string]: unknown };
}

export async function deploy({
  processes,
  repo = {},
  route = { push: 'branch' },
  config: overrides = {},
}: Options = {}) {
  const model: { triage: Reply; fix: Reply } = { triage: triageAs('bug'), fix: FIX };
  const answer = (seen: Seen) => {
    const reply = model[seen.stage ?? 'triage'];
    return typeof reply === 'function' ? reply(seen) : reply;
  };
  const [github, google, gemini] = [await startGitHub(), await startGoogle(), await startGemini(answer)];
  onTestFinished(async () => void (await Promise.all([github.close(), google.close(), gemini.close()])));
  const shop = github.createRepo('acme/shop', { files: FILES, ...repo });

  const config = {
    project: google.project,
    github: { appId: github.appId },
    chat: ['team'],
    routes: [{ match: 'shop', service: 'shop', repo: 'acme/shop', ...route }],
    ...overrides,
    triage: { mode: 'live', ...overrides.triage },
    resolve: { mode: 'live', ...overrides.resolve },
    endpoints: { ...github.endpoints, ...google.endpoints, ...overrides.endpoints },
  };
  const secrets = { ...google.env, ...github.env, ...gemini.env };
  const start = (args: string[]) =>
    (processes ? asProcess : inThisProcess)(args, { ...secrets, LOGMEND_CONFIG: JSON.stringify(config) });
  /** All that the processes have printed. */
  const output: string[] = [];

  async function command(...args: string[]) {
    const result = await start(args).done;
    output.push(result.stdout, result.stderr);
    return result;
  }

  async function succeed(name: string) {
    const result = await command(name);
    expect(result.status, result.stderr).toBe(0);
    return result;
  }

  async function startWorker() {
    const worker = start(['worker', '--port', '0']);
    onTestFinished(() => void worker.terminate());
    const port = () => /"port":(\d+)/.exec(worker.output.stderr)?.[1];
    await vi.waitFor(() => expect(worker.output.stderr).toContain('worker listening'), {
      timeout: 60_000,
      interval: 10,
    });
    async function stop() {
      worker.terminate();
      const result = await worker.done;
      output.push(result.stderr);
      return result;
    }
    return { url: `http://127.0.0.1:${port()}/`, stop };
  }

  let delivered = 0;
  /** Pushes the messages that no worker has had yet. */
  async function deliver() {
    if (delivered === google.pubsub.published.length) return '';
    delivered = google.pubsub.published.length;
    const worker = await startWorker();
    await google.pubsub.push(worker.url);
    return (await worker.stop()).stderr;
  }

  function pass(duration: number) {
    process.env.LOGMEND_TEST_SHIFT = `${Number(process.env.LOGMEND_TEST_SHIFT ?? 0) + duration}`;
  }

  /** The next hourly run. */
  function triage() {
    pass(HOUR);
    return succeed('triage');
  }

  /** The next hourly run, and the work that it publishes. */
  async function resolve() {
    pass(HOUR);
    await succeed('resolve');
    expect(await deliver()).not.toContain('"severity":"ERROR"');
  }

  function occur(text = CART_ERROR, times = 3, more: Partial<Logged> = {}) {
    google.log({ service: 'shop', text, at: Date.now(), ...more }, times);
  }

  return {
    github,
    google,
    gemini,
    shop,
    config,
    model,
    output,
    command,
    startWorker,
    deliver,
    pass,
    triage,
    resolve,
    occur,
    writer: github.person(shop, 'writer'),
    /** Lets at least this many days pass, with triage often enough that the logs count as watched. */
    async watch(days: number, beforeEachRun = () => {}) {
      for (let day = 0; day < days; day += 1.5) {
        pass(35 * HOUR);
        beforeEachRun();
        await triage();
      }
    },
    /** Issue 1 is the cart's bug. */
    async filed() {
      occur();
      await triage();
      return shop.item(1);
    },
    /** Has the workers get a message for an issue again. */
    redeliver(issue = 1) {
      google.pubsub.published.push({ repo: shop.name, issue });
      return deliver();
    },
    /** The kinds of logmend's comments on an issue, but for the counts. */
    said: (number = 1) =>
      shop.comments(number).flatMap((body) => /^<!-- logmend:1 \{"kind":"(?!counts)(\w+)"/.exec(body)?.[1] ?? []),
    /** The status in an issue's edited comment. */
    status: (number = 1) => /^\*\*Status: .*/m.exec(shop.comments(number).join('\n'))?.[0],
    cards: () => google.chat.messages.map(({ body }) => JSON.stringify(body)),
  };
}
