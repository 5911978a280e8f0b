import type { Config, Route } from '../config/schema.ts';
import type { Inspection } from '../tracker/github/inspect.ts';
import type { Settings } from '../tracker/github/repo-api.ts';
import { type CheckResult, examine, type Finding, failed, ok, warning } from './findings.ts';
import { checkFork, judgeForkRules } from './fork-checks.ts';
import { judgeWorkflows } from './workflows.ts';

export const ASK_AGAIN =
  "Mend the App's permissions if they are reported above; else see whether GitHub is up, and try again.";

function judgeVisibility(settings: Settings, routes: readonly Route[]): CheckResult {
  if (settings.private) return ok('it is not public');
  if (routes.every((route) => route.allowPublic)) return ok('it is public, which its routes allow');
  return failed('it is public, and errors would be published', 'Route to a private one, or set allowPublic: true.');
}

function judgeFeatures(settings: Settings, pushes: boolean): CheckResult {
  const switchOn = 'Switch them on under Settings, General, Features.';
  if (settings.archived) return failed('the repository is archived', 'Unarchive it, or route to another.');
  if (!settings.has_issues) return failed('issues are off', switchOn);
  if (pushes && settings.has_pull_requests === false) return failed('pull requests are off', switchOn);
  return ok('they are on');
}

/** Only a push needs a review. A person applies each patch, and a dry run pushes nothing. `routes` have this base. */
async function judgeReview(
  repository: Inspection,
  base: string,
  routes: readonly Route[],
  config: Config,
): Promise<CheckResult> {
  if (!(await repository.hasBranch(base))) return failed(`there is no branch ${base}`, "Correct the route's base.");
  const pushing = routes.filter(({ push }) => push !== undefined);
  if (pushing.length === 0) return ok(`${base} needs none, since fixes are patches`);
  const problem = config.resolve.mode === 'live' && pushing.some(({ mode }) => mode === 'live') ? failed : warning;
  switch (await repository.reviewRule(base)) {
    case 'required':
      return (await repository.reviewsEveryPush(base))
        ? ok(`${base} demands one of every commit, and the App cannot bypass it`)
        : warning(
            `${base} does not dismiss stale approvals, so one that is given just as logmend pushes covers code that nobody saw`,
            'In the rule for that branch, switch on "Dismiss stale pull request approvals when new commits are pushed".',
          );
    case 'bypassed':
      return problem(`the App can bypass the review on ${base}`, 'Take the App off the bypass list of that rule.');
    case 'none':
      return problem(
        `${base} demands no approving review`,
        'Under Settings, Rules, require a pull request with one approval. A private repository needs a paid plan.',
      );
  }
}

function judgeAutoMerge(allowed: boolean | undefined): CheckResult {
  if (allowed === false) return ok('it is off');
  return warning(
    allowed ? 'it is allowed' : 'GitHub did not say whether it is allowed',
    "Switch it off under Settings, General, or make sure that no automation approves and merges a bot's pull requests.",
  );
}

/** The settings of a repository that the App is installed on. */
export async function checkRepository(name: string, repository: Inspection, config: Config): Promise<Finding[]> {
  const settings = await repository.settings();
  const routes = config.routes.filter(({ repo }) => repo === name);
  const pushes = routes.some(({ push }) => push !== undefined);
  const baseOf = ({ base }: Route): string => base ?? settings.default_branch;
  const bases = new Set(routes.map(baseOf));
  const forkOwners = new Set(routes.flatMap(({ forkOwner }) => forkOwner ?? []));
  const check = (what: string, judge: () => CheckResult | Promise<CheckResult>): Promise<Finding> =>
    examine(name, what, ASK_AGAIN, judge);
  const judgeForkCi = async (): Promise<CheckResult> =>
    judgeForkRules(await repository.forkRules(), await repository.workflows(settings.default_branch));
  return Promise.all([
    check('private', () => judgeVisibility(settings, routes)),
    check('issues', () => judgeFeatures(settings, pushes)),
    ...[...bases].map((base) =>
      check('review', () =>
        judgeReview(
          repository,
          base,
          routes.filter((route) => baseOf(route) === base),
          config,
        ),
      ),
    ),
    check('auto-merge', async () => judgeAutoMerge(await repository.allowsAutoMerge())),
    check('workflows', async () => {
      const branches = [...new Set([settings.default_branch, ...bases])];
      return judgeWorkflows((await Promise.all(branches.map(repository.workflows))).flat(), pushes);
    }),
    ...[...forkOwners].map((owner) => checkFork(name, repository, owner)),
    ...(forkOwners.size > 0 && settings.private ? [check('fork CI', judgeForkCi)] : []),
  ]);
}
