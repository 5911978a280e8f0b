// A fix that a dry run has paid for is not paid for again when its route goes live.
import { z } from 'zod';
import type { Workspace } from '../code/workspace.ts';
import { cacheAt, type Document } from '../platform/documents.ts';
import type { Task, WorkerContext } from './context.ts';
import { type Outcome, outcomeSchema } from './outcome.ts';
import type { Waiting } from './result.ts';
import { askModel, type Round } from './round.ts';

const carriedSchema = z.object({
  settings: z.string(),
  outcome: outcomeSchema,
  /** By path: the versions of the files that the outcome rests on. Null: the file did not exist. */
  blobs: z.record(z.string(), z.string().nullable()),
});

/** Only for an issue as triage left it: what a person has said or asked for since, that model did not hear. */
function carriedFor(
  { dryVerdicts }: WorkerContext,
  { repo, state }: Task,
): Document<z.infer<typeof carriedSchema>> | undefined {
  if (!dryVerdicts || state.attempt !== 1 || state.touched) return undefined;
  return cacheAt(dryVerdicts, `${repo.name}/${state.fingerprint}/fix`, carriedSchema);
}

function pathsOf(outcome: Outcome): string[] {
  if (outcome.kind === 'handoff') return [];
  return (outcome.kind === 'fix' ? outcome.diff.files : outcome.evidence).map(({ path }) => path);
}

/** The dry run's outcome, if the same model gave it under the same caps, on the same code. Otherwise the model is asked. */
export async function carryOrAsk(
  context: WorkerContext,
  task: Task,
  round: Round,
  workspace: Workspace,
): Promise<Outcome | Waiting> {
  const document = carriedFor(context, task);
  const blobOf = (path: string): string | null => workspace.blobOf(path) ?? null;
  const { maxUsd, maxSteps, maxSeconds, maxChangedLines, maxChangedFiles } = context.config.resolve;
  const settings = [context.model.id, maxUsd, maxSteps, maxSeconds, maxChangedLines, maxChangedFiles].join(' ');
  const carried = await document?.read();
  if (carried?.settings === settings && Object.entries(carried.blobs).every(([path, blob]) => blobOf(path) === blob)) {
    await round.save({ outcome: carried.outcome });
    return carried.outcome;
  }
  const outcome = await askModel(context, task, round, { workspace });
  if ('waiting' in outcome) return outcome;
  const blobs = Object.fromEntries(pathsOf(outcome).map((path) => [path, blobOf(path)]));
  await document?.write({ settings, outcome, blobs });
  return outcome;
}
