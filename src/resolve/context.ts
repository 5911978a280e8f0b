import type { Route } from '../config/schema.ts';
import type { Model } from '../models/model.ts';
import type { Card } from '../notify/card.ts';
import type { Context } from '../workflow/context.ts';
import type { IssueSnapshot } from '../workflow/snapshot.ts';
import { type Comment, post } from '../workflow/writes.ts';

export interface WorkerContext extends Context {
  model: Model;
}

/** An issue as just read, with its route. */
export interface Task extends IssueSnapshot {
  route: Route;
}

export function tell(
  context: Context,
  { issue, route }: Task,
  card: Pick<Card, 'kind' | 'text'> & Partial<Card>,
): void {
  context.cards.push({ title: issue.title, url: issue.url, space: route.chat, ...card });
}

/** Posts a handoff, and tells Chat. Says whether it did. */
export async function handOff(context: Context, task: Task, comment: Comment, why: string): Promise<boolean> {
  const posted = await post(context, task, comment);
  if (posted) tell(context, task, { kind: 'handoff', text: why });
  return posted;
}

/** The branch that fixes start from. */
export async function baseOf({ repo, route }: Pick<Task, 'repo' | 'route'>): Promise<string> {
  return route.base ?? (await repo.facts()).defaultBranch;
}

/** A fix that is pushed could land unseen unless its base demands a review. A patch is applied by a person. */
export async function lacksProtection(task: Pick<Task, 'repo' | 'route'>): Promise<boolean> {
  return task.route.push !== undefined && !(await task.repo.code.requiresReview(await baseOf(task)));
}
