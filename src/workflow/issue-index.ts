import { z } from 'zod';
import { listedFrom } from '../issue/derive.ts';
import { type IssueState, type Listed, listedSchema, stateSchema } from '../issue/state.ts';
import { documentAt } from '../platform/documents.ts';
import type { Writer } from '../platform/once.ts';
import type { Repository } from '../tracker/tracker.ts';
import { type Context, isolated, repositoriesOf } from './context.ts';
import { type IssueSnapshot, type Reader, readSnapshot } from './snapshot.ts';

const entrySchema = z.object({
  listed: listedSchema,
  /** The last full reading. */
  read: z.object({ state: stateSchema, at: z.number() }).optional(),
  /** Transferred or deleted. It stays known, so that it is not filed again. */
  gone: z.boolean().optional(),
});
export type IndexEntry = z.infer<typeof entrySchema>;

const indexSchema = z.object({ format: z.literal(1), listedAt: z.number(), entries: z.array(entrySchema) });

/**
 * Every issue of this App in one repository, as of a complete listing. It is a cache that both jobs share: each
 * saved copy is whole in itself, so it does not matter whose save comes last.
 */
export interface IssueIndex {
  repo: Repository;
  /** When the listing began. */
  listedAt: number;
  /** Oldest first. */
  entries(): IndexEntry[];
  /** The oldest issue with this fingerprint. */
  find(fingerprint: string): Listed | undefined;
  /** The state as last read, unless the issue has changed since. Its pull requests may have. */
  cached(entry: IndexEntry): IssueState | undefined;
  /** Reads an issue in full, and remembers it. */
  read(number: number): Promise<IssueSnapshot | undefined>;
  save(): Promise<void>;
}

/** Lists what changed since the saved copy: one request when little did. Throws if the listing fails. */
export async function openIndex(
  context: Reader & Pick<Writer, 'store' | 'lag'>,
  repo: Repository,
): Promise<IssueIndex> {
  const document = documentAt(context.store, `dockets/${repo.name}`, indexSchema);
  const saved = await document.read();
  const listedAt = context.now();
  const updates = await repo.issues.list(saved && saved.listedAt - context.lag);

  const entries = new Map(saved?.entries.map((entry) => [entry.listed.number, entry]));
  for (const issue of updates)
    entries.set(issue.number, { read: entries.get(issue.number)?.read, listed: listedFrom(issue) });
  const newestFirst = [...entries.values()].map(({ listed }) => listed).sort((a, b) => b.number - a.number);
  const byFingerprint = new Map(newestFirst.map((listed) => [listed.fingerprint, listed]));
  let changed = !saved || updates.length > 0;

  return {
    repo,
    listedAt,
    entries: () => [...entries.values()].sort((a, b) => a.listed.number - b.listed.number),
    find: (fingerprint) => byFingerprint.get(fingerprint),
    // A reading made soon after a change may have missed it.
    cached: ({ listed, read }) => (read && read.at > listed.updatedAt + context.lag ? read.state : undefined),
    async read(number) {
      const snapshot = await readSnapshot(context, repo, number);
      const known = entries.get(number);
      if (snapshot)
        entries.set(number, {
          listed: listedFrom(snapshot.issue),
          read: { state: snapshot.state, at: snapshot.readAt },
        });
      else if (known) entries.set(number, { listed: known.listed, gone: true });
      changed = true;
      return snapshot;
    },
    async save() {
      if (changed) await document.write({ format: 1, listedAt, entries: [...entries.values()] });
    },
  };
}

/** By repository. One whose listing fails has none: its bugs are then unknown, not new. */
export async function openIndexes(context: Context): Promise<Map<string, IssueIndex>> {
  const indexes = new Map<string, IssueIndex>();
  for (const repo of repositoriesOf(context)) {
    const index = await isolated(context, repo.name, () => openIndex(context, repo));
    if (index) indexes.set(repo.name, index);
  }
  return indexes;
}
