// Which of the workable issues this run hands to workers.
import { z } from 'zod';
import type { Route } from '../config/schema.ts';
import { environmentsIn, isProduction } from '../issue/labels.ts';
import { documentAt } from '../platform/documents.ts';
import type { Queue } from '../platform/queue.ts';
import { type Context, isolated } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { reviewedBase } from './context.ts';
import { type Candidate, followUp } from './follow-up.ts';

/** When each piece of work that is still undone was last published. */
type Turns = Record<string, number>;

const keyOf = ({ index, listed, repair }: Candidate): string =>
  `${index.repo.name} ${listed.number} ${repair ? 'repair' : 'fix'}`;

/** Repairs first, then production, then by count. WorkMessage that came to nothing goes last, so that it starves no other. */
function inOrder(candidates: readonly Candidate[], turns: Turns): Candidate[] {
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

/** Admits first fixes where the base branch is reviewed and there is room for a pull request. It asks GitHub once. */
function gatekeeper(context: Context): (candidate: Candidate) => Promise<boolean> {
  const bases = new Map<Route, Promise<string>>();
  const loads = new Map<IssueIndex, { open: number[]; started: number }>();
  const openPulls = async ({ repo }: IssueIndex): Promise<number[]> =>
    (await repo.pulls.listOpen()).map(({ number }) => number);

  return async (candidate) => {
    const { index, route, waitsFor } = candidate;
    if (!bases.has(route)) bases.set(route, reviewedBase({ repo: index.repo, route }));
    await bases.get(route);
    const load = loads.get(index) ?? { open: route.push ? await openPulls(index) : [], started: 0 };
    if (route.push) loads.set(index, load);
    const isFull = load.open.length + load.started >= context.config.resolve.maxOpenPullRequests;
    if (route.push && (isFull || load.open.some((open) => open === waitsFor))) return false;
    // Only a fresh reading shows a pull request that a crash left unmentioned.
    if (!(await followUp(context, candidate))) return false;
    if (route.push) load.started += 1;
    return true;
  };
}

/** Resolves to the number of messages. */
export async function publish(context: Context, queue: Queue, candidates: readonly Candidate[]): Promise<number> {
  const document = documentAt(context.store, 'published', z.record(z.string(), z.number()));
  const earlier = (await document.read()) ?? {};
  const turns: Turns = Object.fromEntries(
    candidates.map(keyOf).flatMap((key) => (earlier[key] ? [[key, earlier[key]]] : [])),
  );
  const admits = gatekeeper(context);
  let published = 0;
  for (const candidate of inOrder(candidates, turns)) {
    if (published >= context.config.resolve.maxPerRun) break;
    const { name } = candidate.index.repo;
    await isolated(context, name, async () => {
      if (!candidate.repair && !(await admits(candidate))) return;
      await queue.publish({ repo: name, issue: candidate.listed.number });
      turns[keyOf(candidate)] = context.now();
      published += 1;
    });
  }
  await document.write(turns);
  return published;
}
