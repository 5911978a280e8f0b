import { z } from 'zod';
import { listedFrom } from '../issue/derive.ts';
import { type IssueState, type Listed, listedSchema, stateSchema } from '../issue/state.ts';
import type { IssueSummary } from '../issue/types.ts';
import { cacheAt } from '../platform/documents.ts';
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

const indexSchema = z.object({ format: z.literal([1, 2, 3]), listedAt: z.number(), entries: z.array(entrySchema) });

/** Earlier formats knew nothing of duplicates, other bots or people's fixes, so what they had read is read again. */
function migrated({ format, entries }: z.infer<typeof indexSchema>): IndexEntry[] {
  return entries.map((entry) => (format < 3 && entry.read ? { ...entry, read: { ...entry.read, at: 0 } } : entry));
}

/** Of one listing: the most issues that are read because someone edited their marker away. */
const MOST_UNMARKED = 20;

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
  entry(number: number): IndexEntry | undefined;
  /** The newest issue that was filed under this fingerprint. */
  find(fingerprint: string): Listed | undefined;
  /** The body, where this process has been sent it. Bodies are not saved. */
  bodyOf(number: number): string | undefined;
  /** Takes in an issue that was just created, or listed apart. */
  add(issue: IssueSummary): void;
  /** The state as last read, unless the issue has changed since. Its pull requests may have. */
  cached(entry: IndexEntry): IssueState | undefined;
  /** Reads an issue in full, and remembers it. */
  read(number: number): Promise<IssueSnapshot | undefined>;
  save(): Promise<void>;
}

export const issueKey = ({ repo }: IssueIndex, number: number): string => `${repo.name}#${number}`;

/** Lists what changed since the saved copy: one request when little did. Throws if the listing fails. */
export async function openIndex(
  context: Reader & Pick<Writer, 'store' | 'lag'>,
  repo: Repository,
): Promise<IssueIndex> {
  const document = cacheAt(context.store, `dockets/${repo.name}`, indexSchema);
  const saved = await document.read();
  const listedAt = context.now();
  const updates = await repo.issues.list(saved && saved.listedAt - context.lag);

  const entries = new Map((saved ? migrated(saved) : []).map((entry) => [entry.listed.number, entry]));
  const byFingerprint = new Map<string | undefined, number>();
  const bodies = new Map<number, string>();
  let changed = !saved;
  function noteFingerprint({ fingerprint, number }: Listed): void {
    byFingerprint.set(fingerprint, Math.max(number, byFingerprint.get(fingerprint) ?? 0));
  }
  function add(issue: IssueSummary, read = entries.get(issue.number)?.read): void {
    // A listing shows the body as it is now, and a reading as logmend wrote it.
    const { header, fingerprint } = read?.state ?? {};
    const listed = { ...listedFrom(issue), ...(header && { header, fingerprint }) };
    entries.set(issue.number, { listed, read });
    bodies.set(issue.number, issue.body);
    noteFingerprint(listed);
    changed = true;
  }
  for (const { listed } of entries.values()) noteFingerprint(listed);
  for (const issue of updates) add(issue);

  return {
    repo,
    listedAt,
    add,
    entries: () => [...entries.values()].sort((a, b) => a.listed.number - b.listed.number),
    entry: (number) => entries.get(number),
    find: (fingerprint) => entries.get(byFingerprint.get(fingerprint) ?? 0)?.listed,
    bodyOf: (number) => bodies.get(number),
    // A reading made soon after a change may have missed it.
    cached: ({ listed, read }) => (read && read.at > listed.updatedAt + context.lag ? read.state : undefined),
    async read(number) {
      const snapshot = await readSnapshot(context, repo, number);
      const known = entries.get(number);
      if (snapshot) add(snapshot.issue, { state: snapshot.state, at: snapshot.readAt });
      else if (known) entries.set(number, { listed: known.listed, gone: true });
      changed = true;
      return snapshot;
    },
    async save() {
      if (changed) await document.write({ format: 3, listedAt, entries: [...entries.values()] });
    },
  };
}

/** By repository. One whose listing fails has none: its bugs are then unknown, not new. */
export async function openIndexes(context: Context): Promise<Map<string, IssueIndex>> {
  const indexes = new Map<string, IssueIndex>();
  for (const repo of repositoriesOf(context)) {
    const index = await isolated(context, repo.name, () => openIndex(context, repo));
    if (!index) continue;
    indexes.set(repo.name, index);
    const unmarked = index.entries().filter(({ listed, read, gone }) => !listed.header && !gone && !read?.at);
    for (const { listed } of unmarked.slice(-MOST_UNMARKED))
      await isolated(context, repo.name, () => index.read(listed.number));
  }
  return indexes;
}
