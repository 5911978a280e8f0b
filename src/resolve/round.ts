// One paid round of the fixer, for a first fix or a repair: its record in the store, and the steps that both share.
import { z } from 'zod';
import type { Workspace } from '../code/workspace.ts';
import { SECOND } from '../config/durations.ts';
import { type Document, documentAt } from '../platform/documents.ts';
import { fail, hasTime } from '../workflow/context.ts';
import { readSnapshot } from '../workflow/snapshot.ts';
import { briefOf } from './brief.ts';
import type { Task, WorkerContext } from './context.ts';
import { runFixer } from './fixer.ts';
import { type Fix, type Outcome, outcomeOf, outcomeSchema } from './outcome.ts';
import type { Waiting } from './result.ts';
import { type Move, nextMove, type RepairCause } from './rules.ts';

const MOST_CRASHES = 3;
export const CRASHED = `logmend failed ${MOST_CRASHES} times while it worked on this. Its own logs say why.`;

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
type RoundRecord = z.infer<typeof recordSchema>;

export class Round {
  private constructor(
    private readonly document: Document<RoundRecord>,
    readonly record: RoundRecord,
  ) {}

  /** The round of the task's attempt that makes its first fix, or the one that repairs it for this cause. */
  static async read({ store }: WorkerContext, { repo, issue, state }: Task, kind: 'fix' | RepairCause): Promise<Round> {
    const name = kind === 'fix' ? `fix-${state.attempt}` : `repair-${state.attempt}-${kind}`;
    const document = documentAt(store, `verdicts/${repo.name}/${issue.number}/${name}`, recordSchema);
    return new Round(document, (await document.read()) ?? { crashes: 0, usd: 0 });
  }

  get crashedTooOften(): boolean {
    return this.record.crashes >= MOST_CRASHES;
  }

  /** A try counts as a crash until `endTry` is reached, so that one which throws or is killed stays counted. */
  beginTry(): Promise<void> {
    return this.save({ crashes: this.record.crashes + 1 });
  }

  endTry(): Promise<void> {
    return this.save({ crashes: this.record.crashes - 1 });
  }

  save(changes: Partial<RoundRecord>): Promise<void> {
    return this.document.write(Object.assign(this.record, changes));
  }
}

/** Has the model work, and records the outcome before anything is written. */
export async function askModel(
  context: WorkerContext,
  { repo, issue, state, route }: Task,
  round: Round,
  job: { workspace: Workspace; feedback?: string; firstFix?: Fix },
): Promise<Outcome | Waiting> {
  const { config, model, signal } = context;
  if (!hasTime(context, 2 * TIME_TO_WRITE)) return { waiting: 'time' };
  const maxSeconds = Math.min(config.resolve.maxSeconds, (context.deadline - context.now() - TIME_TO_WRITE) / SECOND);
  const left = Math.max(0, config.resolve.maxUsd - round.record.usd);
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
  if (!loop) return { waiting: 'daily-budget' };

  const usd = round.record.usd + loop.receipt.usd;
  if (loop.end === 'rejected' || loop.end === 'unavailable') {
    await round.save({ outcome: undefined, usd });
    if (loop.end === 'rejected') throw new Error(`${model.id} refused the work: ${loop.reason}`);
    if (signal?.aborted) return { waiting: 'time' };
    fail(context, model.id, loop.reason);
    return { waiting: 'provider' };
  }
  const outcome = await outcomeOf({ ...loop, receipt: { ...loop.receipt, usd } }, config, job);
  await round.save({ outcome, usd: 0 });
  return outcome;
}

export function hasTimeToWrite(context: WorkerContext): boolean {
  return hasTime(context, TIME_TO_WRITE / 2);
}

/** The issue as it is now, if it is still in the same attempt and still calls for `move`. It comes before any write. */
export async function readAgain(context: WorkerContext, task: Task, move: Move['do']): Promise<Task | undefined> {
  const { repo, issue, state, route } = task;
  const fresh = await readSnapshot(context, repo, issue.number);
  const wanted = fresh?.state.attempt === state.attempt && nextMove(fresh.state, route)?.do === move;
  return wanted ? { ...fresh, route } : undefined;
}
