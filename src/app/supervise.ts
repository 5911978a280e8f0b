// What surrounds every run of a deployed process: its deadline, its cards and its failures.
import { JOB_DEADLINE, SECOND } from '../config/durations.ts';
import { type DeployedConfig, loadDeployedConfig } from '../config/load.ts';
import { type Logger, structuredLogger } from '../platform/logger.ts';
import { messageOf } from '../text/errors.ts';
import type { Context } from '../workflow/context.ts';
import { contextIn, type Deployment, type Half, openDeployment } from './deployment.ts';
import { type DeployedProcess, reportFailure, sendCards } from './notifications.ts';

/** A run that is still going this long before its deadline reports that, while it can. */
const OVERDUE_NOTICE = 20 * SECOND;
const MOST_NAMED = 3;

/** One error for the exit status and the card. It holds the others, which each keep their own stack. */
function summarise(failures: readonly unknown[]): Error {
  if (failures.length === 1 && failures[0] instanceof Error) return failures[0];
  const more = failures.length > MOST_NAMED ? `; and ${failures.length - MOST_NAMED} more` : '';
  const named = failures.slice(0, MOST_NAMED);
  return new AggregateError(named, `${named.map(messageOf).join('; ')}${more}`);
}

/** Runs `work` for each group of routes, and sends the live one's cards. Throws at the end if anything went wrong. */
export async function supervise(
  deployment: Deployment,
  run: DeployedProcess & { timeLimit: number; signal: AbortSignal },
  work: (context: Context) => Promise<void>,
): Promise<void> {
  const limits = { deadline: Date.now() + run.timeLimit, signal: run.signal };
  const contexts = deployment.groups.map((group) => ({ ...contextIn(deployment, group, limits), mode: group.mode }));
  const flush = (): Promise<void> =>
    sendCards(run, contexts.find(({ mode }) => mode === 'live')?.cards.splice(0) ?? []);
  const overdue = (): Promise<unknown> =>
    Promise.allSettled([flush(), reportFailure(run, new Error('It ran out of time.'))]);
  // Leases count on the second timer: past its deadline, a process writes nothing more.
  const timers = [
    setTimeout(overdue, run.timeLimit - OVERDUE_NOTICE),
    setTimeout(() => process.exit(1), run.timeLimit),
  ];

  const failures: unknown[] = [];
  for (const context of contexts) {
    await work(context).catch((error: unknown) => failures.push(error));
    await flush().catch((error: unknown) => failures.push(error));
    failures.push(...context.failures);
  }
  timers.forEach(clearTimeout);
  if (failures.length > 0) throw summarise(failures);
}

/** Aborted by SIGTERM, which Cloud Run follows with SIGKILL after ten seconds. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  process.once('SIGTERM', () => controller.abort());
  return controller.signal;
}

interface Job {
  work(context: Context): Promise<void>;
  close(): Promise<void>;
}

/** One run of a job. `prepare` makes its adapters. */
export async function runJob(
  half: Half,
  configFile: string | undefined,
  prepare: (config: DeployedConfig, log: Logger) => Promise<Job>,
): Promise<void> {
  const log = structuredLogger();
  const config = loadDeployedConfig(configFile);
  if (config[half].mode === 'off') return log.info('this half is off', { job: half });
  const run = { name: half, config, log, timeLimit: JOB_DEADLINE, signal: stopSignal() };
  try {
    const deployment = await openDeployment(config, { half, access: half, log, configFile });
    const { work, close } = await prepare(config, log);
    await supervise(deployment, run, work).finally(close);
  } catch (error) {
    await reportFailure(run, error);
    throw error;
  }
  log.info('run finished', { job: half });
}
