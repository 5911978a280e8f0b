// One paid round of the fixer: its recorded outcome, and the count of its crashes.
import { z } from 'zod';
import type { Workspace } from '../code/workspace.ts';
import { SECOND } from '../config/durations.ts';
import { type Document, documentAt } from '../platform/documents.ts';
import { fail, hasTime } from '../workflow/context.ts';
import { briefOf } from './brief.ts';
import type { Task, WorkerContext } from './context.ts';
import { runFixer } from './fixer.ts';
import { type Fix, type Outcome, outcomeOf, outcomeSchema } from './outcome.ts';

const MOST_CRASHES = 3;
/** Kept back from the model for pushing and commenting. */
const TIME_TO_WRITE = 60 * SECOND;

const recordSchema = z.object({
  /** Tries that began and did not return. */
  crashes: z.number(),
  /** Spent on tries that a provider's failure or a shutdown cut short. It counts towards the cap of the fix. */
  usd: z.number(),
  outcome: outcomeSchema.optional(),
  /** The commit that the fix was pushed on top of. Once set, the outcome is final. */
  parent: z.string().optional(),
});

export interface Round {
  record: z.infer<typeof recordSchema>;
  save(): Promise<void>;
}

export function recordOf({ store }: WorkerContext, { repo, issue }: Task, name: string): Document<Round['record']> {
  return documentAt(store, `verdicts/${repo.name}/${issue.number}/${name}`, recordSchema);
}

export const fixRound = (attempt: number): string => `fix-${attempt}`;

const CRASHED = `logmend failed ${MOST_CRASHES} times while it worked on this. Its own logs say why.`;

interface Steps {
  /** The recorded outcome if it still holds, else a new one. Undefined: the issue must wait. */
  work(round: Round): Promise<Outcome | undefined>;
  /** Reads the issue anew. Undefined when this round is no longer wanted. */
  recheck(): Promise<Task | undefined>;
  deliver(current: Task, outcome: Outcome, round: Round): Promise<unknown>;
  giveUp(current: Task, reason: string, found: Outcome | undefined): Promise<unknown>;
}

/** Works and delivers, or gives up after three crashes. Either way the issue is read again before any write. */
export async function inRound(context: WorkerContext, task: Task, name: string, steps: Steps): Promise<void> {
  const document = recordOf(context, task, name);
  const record = (await document.read()) ?? { crashes: 0, usd: 0 };
  if (record.crashes >= MOST_CRASHES) {
    const current = await steps.recheck();
    if (current) await steps.giveUp(current, CRASHED, record.outcome);
    return;
  }
  const round = { record, save: (): Promise<void> => document.write(record) };
  record.crashes += 1;
  await round.save();
  const outcome = await steps.work(round);
  const current = outcome && hasTime(context, TIME_TO_WRITE / 2) && (await steps.recheck());
  if (outcome && current) await steps.deliver(current, outcome, round);
  record.crashes -= 1;
  await round.save();
}

/** Has the model work, and records the outcome before anything is written. Undefined: the issue must wait. */
export async function workOn(
  context: WorkerContext,
  { repo, issue, state, route }: Task,
  { record, save }: Round,
  job: { workspace: Workspace; feedback?: string; firstFix?: Fix },
): Promise<Outcome | undefined> {
  const { config, model, signal } = context;
  if (!hasTime(context, 2 * TIME_TO_WRITE)) return undefined;
  const maxSeconds = Math.min(config.resolve.maxSeconds, (context.deadline - context.now() - TIME_TO_WRITE) / SECOND);
  const left = Math.max(0, config.resolve.maxUsd - record.usd);
  const loop = await context.budget.run(
    { stage: 'fix', repo: repo.name, subject: `${issue.number}`, maxUsd: left },
    (maxUsd) =>
      runFixer({
        ...job,
        ...briefOf(issue),
        model,
        signal,
        folder: route.folder,
        limits: { ...config.resolve, maxUsd, maxSeconds },
        mayClose: !state.requested && job.feedback === undefined,
      }),
  );
  if (!loop) return undefined;
  const usd = record.usd + loop.receipt.usd;
  const cutShort = loop.end === 'rejected' || loop.end === 'unavailable';
  const outcome = cutShort ? undefined : await outcomeOf({ ...loop, receipt: { ...loop.receipt, usd } }, config, job);
  Object.assign(record, { outcome, usd: cutShort ? usd : 0 });
  await save();
  if (loop.end === 'rejected') throw new Error(`${model.id} refused the work: ${loop.reason}`);
  if (loop.end === 'unavailable' && !signal?.aborted) fail(context, model.id, loop.reason);
  return outcome;
}
