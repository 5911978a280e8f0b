import { triggersOf, type Workflow } from '../tracker/github/workflows.ts';
import { type CheckResult, failed, ok, warning } from './findings.ts';

/** These run with the repository's secrets, even for a pull request that is itself given none. */
const PRIVILEGED = ['pull_request_target', 'workflow_run'];
const PULL_REQUEST_CODE =
  /\bref:.*(pull_request\.(head|merge_commit_sha)|head_(ref|sha|branch|commit)|refs\/pull\/)|gh pr checkout/;

function privilegedTriggers(workflow: Workflow): string[] {
  const triggers = triggersOf(workflow);
  // What cannot be parsed here may still run there.
  return PRIVILEGED.filter((trigger) => (triggers ? trigger in triggers : workflow.text.includes(trigger)));
}

/** `pushes`: whether a route opens pull requests in the repository. */
export function judgeWorkflows(workflows: readonly Workflow[], pushes: boolean): CheckResult {
  const privileged = workflows.filter((workflow) => privilegedTriggers(workflow).length > 0);
  if (privileged.length === 0) return ok(`none runs on ${PRIVILEGED.join(' or ')}`);
  const named = (some: Workflow[]): string =>
    [...new Set(some.map((workflow) => `${workflow.name} (${privilegedTriggers(workflow).join(', ')})`))].join(', ');
  const exposed = privileged.filter(({ text }) => PULL_REQUEST_CODE.test(text));
  if (pushes && exposed.length > 0) {
    return failed(
      `a pull request's code is checked out with the repository's secrets by ${named(exposed)}`,
      "Run that code on pull_request instead, or remove the route's push.",
    );
  }
  return warning(
    `the repository's secrets are given to ${named(privileged)}`,
    "Make sure that none of these runs a pull request's code or artifacts.",
  );
}
