// Which of the workable issues this run hands to workers.
import { z } from 'zod';
import type { Route } from '../config/schema.ts';
import { environmentsIn, isProduction } from '../issue/labels.ts';
import { cacheAt } from '../platform/documents.ts';
import type { Queue } from '../platform/queue.ts';
import { type Context, isolated } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { reviewedBase } from './context.ts';
import { type Candidate, followUp } from './follow-up.ts';
import type { Waiting, WorkResult } from './result.ts';

/** When each piece of work that is still undone was last published. */
type Turns = Record<string, number>;

const keyOf = ({ index, listed, repair }: Candidate): string =>
  `${index.repo.name} ${listed.number} ${repair ? 'repair' : 'fix'}`;

/** Repairs first, then production, then by count. Work that came to nothing goes last, so that it starves no other. */
export function inOrder(candidates: readonly Candidate[], turns: Turns): Candidate[] {
  const lastTurn = (candidate: Candidate): number => turns[keyOf(candidate)] ?? 0;
  const production = ({ listed }: Candidate): number => Number(environmentsIn(listed.labels).some(isProduction));
  const count = ({ listed }: Candidate): number => listed.header?.total ?? 0;
  return candidates.toSorted(
    (a, b) =>
      lastTurn(a) - lastTurn(b) ||
      Number(b.repair) - Number(a.repair) ||
      production(b) - production(a) ||
      count(b) - count(a),
  );
}

/** A repository's open pull requests, and the first fixes that this run has handed out for it. */
interface PullLoad {
  open: number[];
  started: number;
}

/** Whether one more first fix may start. `waitsFor` is a pull request that changes the same lines as it. */
export function roomFor({ open, started }: PullLoad, waitsFor: number | undefined, cap: number): 'room' | Waiting {
  if (open.length + started >= cap) return { waiting: 'pull-request-cap' };
  return waitsFor !== undefined && open.includes(waitsFor) ? { waiting: 'same-lines' } : 'room';
}

/** What this run has asked GitHub, so that it asks once. */
interface Asked {
  bases: Map<Route, Promise<string>>;
  loads: Map<IssueIndex, PullLoad>;
}

async function loadOf(index: IssueIndex, { loads }: Asked): Promise<PullLoad> {
  const load = loads.get(index) ?? {
    open: (await index.repo.pulls.listOpen()).map(({ number }) => number),
    started: 0,
  };
  loads.set(index, load);
  return load;
}

/** A first fix needs a reviewed base branch, room for its pull request, and an issue that is still workable. */
async function admitFix(context: Context, candidate: Candidate, asked: Asked): Promise<'admitted' | WorkResult> {
  const { index, route, waitsFor } = candidate;
  if (!asked.bases.has(route)) asked.bases.set(route, reviewedBase({ repo: index.repo, route }));
  await asked.bases.get(route);
  const load = route.push && (await loadOf(index, asked));
  const room = load ? roomFor(load, waitsFor, context.config.resolve.maxOpenPullRequests) : 'room';
  if (room !== 'room') return room;
  // Only a fresh reading shows a pull request that a crash left unmentioned.
  if (!(await followUp(context, candidate))) return { skipped: 'not-workable' };
  if (load) load.started += 1;
  return 'admitted';
}

/** Resolves to the number of messages. */
export async function publish(context: Context, queue: Queue, candidates: readonly Candidate[]): Promise<number> {
  const document = cacheAt(context.store, 'published', z.record(z.string(), z.number()));
  const earlier = (await document.read()) ?? {};
  const turns: Turns = Object.fromEntries(
    candidates.map(keyOf).flatMap((key) => (earlier[key] ? [[key, earlier[key]]] : [])),
  );
  const asked: Asked = { bases: new Map(), loads: new Map() };
  let published = 0;
  for (const candidate of inOrder(candidates, turns)) {
    if (published >= context.config.resolve.maxPerRun) break;
    const { name } = candidate.index.repo;
    await isolated(context, name, async () => {
      if (!candidate.repair && (await admitFix(context, candidate, asked)) !== 'admitted') return;
      await queue.publish({ repo: name, issue: candidate.listed.number });
      turns[keyOf(candidate)] = context.now();
      published += 1;
    });
  }
  await document.write(turns);
  return published;
}
