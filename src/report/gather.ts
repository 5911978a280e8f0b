import type { Bug } from '../bugs/history.ts';
import { bugKey } from '../bugs/history.ts';
import { withoutMarker } from '../issue/markers.ts';
import type { IssueState } from '../issue/state.ts';
import { readPatch } from '../tracker/local/tracker.ts';
import type { Repository } from '../tracker/tracker.ts';
import { type Context, readHistory, repositoriesOf } from '../workflow/context.ts';
import { type IndexEntry, type IssueIndex, openIndex } from '../workflow/issue-index.ts';

/** One bug: its issue, the running counts of its events, or both. */
export interface Case {
  repo: string;
  state?: IssueState;
  counts?: Bug;
  /** Reads what the local tracker kept in place of writing it to GitHub. */
  readDraft?(): Promise<Draft | undefined>;
}

/** Markdown as it would have been posted. `body` is absent where the issue itself is a real one. */
export interface Draft {
  body?: string;
  comments: string[];
  patch?: string;
}

/** A place that holds issues and counts: GitHub, a dry run over it, or a folder. */
export type Place = Pick<Context, 'config' | 'routes' | 'tracker' | 'store' | 'lag' | 'now'>;

const PARALLEL_READS = 8;

/** Every bug in `places`, the real one first. `keep` gets each index once it is up to date. */
export async function gather(places: readonly Place[], keep?: (index: IssueIndex) => Promise<void>): Promise<Case[]> {
  const counts = new Map<string, Bug>();
  const issues = new Map<string, Case>();
  const filed = new Set<string>();
  for (const place of places) {
    for (const [key, bug] of Object.entries((await readHistory(place.store)).bugs)) {
      if (bug.readAt > (counts.get(key)?.readAt ?? 0)) counts.set(key, bug);
    }
    for (const repo of repositoriesOf(place)) {
      const index = await openIndex(place, repo);
      for (const state of await statesIn(index)) {
        // An earlier dry run's issue yields to the real one that has been filed since.
        if (isLocal(state) && filed.has(keyOf(repo.name, state))) continue;
        filed.add(keyOf(repo.name, state));
        const drafted = isLocal(state) || state.notes.some(isLocalComment);
        const readDraft = drafted ? () => draftOf(place, repo, state) : undefined;
        issues.set(`${repo.name}#${state.number}`, { repo: repo.name, state, readDraft });
      }
      await keep?.(index);
    }
  }
  const unfiled = [...counts].flatMap(([key, bug]) => (filed.has(key) ? [] : { repo: bug.repo, counts: bug }));
  return [
    ...[...issues.values()].map((bug) => ({ ...bug, counts: counts.get(keyOf(bug.repo, bug.state)) })),
    ...unfiled,
  ];
}

async function draftOf({ store }: Place, repo: Repository, state: IssueState): Promise<Draft | undefined> {
  const issue = await repo.issues.get(state.number);
  if (typeof issue !== 'object') return undefined;
  return {
    body: isLocal(state) ? withoutMarker(issue.body) : undefined,
    comments: issue.timeline.flatMap((event) =>
      event.type === 'commented' && isLocalComment(event) ? withoutMarker(event.body) : [],
    ),
    patch: (await readPatch(store, repo.name, state.number))?.toString(),
  };
}

const keyOf = (repo: string, state?: IssueState): string => bugKey(repo, state?.fingerprint ?? '');

const isLocal = ({ url }: IssueState): boolean => url === '';

const isLocalComment = ({ id }: { id: number }): boolean => id < 0;

/** Only issues that changed are read again, and those with an open pull request, which may have ended since. */
async function statesIn(index: IssueIndex): Promise<IssueState[]> {
  const stateOf = async (entry: IndexEntry): Promise<IssueState | undefined> => {
    const cached = index.cached(entry);
    if (cached?.pulls.every(({ state }) => state !== 'open')) return cached;
    return (await index.read(entry.listed.number))?.state;
  };
  const entries = index.entries().filter(({ gone }) => !gone);
  const states: (IssueState | undefined)[] = [];
  for (let start = 0; start < entries.length; start += PARALLEL_READS) {
    states.push(...(await Promise.all(entries.slice(start, start + PARALLEL_READS).map(stateOf))));
  }
  return states.filter((state) => state !== undefined);
}
