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

/** The branch that fixes start from. Throws unless it demands a review, so that no fix can land unseen. */
export async function reviewedBase({ repo, route }: Pick<Task, 'repo' | 'route'>): Promise<string> {
  const base = route.base ?? (await repo.facts()).defaultBranch;
  if (!(await repo.code.requiresReview(base)))
    throw new Error(`no fix is made, because branch ${base} does not require a review`);
  return base;
}
