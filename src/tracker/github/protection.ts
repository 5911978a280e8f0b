import { z } from 'zod';
import type { RepoApi } from './repo-api.ts';
import { unless } from './transport.ts';

/** `bypassed`: a review is required, but not of this App. */
export type ReviewRule = 'required' | 'bypassed' | 'none';

/** What a private repository on the free plan answers. It has no protection of either kind. */
const NOT_IN_PLAN = /upgrade to github/i;

const approvals = {
  required_approving_review_count: z.number().default(0),
  // The first is a ruleset's name for it, and the second classic protection's.
  dismiss_stale_reviews_on_push: z.boolean().optional(),
  dismiss_stale_reviews: z.boolean().optional(),
  require_last_push_approval: z.boolean().optional(),
};
const ruleSchema = z.object({ type: z.string(), ruleset_id: z.number(), parameters: z.object(approvals).optional() });
const rulesetSchema = z.object({ current_user_can_bypass: z.string().default('never') });
const classicSchema = z.object({
  required_pull_request_reviews: z
    .object({
      ...approvals,
      bypass_pull_request_allowances: z.object({ apps: z.array(z.object({ id: z.number() })).optional() }).optional(),
    })
    .optional(),
});

async function pullRequestRules(api: RepoApi, branch: string): Promise<z.infer<typeof ruleSchema>[]> {
  const rules = await unless(403, api.list('/rules/branches/{branch}', z.array(ruleSchema), { branch }), NOT_IN_PLAN);
  return (rules ?? []).filter(({ type }) => type === 'pull_request');
}

async function classicReviews(
  api: RepoApi,
  branch: string,
): Promise<z.infer<typeof classicSchema>['required_pull_request_reviews']> {
  const found = api.find('/branches/{branch}/protection', classicSchema, { branch });
  return (await unless(403, found, NOT_IN_PLAN))?.required_pull_request_reviews;
}

async function byRulesets(api: RepoApi, branch: string): Promise<ReviewRule> {
  const rules = await pullRequestRules(api, branch);
  const demanding = rules.filter(({ parameters }) => parameters?.required_approving_review_count);
  for (const { ruleset_id: id } of demanding) {
    const ruleset = await api.get('/rulesets/{id}', rulesetSchema, { id });
    if (ruleset.current_user_can_bypass === 'never') return 'required';
  }
  return demanding.length > 0 ? 'bypassed' : 'none';
}

async function byClassicProtection(api: RepoApi, branch: string): Promise<ReviewRule> {
  const reviews = await classicReviews(api, branch);
  if (!reviews?.required_approving_review_count) return 'none';
  return reviews.bypass_pull_request_allowances?.apps?.some(({ id }) => id === api.app.id) ? 'bypassed' : 'required';
}

/** Rulesets and classic protection both apply, and neither's API shows the other. */
export async function readReviewRule(api: RepoApi, branch: string): Promise<ReviewRule> {
  const rulesets = await byRulesets(api, branch);
  if (rulesets === 'required') return rulesets;
  const classic = await byClassicProtection(api, branch);
  return classic === 'none' ? rulesets : classic;
}

/** Whether a commit that is pushed after an approval needs an approval of its own. */
export async function reviewsEveryPush(api: RepoApi, branch: string): Promise<boolean> {
  const rules = (await pullRequestRules(api, branch)).map(({ parameters }) => parameters);
  return [...rules, await classicReviews(api, branch)].some(
    (rule) => rule?.dismiss_stale_reviews_on_push || rule?.dismiss_stale_reviews || rule?.require_last_push_approval,
  );
}
