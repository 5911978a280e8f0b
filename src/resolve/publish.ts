// Which of the workable issues this run hands to workers.
import { z } from 'zod';
import type { Route } from '../config/schema.ts';
import { environmentsIn, isProduction } from '../issue/labels.ts';
import { proposalSchema, readMarker, type Wait } from '../issue/markers.ts';
import { NO_WAIT, workerWaitOr } from '../issue/status.ts';
import { cacheAt, type Document } from '../platform/documents.ts';
import type { Queue } from '../platform/queue.ts';
import { type Context, isolated } from '../workflow/context.ts';
import { type IssueIndex, issueKey } from '../workflow/issue-index.ts';
import { lacksProtection } from './context.ts';
import { type Candidate, followUp } from './follow-up.ts';
import type { Waits } from './statuses.ts';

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

/**
 * Whether one more first fix may start, or what it waits for. `waitsFor` is a pull request that changes the same lines
 * as it. `booked`: this run has handed out the last places, and what comes of them is not known yet.
 */
export function roomFor(
  { open, started }: PullLoad,
  waitsFor: number | undefined,
  cap: number,
): 'room' | 'booked' | Wait {
  if (waitsFor !== undefined && open.includes(waitsFor)) return { for: 'same-lines', pull: waitsFor };
  if (open.length >= cap) return { for: 'pull-request-cap' };
  return open.length + started >= cap ? 'booked' : 'room';
}

/** What this run has asked GitHub, so that it asks once. */
interface Asked {
  unprotected: Map<Route, Promise<boolean>>;
  loads: Map<IssueIndex, PullLoad>;
}

async function loadOf(index: IssueIndex, { loads }: Asked): Promise<PullLoad> {
  const known = loads.get(index);
  if (known) return known;
  const pulls = await index.repo.pulls.listOpen();
  // After the store was emptied, nothing else shows that a closed issue still holds a place.
  for (const { body } of pulls) {
    const entry = index.entry(readMarker(body, proposalSchema)?.issue ?? 0);
    if (entry && !entry.read && !entry.gone) await index.read(entry.listed.number);
  }
  const load = { open: pulls.map(({ number }) => number), started: 0 };
  loads.set(index, load);
  return load;
}

/** Work needs a protected base branch if it is pushed, and a first fix also needs room for its pull request. */
async function obstacleTo(context: Context, candidate: Candidate, asked: Asked): Promise<'room' | 'booked' | Wait> {
  const { index, route, repair, waitsFor } = candidate;
  if (!asked.unprotected.has(route)) asked.unprotected.set(route, lacksProtection({ repo: index.repo, route }));
  if (await asked.unprotected.get(route)) return { for: 'unprotected-base' };
  if (repair || !route.push) return 'room';
  return roomFor(await loadOf(index, asked), waitsFor, context.config.resolve.maxOpenPullRequests);
}

const turnsIn = ({ store }: Context): Document<Turns> => cacheAt(store, 'published', z.record(z.string(), z.number()));

interface Plan {
  chosen: Candidate[];
  turns: Turns;
}

/** Picks this run's work, and notes in `waits` what holds up the rest. */
export async function choose(context: Context, candidates: readonly Candidate[], waits: Waits): Promise<Plan> {
  const earlier = (await turnsIn(context).read()) ?? {};
  const turns: Turns = Object.fromEntries(
    candidates.map(keyOf).flatMap((key) => (earlier[key] ? [[key, earlier[key]]] : [])),
  );
  const asked: Asked = { unprotected: new Map(), loads: new Map() };
  const chosen: Candidate[] = [];
  for (const candidate of inOrder(candidates, turns)) {
    const { index, listed, repair } = candidate;
    await isolated(context, index.repo.name, async () => {
      const obstacle = await obstacleTo(context, candidate, asked);
      const [key, state] = [issueKey(index, listed.number), index.entry(listed.number)?.read?.state];
      if (typeof obstacle === 'object') waits.set(key, obstacle);
      if (obstacle !== 'room') return;
      if (state && !repair) waits.set(key, workerWaitOr(state, NO_WAIT));
      if (chosen.length >= context.config.resolve.maxPerRun) return;
      // Only a fresh reading shows a person's pull request, or one that a crash left unmentioned.
      if (!repair && !(await followUp(context, candidate))?.candidate) return;
      const load = asked.loads.get(index);
      if (load && !repair && candidate.route.push) load.started += 1;
      chosen.push(candidate);
    });
  }
  return { chosen, turns };
}

/** Resolves to the number of messages. */
export async function publish(context: Context, queue: Queue, { chosen, turns }: Plan): Promise<number> {
  let published = 0;
  for (const candidate of chosen) {
    const { name } = candidate.index.repo;
    await isolated(context, name, async () => {
      await queue.publish({ repo: name, issue: candidate.listed.number });
      turns[keyOf(candidate)] = context.now();
      published += 1;
    });
  }
  await turnsIn(context).write(turns);
  return published;
}
