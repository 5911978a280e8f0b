// A repository's Actions workflows, and what sets them off.
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { RepoApi } from './repo-api.ts';
import { unless } from './transport.ts';

const WORKFLOWS = `query Workflows($owner: String!, $repo: String!, $folder: String!) {
  repository(owner: $owner, name: $repo) {
    object(expression: $folder) { ... on Tree { entries { name object { ... on Blob { text } } } } }
  }
}`;
const entrySchema = z.object({ name: z.string(), object: z.object({ text: z.string().nullish() }).nullable() });
const workflowsSchema = z.object({
  repository: z.object({ object: z.object({ entries: z.array(entrySchema).nullish() }).nullable() }),
});

const names = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const triggersSchema = z.object({
  on: z.union([
    names.transform((events) => Object.fromEntries(events.map((event) => [event, null]))),
    z.looseObject({}),
  ]),
});
/** Any other filter, such as `paths`, may rightly leave a pull request out. */
const plainFilters = z.strictObject({ branches: names.optional(), types: names.optional() }).nullable();

const forkRulesSchema = z
  .object({
    run_workflows_from_fork_pull_requests: z.boolean(),
    require_approval_for_fork_pr_workflows: z.boolean(),
    send_secrets_and_variables: z.boolean(),
    send_write_tokens_to_workflows: z.boolean(),
  })
  .transform((rules) => ({
    runs: rules.run_workflows_from_fork_pull_requests,
    needsApproval: rules.require_approval_for_fork_pr_workflows,
    getsSecrets: rules.send_secrets_and_variables,
    getsWriteToken: rules.send_write_tokens_to_workflows,
  }));
/** How a private repository runs workflows for a pull request from a fork. */
export type ForkRules = z.infer<typeof forkRulesSchema>;

export interface Workflow {
  name: string;
  text: string;
}

export async function readWorkflows(api: RepoApi, ref: string): Promise<Workflow[]> {
  const { repository } = await api.query(WORKFLOWS, workflowsSchema, { folder: `${ref}:.github/workflows` });
  return (repository.object?.entries ?? [])
    .filter(({ name }) => /\.ya?ml$/.test(name))
    .map(({ name, object }) => ({ name, text: object?.text ?? '' }));
}

/** Undefined where GitHub does not say, as an older Enterprise Server does not. */
export function readForkRules(api: RepoApi): Promise<ForkRules | undefined> {
  return unless(403, api.find('/actions/permissions/fork-pr-workflows-private-repos', forkRulesSchema));
}

/** Each event of its `on`, with that event's filters. Undefined where it cannot be parsed. */
export function triggersOf({ text }: Workflow): Record<string, unknown> | undefined {
  const document = parseDocument(text);
  return document.errors.length === 0 ? triggersSchema.safeParse(document.toJS()).data?.on : undefined;
}

export const runsOnPulls = (workflow: Workflow): boolean => triggersOf(workflow)?.pull_request !== undefined;

/** Whether it is sure to run when a pull request into `base` is opened or pushed to. */
export function runsOnEveryPull(workflow: Workflow, base: string): boolean {
  const filters = plainFilters.safeParse(triggersOf(workflow)?.pull_request);
  if (!filters.success) return false;
  const { branches = ['**'], types = ['opened', 'synchronize'] } = filters.data ?? {};
  const isPlain = branches.every((pattern) => /^[\w*][\w./*-]*$/.test(pattern));
  return isPlain && picomatch.isMatch(base, branches) && types.includes('opened') && types.includes('synchronize');
}
