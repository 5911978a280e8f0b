import { z } from 'zod';
import {
  type Actor,
  type Issue,
  type IssueSummary,
  issueSummarySchema,
  type TimelineEvent,
  timelineEventSchema,
} from '../../issue/types.ts';
import { cacheAt, type Document, documentAt } from '../../platform/documents.ts';
import type { Store } from '../../platform/store.ts';
import type { Issues } from '../tracker.ts';

const SELF: Actor = { login: 'logmend', kind: 'self', canWrite: false };

/** Over a real tracker, local issues are numbered from here, clear of its own. */
const FIRST_ABOVE_UPSTREAM = 1_000_001;

/** An issue made here, or one of the real tracker, with all that was done to it here. */
const recordSchema = z.object({
  base: issueSummarySchema,
  events: z.array(timelineEventSchema),
  updatedAt: z.number(),
});
type LocalRecord = z.infer<typeof recordSchema>;

/** When each record last changed, so that a listing reads only those that it needs. */
const indexSchema = z.object({ format: z.literal(1), next: z.number(), changed: z.record(z.string(), z.number()) });

function overlay<Base extends IssueSummary>(base: Base, record: LocalRecord | undefined): Base {
  const labels = new Set(base.labels);
  let { state } = base;
  for (const event of record?.events ?? []) {
    if (event.type === 'labeled') labels.add(event.label);
    if (event.type === 'unlabeled') labels.delete(event.label);
    if (event.type === 'closed') state = 'closed';
    if (event.type === 'reopened') state = 'open';
  }
  return { ...base, state, labels: [...labels], updatedAt: Math.max(base.updatedAt, record?.updatedAt ?? 0) };
}

interface LocalIssuesOptions {
  /** This repository's part of the store. */
  store: Store;
  now(): number;
  /** The real tracker, which is only read. */
  upstream?: Issues;
  /** Told of each write, in a word. */
  onWrite?(act: string, issue: IssueSummary): void;
  actor?: Actor;
}

/** Issues kept in the store. Every write is `actor`'s. */
export function localIssues({ store, now, upstream, onWrite, actor = SELF }: LocalIssuesOptions): Issues {
  const first = upstream ? FIRST_ABOVE_UPSTREAM : 1;
  const index = cacheAt(store, 'index', indexSchema);
  const recordOf = (number: number): Document<LocalRecord> => documentAt(store, `issues/${number}`, recordSchema);

  /** The index is made again from the records if it is lost, as if each had just changed. */
  async function readIndex(): Promise<z.infer<typeof indexSchema>> {
    const saved = await index.read();
    if (saved) return saved;
    const numbers = (await store.list('issues/')).map((key) => Number.parseInt(key.slice('issues/'.length), 10));
    const changed = Object.fromEntries(numbers.map((number) => [number, now()]));
    return { format: 1, next: numbers.reduce((next, number) => Math.max(next, number + 1), first), changed };
  }

  /** Notes a change before it is made. With no number, it takes the next one. */
  async function touch(number?: number): Promise<number> {
    let touched = first;
    const known = await readIndex();
    await index.update(({ next, changed } = known) => {
      touched = number ?? next;
      return { format: 1, next: Math.max(next, touched + 1), changed: { ...changed, [touched]: now() } };
    });
    return touched;
  }

  async function get(number: number): Promise<Issue | 'foreign' | undefined> {
    const record = await recordOf(number).read();
    const base = number < first ? await upstream?.get(number) : record && { ...record.base, timeline: [] };
    if (base === undefined || base === 'foreign') return base;
    const events = record?.events ?? [];
    const editedHere = new Set(events.flatMap((event) => (event.type === 'commented' ? event.id : [])));
    const real = base.timeline.filter((event) => event.type !== 'commented' || !editedHere.has(event.id));
    return { ...overlay(base, record), timeline: [...real, ...events].sort((a, b) => a.at - b.at) };
  }

  async function change(
    act: string,
    number: number,
    edit: (events: TimelineEvent[]) => TimelineEvent[],
  ): Promise<void> {
    const record = await recordOf(number).read();
    const base = record?.base ?? issueSummarySchema.parse(await upstream?.get(number));
    await touch(number);
    await recordOf(number).write({ base, events: edit(record?.events ?? []), updatedAt: now() });
    onWrite?.(act, base);
  }

  const stamp = (): { at: number; actor: Actor } => ({ at: now(), actor });
  const append = (act: string, number: number, event: TimelineEvent): Promise<void> =>
    change(act, number, (events) => [...events, event]);

  return {
    get,
    closing: async (number) => upstream?.closing(number),
    async list(since) {
      const real = new Map((await upstream?.list(since))?.map((issue) => [issue.number, issue]));
      for (const [key, changedAt] of Object.entries((await readIndex()).changed)) {
        const number = Number(key);
        const record = changedAt >= (since ?? 0) || real.has(number) ? await recordOf(number).read() : undefined;
        if (record) real.set(number, overlay(real.get(number) ?? record.base, record));
      }
      return [...real.values()];
    },
    async create({ title, body, labels }) {
      const number = await touch();
      const base: IssueSummary = {
        number,
        url: '',
        title,
        body,
        labels: labels.map((label) => label.toLowerCase()),
        state: 'open',
        assigned: false,
        locked: false,
        createdAt: now(),
        updatedAt: now(),
      };
      await recordOf(number).write({ base, events: [], updatedAt: base.updatedAt });
      onWrite?.('open', base);
      return base;
    },
    // Negative ids cannot be those of the real tracker's comments.
    comment: (number, body) =>
      change('comment on', number, (events) => [
        ...events,
        { ...stamp(), type: 'commented', id: -1 - events.length, body },
      ]),
    // The edit of a real comment is kept as a local one, which hides it.
    editComment: (number, id, body) =>
      change('update', number, (events) => {
        const isIt = (event: TimelineEvent): boolean => event.type === 'commented' && event.id === id;
        if (!events.some(isIt)) return [...events, { ...stamp(), type: 'commented', id, body }];
        return events.map((event) => (isIt(event) ? { ...event, body } : event));
      }),
    addLabel: (number, label) => append('label', number, { ...stamp(), type: 'labeled', label }),
    removeLabel: (number, label) => append('unlabel', number, { ...stamp(), type: 'unlabeled', label }),
    close: (number, reason) => append('close', number, { ...stamp(), type: 'closed', reason }),
    reopen: (number) => append('reopen', number, { ...stamp(), type: 'reopened' }),
    labelDescription: async (label) => upstream?.labelDescription(label),
    // A description stands in for an issue that was deleted, and local issues never are.
    describeLabel: async () => {},
  };
}
