import { PubSub } from '@google-cloud/pubsub';
import type { Queue } from './queue.ts';
import { REQUEST_TIMEOUT, withTimeout } from './retry.ts';

/** Publishes work to a topic. An `http:` endpoint is an emulator, reached without TLS or credentials. */
export function pubsubQueue(options: {
  project: string;
  topic: string;
  endpoint?: string;
}): Queue & { close(): Promise<void> } {
  const { project, endpoint } = options;
  const emulatorMode = endpoint?.startsWith('http:');
  const client = new PubSub({ projectId: project, apiEndpoint: endpoint, emulatorMode });
  // Left alone, the client retries for ten minutes.
  const topic = client.topic(options.topic, { batching: { maxMessages: 1 }, gaxOpts: { timeout: REQUEST_TIMEOUT } });
  return {
    async publish({ repo, issue }) {
      // If the client is the one to find that there are no credentials, it throws where nothing can catch it.
      if (!client.isEmulator) await withTimeout('Google sign-in', client.auth.getClient());
      await withTimeout('Pub/Sub', topic.publishMessage({ json: { repo, issue } }));
    },
    close: () => client.close(),
  };
}
