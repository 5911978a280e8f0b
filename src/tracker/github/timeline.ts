import { z } from 'zod';
import { closeReasonSchema, type TimelineEvent } from '../../issue/types.ts';
import { type Actors, userSchema } from './actors.ts';
import type { RepoApi } from './repo-api.ts';
import { instant } from './transport.ts';

const happened = { created_at: instant, actor: userSchema };

const entrySchema = z.discriminatedUnion('event', [
  z.object({ ...happened, event: z.literal('commented'), id: z.number(), body: z.string().nullish() }),
  z.object({ ...happened, event: z.literal('closed'), state_reason: closeReasonSchema.catch('completed') }),
  z.object({ ...happened, event: z.enum(['labeled', 'unlabeled']), label: z.object({ name: z.string() }) }),
  z.object({ ...happened, event: z.enum(['reopened', 'assigned', 'unassigned', 'renamed', 'unmarked_as_duplicate']) }),
  z.object({
    ...happened,
    event: z.enum(['converted_to_discussion', 'head_ref_force_pushed', 'convert_to_draft', 'review_requested']),
  }),
]);
export type TimelineEntry = z.infer<typeof entrySchema>;

/** GitHub keeps adding kinds of entry, each of its own shape. */
const pageSchema = z
  .array(z.looseObject({ event: z.string().optional() }))
  .transform((entries): unknown[] =>
    entries.filter(({ event }) => entrySchema.options.some(({ shape }) => shape.event.safeParse(event).success)),
  )
  .pipe(z.array(entrySchema));

/** The entries that matter in the timeline of an issue or a pull request, oldest first. */
export function readTimeline(api: RepoApi, number: number): Promise<TimelineEntry[]> {
  return api.list('/issues/{number}/timeline', pageSchema, { number });
}

async function toEvent(entry: TimelineEntry, actors: Actors): Promise<TimelineEvent | undefined> {
  const common = { at: entry.created_at, actor: await actors.describe(entry.actor) };
  switch (entry.event) {
    case 'commented':
      return { ...common, type: entry.event, id: entry.id, body: entry.body ?? '' };
    case 'closed':
      return { ...common, type: entry.event, reason: entry.state_reason };
    case 'labeled':
    case 'unlabeled':
      return { ...common, type: entry.event, label: entry.label.name.toLowerCase() };
    case 'reopened':
    case 'assigned':
    case 'unassigned':
    case 'renamed':
    case 'unmarked_as_duplicate':
      return { ...common, type: entry.event };
    default:
      return undefined;
  }
}

export async function toEvents(entries: readonly TimelineEntry[], actors: Actors): Promise<TimelineEvent[]> {
  const events = await Promise.all(entries.map((entry) => toEvent(entry, actors)));
  return events.filter((event) => event !== undefined);
}
