import { join } from 'node:path';
import { inFolder, type RunSetup, setUpRun } from '../app/local-run.ts';
import { lazyMcpTools } from '../app/models.ts';
import { openRepository } from '../code/git-workspace.ts';
import { createPolicy } from '../code/policy.ts';
import { DAY } from '../config/durations.ts';
import { dailyBudget } from '../platform/daily-budget.ts';
import { folderStore } from '../platform/folder-store.ts';
import { terminalLogger } from '../platform/logger.ts';
import type { WorkMessage } from '../platform/queue.ts';
import { gather } from '../report/gather.ts';
import { resolve } from '../resolve/resolver.ts';
import { work } from '../resolve/worker.ts';
import { fileSource } from '../sources/files/source.ts';
import type { Source } from '../sources/source.ts';
import { FOLDER_REPO, storeOfFolder, writeFolder } from '../tracker/local/folder.ts';
import { folderTracker } from '../tracker/local/tracker.ts';
import { FOLDER_PACE } from '../triage/context.ts';
import { type TriageResult, triage } from '../triage/triage.ts';
import type { Context } from '../workflow/context.ts';
import { runJson, runText } from './output/run-summary.ts';

interface RunOptions {
  logs: string[];
  repo: string;
  out: string;
  config?: string;
  model?: string;
  replay?: string;
  json?: boolean;
}

const NO_MODEL =
  'No model is set, so issues are filed untriaged and nothing is fixed. Run again with --model default (and ' +
  'GEMINI_API_KEY or Google Cloud credentials), with --model ID, or with --replay FILE.';

/** The deployed loop, with a list in place of the queue. */
async function triageAndFix(context: Context, source: Source, models: RunSetup['models']): Promise<TriageResult> {
  const { extraTools, close } = lazyMcpTools(context.config.mcp, context.log);
  const parts = { sources: [source], model: models?.triage, extraTools, pace: FOLDER_PACE };
  const result = await triage({ ...context, ...parts }).finally(close);
  if (models) {
    const queue: WorkMessage[] = [];
    await resolve(context, { publish: async (message) => void queue.push(message) });
    for (const message of queue) await work({ ...context, model: models.fix }, message);
  }
  return result ?? { waiting: 0, belowThreshold: 0 };
}

export async function run(options: RunOptions): Promise<void> {
  const { out } = options;
  const { config, models } = await setUpRun(options);
  // A real model takes minutes and costs money, so each step is shown.
  const log = terminalLogger({ verbose: models !== undefined && options.replay === undefined });
  const source = fileSource(options.logs, log);
  const policy = createPolicy(config.paths);
  const head = await openRepository(options.repo, 'HEAD', policy);
  await head.close();

  const parts = { store: storeOfFolder(out), now: Date.now, log };
  const tracker = folderTracker(() => openRepository(options.repo, head.commit, policy), parts);
  const budget = dailyBudget({
    ...parts,
    transcripts: folderStore(join(out, 'transcripts')),
    dailyUsd: config.dailyUsd,
  });
  const context: Context = {
    ...parts,
    config,
    routes: config.routes,
    tracker,
    budget,
    cards: [],
    failures: [],
    lag: 0,
    deadline: Date.now() + DAY,
  };

  const result = await inFolder(out, parts.store, async () => {
    const left = await triageAndFix(context, source, models);
    const issues = (await gather([context], (index) => index.save())).flatMap(({ state }) => state ?? []);
    await writeFolder(out, tracker(FOLDER_REPO), issues);
    return { ...left, issues, receipts: budget.receipts };
  });
  process.stdout.write(`${options.json ? runJson(result) : runText(result, out, config.triage.threshold.events)}\n`);
  if (!models) process.stderr.write(`${NO_MODEL}\n`);
  if (context.failures.length > 0)
    throw new Error(`Not all was done; run again once this is put right. ${context.failures[0]}`);
}
