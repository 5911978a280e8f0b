// Whether `push: fork` works, and is as safe as the route says.
import { forkName, isOwnedBy } from '../tracker/github/fork.ts';
import type { Inspection } from '../tracker/github/inspect.ts';
import { type ForkRules, runsOnPulls, type Workflow } from '../tracker/github/workflows.ts';
import { type CheckResult, examine, type Finding, failed, ok, warning } from './findings.ts';

const SETTING = 'under Settings, Actions, General, Fork pull request workflows';

export function checkFork(name: string, repository: Inspection, owner: string): Promise<Finding> {
  const fork = forkName(name, owner);
  const beside = isOwnedBy(name, owner);
  const remedy = `Fork ${name} as ${fork}, ${beside ? '' : 'make the App public, '}and install the App on the fork.`;
  return examine(name, 'fork', remedy, async () => {
    const settings = await repository.fork(owner);
    if (settings.archived) return failed(`${fork} is archived`, 'Unarchive it.');
    if (beside || !settings.private) return ok(`the App can push to ${fork}`);
    return failed(
      `${fork} is private and in another account, so GitHub refuses an App's pull requests from it`,
      `Fork it as ${name}-logmend instead, with the repository's owner as forkOwner.`,
    );
  });
}

/** Of a private repository. A public one never gives a fork its secrets. */
export function judgeForkRules(rules: ForkRules | undefined, workflows: readonly Workflow[]): CheckResult {
  if (!rules) {
    const remedy = `Make sure, ${SETTING}, that they run and get no secrets and no write token.`;
    return warning("GitHub did not say how a fork's pull requests run workflows", remedy);
  }
  const given = [rules.getsSecrets && 'secrets', rules.getsWriteToken && 'a write token'].filter(Boolean).join(' and ');
  if (rules.runs && given) return failed(`a fork's unreviewed code is given ${given}`, `Switch that off ${SETTING}.`);
  if (!workflows.some(runsOnPulls)) return ok('no workflow runs on pull_request');
  if (!rules.runs)
    return warning("a fork's pull requests run no workflow, so fixes are not tested", `Let them run ${SETTING}.`);
  if (rules.needsApproval)
    return warning("a fork's workflows wait for approval", `Approve each fix's run, or switch that off ${SETTING}.`);
  return ok("a fork's pull requests run workflows, with no secrets");
}
