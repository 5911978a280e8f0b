// What is recorded of an issue between paying for its text and having filed it.
import { z } from 'zod';
import { noteSchema } from '../issue/markers.ts';

const draftSchema = z.object({
  issue: z.object({ title: z.string(), body: z.string(), labels: z.array(z.string()) }),
  /** The comment that follows at once, and closes a benign issue. */
  comment: z.object({ note: noteSchema, text: z.string() }).optional(),
  card: z.object({ kind: z.enum(['issue', 'benign', 'incident']), title: z.string(), text: z.string() }),
});
export type IssueDraft = z.infer<typeof draftSchema>;

const pendingSchema = draftSchema.extend({ created: z.object({ number: z.number(), url: z.string() }).optional() });
export type PendingDraft = z.infer<typeof pendingSchema>;

export const filingsSchema = z.object({
  /** By fingerprint: drafts that are paid for and not yet fully filed. */
  pending: z.record(z.string(), pendingSchema),
  /** By fingerprint: when a create was last sent, for the daily cap. */
  sent: z.record(z.string(), z.number()),
});

export type Filings = z.infer<typeof filingsSchema>;
