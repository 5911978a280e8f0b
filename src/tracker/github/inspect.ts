import type { GitHubApp } from './app.ts';
import { tipOf } from './commits.ts';
import { openFork } from './fork.ts';
import { type ReviewRule, readReviewRule, reviewsEveryPush } from './protection.ts';
import { RepoApi, type Settings } from './repo-api.ts';
import { type ForkRules, readForkRules, readWorkflows, type Workflow } from './workflows.ts';

/** How a repository is set up. Each question is asked apart, so that one refusal leaves the others answered. */
export interface Inspection {
  settings(): Promise<Settings>;
  allowsAutoMerge(): Promise<boolean | undefined>;
  hasBranch(branch: string): Promise<boolean>;
  reviewRule(branch: string): Promise<ReviewRule>;
  reviewsEveryPush(branch: string): Promise<boolean>;
  workflows(branch: string): Promise<Workflow[]>;
  forkRules(): Promise<ForkRules | undefined>;
  /** Throws unless `owner` has a fork that the App can push to. */
  fork(owner: string): Promise<Settings>;
}

/** It only reads, though GitHub shows merge settings only to a token that could write. */
export function inspectRepository(app: GitHubApp, name: string): Inspection {
  const api = new RepoApi(app, name, { metadata: 'read' });
  const code = new RepoApi(app, name, { administration: 'read', contents: 'read' });
  const pushing = { contents: 'write' };
  return {
    settings: () => api.settings.get(),
    allowsAutoMerge: async () => (await new RepoApi(app, name, pushing).settings.get()).allow_auto_merge,
    hasBranch: async (branch) => (await tipOf(code, branch)) !== undefined,
    reviewRule: (branch) => readReviewRule(code, branch),
    reviewsEveryPush: (branch) => reviewsEveryPush(code, branch),
    workflows: (branch) => readWorkflows(code, branch),
    forkRules: () => readForkRules(code),
    fork: async (owner) => (await openFork(api, owner, pushing)).settings.get(),
  };
}
