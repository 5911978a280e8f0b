import { z } from 'zod';
import { effectSchema } from './effects.ts';
import { headerSchema, type Note, noteSchema } from './markers.ts';
import { closingSchema, issueSummarySchema } from './types.ts';

/** What a listing alone says of an issue. */
export const listedSchema = issueSummarySchema.omit({ body: true }).extend({
  fingerprint: z.string().optional(),
  header: headerSchema.optional(),
});
export type Listed = z.infer<typeof listedSchema>;

/** All that decisions need to know of an issue. `deriveState` makes it from the issue, its timeline and its PRs. */
export const stateSchema = listedSchema.extend({
  editedByOthers: z.boolean(),
  /** logmend's own comments, oldest first. One that adds an error holds its `sample`. */
  notes: z.array(z.object({ note: noteSchema, at: z.number(), id: z.number(), sample: z.string().optional() })),
  pulls: z.array(
    z.object({
      number: z.number(),
      attempt: z.number(),
      url: z.string(),
      state: z.enum(['open', 'closed', 'merged']),
      createdAt: z.number(),
      endedAt: z.number().optional(),
      mergeCommit: z.string().optional(),
    }),
  ),
  /** The current attempt at a fix, from 1. It is 0 until the issue is first queued. */
  attempt: z.number(),
  /** Someone has called the current attempt off. */
  stopped: z.boolean(),
  /** Someone has reopened it or asked for an attempt, so logmend no longer closes the issue as harmless. */
  requested: z.boolean(),
  /** A person has done anything at all. */
  touched: z.boolean(),
  /** A person reopened or queued it after logmend had closed it as harmless. */
  overruled: z.boolean(),
  /** Why it is closed. `person` is anyone but logmend. */
  closure: closingSchema
    .extend({ by: z.enum(['person', 'merge', 'harmless', 'stale', 'duplicate']), duplicateOf: z.number().optional() })
    .optional(),
  /** By fingerprint: true where its label was put on, false where a person has taken it off since. */
  names: z.record(z.string(), z.boolean()).default({}),
  /** Labels that someone else took off, and that logmend therefore does not put back by itself. */
  removedLabels: z.array(z.string()),
  /** What the latest note, merge or request calls for and has not had. */
  owed: z.object({ key: z.string(), effects: z.array(effectSchema) }).optional(),
});
export type IssueState = z.infer<typeof stateSchema>;
export type PullState = IssueState['pulls'][number];

export function notesOf<Kind extends Note['kind']>(
  state: Pick<IssueState, 'notes'>,
  kind: Kind,
): Extract<Note, { kind: Kind }>[] {
  return state.notes
    .map(({ note }) => note)
    .filter((note): note is Extract<Note, { kind: Kind }> => note.kind === kind);
}

/** The notes of this kind that belong to the current attempt. */
export function currentNotes<Kind extends Extract<Note, { attempt: number }>['kind']>(
  state: Pick<IssueState, 'notes' | 'attempt'>,
  kind: Kind,
): Extract<Note, { kind: Kind }>[] {
  return notesOf(state, kind).filter((note: Note) => 'attempt' in note && note.attempt === state.attempt);
}

/** The fix that was merged last. */
export function mergedPull({ pulls }: Pick<IssueState, 'pulls'>): (PullState & { endedAt: number }) | undefined {
  return pulls
    .flatMap((pull) =>
      pull.state === 'merged' && pull.endedAt !== undefined ? { ...pull, endedAt: pull.endedAt } : [],
    )
    .sort((a, b) => a.endedAt - b.endedAt)
    .at(-1);
}
