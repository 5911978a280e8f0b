import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type Deployment, openDeployment } from '../app/deployment.ts';
import { createModel } from '../app/models.ts';
import { reportFailure } from '../app/notifications.ts';
import { pushServer } from '../app/push-server.ts';
import { stopSignal, supervise } from '../app/supervise.ts';
import { WORKER_DEADLINE } from '../config/durations.ts';
import { loadDeployedConfig } from '../config/load.ts';
import { structuredLogger } from '../platform/logger.ts';
import type { WorkMessage } from '../platform/queue.ts';
import { work } from '../resolve/worker.ts';
import { messageOf, UsageError } from '../text/errors.ts';

export async function worker(options: { config?: string; port?: number }): Promise<void> {
  const log = structuredLogger();
  const config = loadDeployedConfig(options.config);
  const model = await createModel(config.resolve.model, config);
  const signal = stopSignal();

  // Opened by the first message, so that the service deploys while the App's key has no value yet.
  let deployment: Deployment | undefined;
  const run = { name: 'worker', config, log, timeLimit: WORKER_DEADLINE, signal } as const;
  async function handle(message: WorkMessage): Promise<void> {
    try {
      deployment ??= await openDeployment(config, {
        half: 'resolve',
        access: 'resolve',
        log,
        configFile: options.config,
      });
      await supervise(deployment, run, (context) => work({ ...context, model }, message));
    } catch (error) {
      await reportFailure(run, error);
    }
  }

  const server = pushServer(handle, log);
  // Only Cloud Run checks who calls, so anywhere else the endpoint stays on this machine.
  const host = process.env.K_SERVICE ? undefined : '127.0.0.1';
  const port = options.port ?? Number(process.env.PORT ?? 8080);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new UsageError(`Cannot listen on port ${port}: ${messageOf(error)}`);
  }
  log.info('worker listening', { port: (server.address() as AddressInfo).port });

  if (!signal.aborted) await once(signal, 'abort');
  // Work in progress sees the same signal, gives back its lease and its budget, and answers.
  await once(server.close(), 'close');
  log.info('worker stopped');
}
