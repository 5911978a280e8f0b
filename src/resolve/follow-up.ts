// What the resolver does on one issue: everything that needs no model.
import { MINUTE } from '../config/durations.ts';
import { proposalSchema, readMarker } from '../issue/markers.ts';
import { assertWritable, type Context, hasTime } from '../workflow/context.ts';
import type { IssueSnapshot } from '../workflow/snapshot.ts';
import { type RoutedIssue, visitIssue } from '../workflow/sweep.ts';
import { post, settle } from '../workflow/writes.ts';
import type { Task } from './context.ts';
import { giveUp, handOffPull, hold, inspect, makeReady } from './open-pull.ts';
import { type Chore, choresOn, nextMove } from './rules.ts';
import * as say from './texts.ts';

/** An issue that a worker should get. */
export interface Candidate extends RoutedIssue {
  /** A repair of an open pull request, or a first fix. */
  repair: boolean;
  waitsFor?: number;
}

/** Says whether it wrote. */
function doChore(context: Context, task: Task, chore: Chore): Promise<boolean> {
  if (chore.do === 'settle') return settle(context, task);
  const { number, attempt } = chore.pull;
  const body = task.pulls.find((pull) => pull.number === number)?.body ?? '';
  return post(context, task, say.pullOpened(attempt, number, readMarker(body, proposalSchema)?.receipt));
}

/** The issue as it is once its chores are done, or have to wait. */
async function afterChores(
  context: Context,
  { index, listed, route }: RoutedIssue,
  snapshot: IssueSnapshot,
): Promise<Task | undefined> {
  if (choresOn(snapshot.state).length === 0 && !nextMove(snapshot.state, route)) return undefined;
  await assertWritable(index.repo, route);
  let wrote = false;
  for (const chore of choresOn(snapshot.state))
    wrote = (await doChore(context, { ...snapshot, route }, chore)) || wrote;
  const current = wrote ? await index.read(listed.number) : snapshot;
  return current && { ...current, route };
}

/** Follows an issue up under its lease, and returns the work that needs a model. */
export async function followUpAsRead(
  context: Context,
  routed: RoutedIssue,
  snapshot: IssueSnapshot,
): Promise<Candidate | undefined> {
  const task = await afterChores(context, routed, snapshot);
  const move = task && nextMove(task.state, task.route);
  if (!task || !move) return undefined;
  if (move.do === 'fix') return { ...routed, repair: false, waitsFor: move.waitsFor };
  if (move.do === 'rejected') {
    await handOffPull(context, task, move.pull.number, 'It was closed unmerged, so logmend opens no other.');
    return undefined;
  }
  const facts = await inspect(context, task, move.pull.number);
  if (facts?.step?.do === 'ready') await makeReady(context, task, facts, facts.step.unchecked);
  if (facts?.step?.do === 'hold') await hold(context, task, facts, facts.step.cause);
  if (facts?.step?.do === 'give-up') await giveUp(context, task, facts);
  return facts?.step?.do === 'repair' ? { ...routed, repair: true } : undefined;
}

export const canFollowUp = (context: Context): boolean => hasTime(context, 2 * MINUTE);

/** The same on a fresh reading. */
export async function followUp(context: Context, routed: RoutedIssue): Promise<Candidate | undefined> {
  if (!canFollowUp(context)) return undefined;
  return visitIssue(context, routed, (snapshot) => followUpAsRead(context, routed, snapshot));
}
