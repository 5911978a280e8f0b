import { z } from 'zod';

/** `self` is this very App, by numeric id. `bot` is any other App or workflow. */
const actorSchema = z.object({
  login: z.string(),
  kind: z.enum(['self', 'person', 'bot']),
  /** A person with write permission or more. False for `self` and `bot`. */
  canWrite: z.boolean(),
});
export type Actor = z.infer<typeof actorSchema>;

export const closeReasonSchema = z.enum(['completed', 'not_planned', 'duplicate']);
export type CloseReason = z.infer<typeof closeReasonSchema>;

const happened = { at: z.number(), actor: actorSchema };

export const timelineEventSchema = z.discriminatedUnion('type', [
  z.object({ ...happened, type: z.literal('commented'), id: z.number(), body: z.string() }),
  z.object({ ...happened, type: z.literal('closed'), reason: closeReasonSchema }),
  z.object({ ...happened, type: z.enum(['labeled', 'unlabeled']), label: z.string() }),
  z.object({ ...happened, type: z.enum(['reopened', 'assigned', 'unassigned', 'renamed', 'unmarked_as_duplicate']) }),
]);
export type TimelineEvent = z.infer<typeof timelineEventSchema>;

/** What a listing tells of an issue. Labels are lower-case. */
export const issueSummarySchema = z.object({
  number: z.number(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  state: z.enum(['open', 'closed']),
  labels: z.array(z.string()),
  /** Assigned to anyone but this App. */
  assigned: z.boolean(),
  locked: z.boolean(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type IssueSummary = z.infer<typeof issueSummarySchema>;

export interface Issue extends IssueSummary {
  /** Anyone but this App has ever edited the body. */
  editedByOthers: boolean;
  /** Complete, oldest first. */
  timeline: TimelineEvent[];
  /** The issue of this repository that was picked when it was closed as a duplicate. */
  duplicateOf?: number;
}

/** When and why an issue, whoever wrote it, was closed. */
export const closingSchema = z.object({ at: z.number(), reason: closeReasonSchema });
export type Closing = z.infer<typeof closingSchema>;

/** A pull request that this App opened. */
export interface Pull {
  number: number;
  url: string;
  body: string;
  branch: string;
  base: string;
  head: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  createdAt: number;
  /** When it was closed or merged. */
  endedAt?: number;
  mergeCommit?: string;
}

export interface Review {
  author: Actor;
  /** The review's text, then each of its line comments behind `path:line`. */
  text: string;
}

/** What has happened on a pull request. */
export interface PullActivity {
  /** Anyone but this App has pushed to the branch, by force or not. */
  pushedByOthers: boolean;
  /** When this App last pushed to it. */
  pushedAt: number;
  /** Someone else has turned it into a draft. */
  draftedByOthers: boolean;
  /** Anyone has ever been asked to review it, whether or not the request still stands. */
  reviewRequested: boolean;
  /** Anyone, another bot too, has approved it, and that review was not dismissed. */
  approved: boolean;
  /** Each reviewer's latest verdict, where that asks for changes and is not dismissed. */
  changeRequests: Review[];
  /** The bodies of this App's own comments. */
  ownComments: string[];
}

/** Check runs and commit statuses together. `none`: there are none, or all were skipped. */
export interface Checks {
  status: 'none' | 'pending' | 'green' | 'red';
  /** The names of those that failed. */
  failed: string[];
}
