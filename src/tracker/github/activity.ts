import { z } from 'zod';
import type { PullActivity, Review } from '../../issue/types.ts';
import { type Actors, userSchema } from './actors.ts';
import { commitSchema, isOwnCommit } from './commits.ts';
import type { RepoApi } from './repo-api.ts';
import { readTimeline, type TimelineEntry } from './timeline.ts';
import { instant } from './transport.ts';

/** A review that only comments leaves the reviewer's earlier verdict standing. */
const VERDICTS = ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'];

const reviewSchema = z.object({ id: z.number(), user: userSchema, state: z.string(), body: z.string().nullish() });
const lineCommentSchema = z.object({
  pull_request_review_id: z.number().nullable(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  body: z.string(),
});

type RawReview = z.infer<typeof reviewSchema>;

const readReviews = (api: RepoApi, number: number): Promise<RawReview[]> =>
  api.list('/pulls/{number}/reviews', z.array(reviewSchema), { number });

const approves = ({ state }: RawReview): boolean => state === 'APPROVED';

export async function isApproved(api: RepoApi, number: number): Promise<boolean> {
  return (await readReviews(api, number)).some(approves);
}

async function readChangeRequests(
  api: RepoApi,
  actors: Actors,
  number: number,
  reviews: RawReview[],
): Promise<Review[]> {
  const verdicts = reviews.filter(({ state }) => VERDICTS.includes(state));
  const latest = new Map(verdicts.map((review) => [review.user?.id, review]));
  const requests = [...latest.values()].filter(({ state }) => state === 'CHANGES_REQUESTED');
  if (requests.length === 0) return [];

  const comments = await api.list('/pulls/{number}/comments', z.array(lineCommentSchema), { number });
  return Promise.all(
    requests.map(async ({ id, user, body }) => {
      const notes = comments
        .filter((comment) => comment.pull_request_review_id === id)
        .map((comment) => `${comment.path}:${comment.line ?? comment.original_line ?? 1} ${comment.body}`);
      return { author: await actors.describe(user), text: [body, ...notes].filter(Boolean).join('\n\n') };
    }),
  );
}

export async function readActivity(api: RepoApi, actors: Actors, number: number): Promise<PullActivity> {
  const selfId = await actors.selfId();
  const timeline = await readTimeline(api, number);
  const commits = await api.list('/pulls/{number}/commits', z.array(commitSchema), { number });
  const reviews = await readReviews(api, number);
  const own = commits.filter((commit) => isOwnCommit(commit, selfId));
  const byOthers = (kind: TimelineEntry['event']): boolean =>
    timeline.some(({ event, actor }) => event === kind && actor?.id !== selfId);
  const openedAt = async (): Promise<number> =>
    (await api.get('/pulls/{number}', z.object({ created_at: instant }), { number })).created_at;
  return {
    pushedByOthers: own.length < commits.length || byOthers('head_ref_force_pushed'),
    pushedAt: own.at(-1)?.commit.committer.date ?? (await openedAt()),
    draftedByOthers: byOthers('convert_to_draft'),
    reviewRequested: timeline.some(({ event }) => event === 'review_requested'),
    approved: reviews.some(approves),
    changeRequests: await readChangeRequests(api, actors, number, reviews),
    ownComments: timeline.flatMap((entry) =>
      entry.event === 'commented' && entry.actor?.id === selfId ? (entry.body ?? '') : [],
    ),
  };
}
