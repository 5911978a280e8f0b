// The cap on open pull requests, and the rule that two of them do not change the same lines. Workers run side by
// side and listings lag, so each books its place in the store first.
import { z } from 'zod';
import type { LineRange } from '../code/workspace.ts';
import { HOUR } from '../config/durations.ts';
import { lineRangeSchema, proposalSchema, readMarker } from '../issue/markers.ts';
import type { Pull } from '../issue/types.ts';
import { cacheAt } from '../platform/documents.ts';
import type { Repository } from '../tracker/tracker.ts';
import type { Context } from '../workflow/context.ts';
import type { Waiting } from './result.ts';

const bookingSchema = z.object({
  issue: z.number(),
  branch: z.string(),
  touches: z.array(lineRangeSchema),
  /** A listing made after this shows the pull request, if there is one. */
  until: z.number(),
});

interface Occupant {
  issue: number | undefined;
  branch: string;
  touches: readonly LineRange[];
  pull?: number;
}

type Admission = 'admitted' | Waiting;

/** Git cannot merge changes to adjacent lines either. */
const collide = (a: LineRange, b: LineRange): boolean =>
  a.path === b.path && a.start <= b.end + 1 && b.start <= a.end + 1;

export function admit(mine: Occupant, occupants: readonly Occupant[], cap: number): Admission {
  const others = occupants.filter(({ branch }) => branch !== mine.branch);
  // An issue never has two open pull requests, and its snapshot may have missed one that was only just opened.
  if (others.some(({ issue }) => issue === mine.issue)) return { waiting: 'earlier-write' };
  const blocker = others.find(({ touches }) =>
    touches.some((theirs) => mine.touches.some((ours) => collide(ours, theirs))),
  );
  if (blocker) return { waiting: 'same-lines', behind: blocker.pull };
  return new Set(others.map(({ branch }) => branch)).size < cap ? 'admitted' : { waiting: 'pull-request-cap' };
}

function occupantOf({ number, branch, body }: Pull): Occupant {
  const proposal = readMarker(body, proposalSchema);
  return { issue: proposal?.issue, branch, touches: proposal?.touches ?? [], pull: number };
}

export async function bookSlot(
  context: Context,
  repo: Repository,
  mine: Omit<z.infer<typeof bookingSchema>, 'until'>,
): Promise<Admission> {
  const listedAt = context.now();
  const open = (await repo.pulls.listOpen()).map(occupantOf);
  let admission: Admission = { waiting: 'pull-request-cap' };
  await cacheAt(context.store, `slots/${repo.name}`, z.array(bookingSchema)).update((bookings = []) => {
    const unlisted = bookings.filter(({ until }) => until > listedAt);
    admission = admit(mine, [...open, ...unlisted], context.config.resolve.maxOpenPullRequests);
    const kept = bookings.filter(({ until, branch }) => until > listedAt - HOUR && branch !== mine.branch);
    return admission === 'admitted' ? [...kept, { ...mine, until: context.deadline + context.lag }] : undefined;
  });
  return admission;
}
