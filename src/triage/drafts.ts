// What is recorded of an issue between paying for its text and having filed it.
import { z } from 'zod';
import { noteSchema } from '../issue/markers.ts';

const commentSchema = z.object({ note: noteSchema, text: z.string() });

const draftSchema = z.object({
  issue: z.object({ title: z.string(), body: z.string(), labels: z.array(z.string()) }),
  /** The comment that follows at once, and closes a benign issue. */
  comment: commentSchema.optional(),
  /** The issue that triage takes this bug for, and the comment that adds the bug to it if it is still open. */
  sameAs: z.object({ issue: z.number(), comment: commentSchema }).optional(),
  card: z.object({ kind: z.enum(['issue', 'benign', 'incident']), title: z.string(), text: z.string() }),
});
export type IssueDraft = z.infer<typeof draftSchema>;

const pendingSchema = draftSchema.extend({
  /** An earlier issue that was filed under the same fingerprint, when that meant another bug. */
  after: z.number().optional(),
  created: z.object({ number: z.number(), url: z.string() }).optional(),
});
export type PendingDraft = z.infer<typeof pendingSchema>;

export const filingsSchema = z.object({
  /** By fingerprint: drafts that are paid for and not yet fully filed. */
  pending: z.record(z.string(), pendingSchema),
  /** By fingerprint: when a create was last sent, for the daily cap. */
  sent: z.record(z.string(), z.number()),
  /** Those of both, so that the same error under another fingerprint waits until their issues show. */
  signatures: z.record(z.string(), z.array(z.string())).default({}),
});

export type Filings = z.infer<typeof filingsSchema>;
