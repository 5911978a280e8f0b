import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { useGoogle } from './project.ts';

const moduleAt = (path: string) => JSON.stringify(join(process.env.LOGMEND_TEST_MAIN as string, '../..', path));

/** Uses each client once in a process of its own, and prints how each use ended. */
const SCRIPT = `
  const [project, endpoints] = JSON.parse(process.argv[1]);
  const { createSources } = await import(${moduleAt('app/sources.js')});
  const { bucketStore } = await import(${moduleAt('platform/bucket-store.js')});
  const { pubsubQueue } = await import(${moduleAt('platform/pubsub.js')});
  const { reportCrash } = await import(${moduleAt('platform/crashes.js')});
  const [source] = await createSources({ project, endpoints, sources: [{ type: 'error-reporting', platformLines: [] }] }, console);
  const queue = pubsubQueue({ project, topic: 'logmend-work', endpoint: endpoints.pubsub });
  const results = await Promise.allSettled([
    source.read({ now: Date.now(), wants: () => true }),
    source.requestLog(JSON.stringify({ filter: 'insertId="a"', at: 0 })),
    bucketStore('gs://' + project + '-logmend', { project, endpoint: endpoints.storage }).write('a', 'text'),
    queue.publish({ repo: 'acme/shop', issue: 1 }),
    reportCrash(new Error('x'), { project, service: 'logmend-triage', endpoint: endpoints.errorReporting }),
  ]);
  await queue.close();
  console.log(JSON.stringify(results.map(({ reason }) => reason?.message ?? 'done')));
`;

async function run({ project, endpoints }: { project: string; endpoints: object }, env = {}) {
  const args = ['--input-type=module', '--eval', SCRIPT, JSON.stringify([project, endpoints])];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });
  return { results: JSON.parse(stdout), stderr };
}

test('the compiled clients sign in, print nothing, and let the process end', async () => {
  expect(await run(await useGoogle())).toEqual({ results: Array(5).fill('done'), stderr: '' });
});

test('without credentials each client rejects, and none brings the process down', async () => {
  const { project, endpoints } = await useGoogle();
  // The gRPC clients sign in only over TLS.
  const [logging, pubsub] = [endpoints.logging, endpoints.pubsub].map((url) => url?.replace('http:', 'https:'));
  const secured = { project, endpoints: { ...endpoints, logging, pubsub } };
  const { results } = await run(secured, { GOOGLE_APPLICATION_CREDENTIALS: '' });
  expect(results).toEqual(Array(5).fill(expect.stringMatching(/default credentials/)));
});
