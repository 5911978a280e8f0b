// How `logmend run` differs from a deployment: its settings, its models and the lock on its folder.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { findConfig, parseConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { createIdentify } from '../grouping/identify.ts';
import type { Model } from '../models/model.ts';
import { loadReplay } from '../models/replay.ts';
import { documentAt } from '../platform/documents.ts';
import type { Store } from '../platform/store.ts';
import { UsageError } from '../text/errors.ts';
import { fileError } from '../text/files.ts';
import { FOLDER_REPO } from '../tracker/local/folder.ts';
import { createModel } from './models.ts';

const NEVER = Number.POSITIVE_INFINITY;
const namesModel = z.object({ model: z.string() });
const wantsModel = z.union([z.object({ triage: namesModel }), z.object({ resolve: namesModel })]);

/** Every service routes to the one repository, and nothing depends on how long ago the logs were written. */
function forFolder(config: Config): Config {
  const everyService = parseConfig({ routes: [{ match: '*', repo: FOLDER_REPO }] }).routes;
  const local = { repo: FOLDER_REPO, base: undefined, push: undefined, otherRepos: [] };
  const { triage, resolve } = config;
  return {
    ...config,
    routes: [...config.routes.map((route) => ({ ...route, ...local })), ...everyService],
    triage: {
      ...triage,
      staleDays: NEVER,
      threshold: { ...triage.threshold, minutes: NEVER, days: NEVER },
      outage: { ...triage.outage, bugs: NEVER },
    },
    resolve: { ...resolve, maxPerRun: NEVER },
  };
}

export interface RunSetup {
  config: Config;
  /** Undefined when none is wanted. */
  models?: { triage: Model; fix: Model };
}

export async function setUpRun(options: { config?: string; model?: string; replay?: string }): Promise<RunSetup> {
  const { model, replay } = options;
  if (model !== undefined && replay !== undefined) throw new UsageError('Give --model or --replay, not both.');
  const found = findConfig(options.config);
  const config = forFolder(parseConfig(found?.written, found?.origin));
  // A bad grouping pattern is refused before the folder is made.
  createIdentify(config.routes, 'drop');
  if (replay !== undefined) {
    const scripted = loadReplay(replay);
    return { config, models: { triage: scripted, fix: scripted } };
  }
  if (model === undefined && !wantsModel.safeParse(found?.written).success) return { config };
  const chosen = model === 'default' ? undefined : model;
  const triage = await createModel(chosen ?? config.triage.model, config);
  return { config, models: { triage, fix: await createModel(chosen ?? config.resolve.model, config) } };
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Runs `work` as the only process in the folder. What an interrupted run held is free at once. */
export async function inFolder<T>(folder: string, store: Store, work: () => Promise<T>): Promise<T> {
  try {
    for (const part of ['issues', 'patches', 'transcripts']) mkdirSync(join(folder, part), { recursive: true });
  } catch (error) {
    throw fileError('write to', folder, error);
  }
  const lock = documentAt(store, 'lock', z.object({ pid: z.number() }));
  const taken = await lock.update((held) => (held && isRunning(held.pid) ? undefined : { pid: process.pid }));
  if (!taken) throw new UsageError(`Another logmend run is using ${folder}.`);
  try {
    for (const key of [...(await store.list('leases/')), ...(await store.list('intents/'))]) await store.remove(key);
    return await work();
  } finally {
    await lock.remove();
  }
}
