// Puts the adapters together for the three deployed processes, and for the report on them.
import type { BugHistory } from '../bugs/history.ts';
import { createPolicy } from '../code/policy.ts';
import { LISTING_LAG } from '../config/durations.ts';
import type { DeployedConfig } from '../config/load.ts';
import type { Route } from '../config/schema.ts';
import { readAppKey } from '../config/secrets.ts';
import { dailyBudget } from '../platform/daily-budget.ts';
import { folderStore } from '../platform/folder-store.ts';
import type { Logger } from '../platform/logger.ts';
import type { Queue } from '../platform/queue.ts';
import { expireInFolder } from '../platform/retention.ts';
import { type Store, subStore } from '../platform/store.ts';
import { type GitHubApp, githubApp } from '../tracker/github/app.ts';
import { githubTracker } from '../tracker/github/tracker.ts';
import { overlayTracker } from '../tracker/local/tracker.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { type Context, readHistory } from '../workflow/context.ts';

export type Half = 'triage' | 'resolve';
const MODES = ['live', 'dry-run'] as const;
export type Mode = (typeof MODES)[number];

/** The routes of one half that run in one mode, with their own part of the store and their own tracker. */
export interface RouteGroup extends Pick<Context, 'config' | 'routes' | 'tracker' | 'store' | 'lag' | 'now'> {
  mode: Mode;
}

export interface Deployment {
  config: DeployedConfig;
  store: Store;
  log: Logger;
  /** None when the half is off. */
  groups: RouteGroup[];
}

export function modeOf(config: DeployedConfig, half: Half, route: Route): Mode | 'off' {
  const { mode } = config[half];
  return mode === 'live' ? route.mode : mode;
}

/** `access` is the most that live routes may do on GitHub. A dry run can only read. */
export async function openDeployment(
  config: DeployedConfig,
  options: { half: Half; access: 'read' | Half; log: Logger; configFile?: string },
): Promise<Deployment> {
  const { half, log } = options;
  const privateKey = readAppKey(options.configFile);
  const store = await openStore(config);
  const github = (access: 'read' | Half): Tracker =>
    githubTracker({
      appId: config.github.appId,
      privateKey,
      endpoints: config.endpoints,
      policy: createPolicy(config.paths),
      access,
      log,
    });

  function group(mode: Mode): RouteGroup {
    const own = subStore(store, `${mode}/`);
    const live = mode === 'live';
    const all = live ? config.routes : config.routes.map((route) => ({ ...route, push: undefined }));
    return {
      mode,
      store: own,
      lag: LISTING_LAG,
      now: Date.now,
      config: { ...config, routes: all },
      routes: all.filter((route) => modeOf(config, half, route) === mode),
      tracker: live ? github(options.access) : overlayTracker(github('read'), { store: own, now: Date.now, log }),
    };
  }
  const modes = MODES.filter((mode) => config.routes.some((route) => modeOf(config, half, route) === mode));
  return { config, store, log, groups: modes.map(group) };
}

/** The routes that run in this mode in either half. */
export function routesIn(config: DeployedConfig, mode: Mode): Route[] {
  return config.routes.filter((route) =>
    [modeOf(config, 'triage', route), modeOf(config, 'resolve', route)].includes(mode),
  );
}

/** For reading what these routes have done in one mode, whatever their modes are today. None if there are no routes. */
export async function openRoutes(
  config: DeployedConfig,
  mode: Mode,
  routes: readonly Route[],
  options: { log: Logger; configFile?: string },
): Promise<RouteGroup[]> {
  const allInMode = {
    ...config,
    triage: { ...config.triage, mode },
    routes: routes.map((route) => ({ ...route, mode })),
  };
  return (await openDeployment(allInMode, { ...options, half: 'triage', access: 'read' })).groups;
}

/** A fresh context for one run, or one message, in one group of routes. The groups share the spend, and what a dry run paid for. */
export function contextIn(
  { config, store, log }: Deployment,
  group: RouteGroup,
  limits: Pick<Context, 'deadline' | 'signal'>,
): Context {
  const transcripts = subStore(store, 'transcripts/');
  const budget = dailyBudget({ store, transcripts, dailyUsd: config.dailyUsd, log, now: group.now });
  const verdicts = subStore(store, 'dry-run/verdicts/');
  const dryVerdicts = group.mode === 'live' ? { ...verdicts, write: async () => {} } : verdicts;
  return { ...group, ...limits, dryVerdicts, budget, log, cards: [], failures: [] };
}

const isBucket = (store: string): boolean => store.startsWith('gs://');

/** A bucket has rules of its own for this. */
export function expireOldFiles({ store }: DeployedConfig): void {
  if (!isBucket(store)) expireInFolder(store, Date.now());
}

export async function openStore({ store, project, endpoints }: DeployedConfig): Promise<Store> {
  if (!isBucket(store)) return folderStore(store);
  const { bucketStore } = await import('../platform/bucket-store.ts');
  return bucketStore(store, { project, endpoint: endpoints.storage });
}

/** The live and the dry run's. */
export async function readHistories(config: DeployedConfig): Promise<BugHistory[]> {
  const store = await openStore(config);
  return Promise.all(MODES.map((mode) => readHistory(subStore(store, `${mode}/`))));
}

export async function openQueue({
  project,
  topic,
  endpoints,
}: DeployedConfig): Promise<Queue & { close(): Promise<void> }> {
  const { pubsubQueue } = await import('../platform/pubsub.ts');
  return pubsubQueue({ project, topic, endpoint: endpoints.pubsub });
}

/** The App itself, for checking its set-up. */
export function openGitHubApp({ github, endpoints }: DeployedConfig, log: Logger, configFile?: string): GitHubApp {
  return githubApp({ ...github, endpoints, log, privateKey: readAppKey(configFile) });
}
