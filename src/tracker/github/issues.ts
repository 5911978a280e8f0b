import { z } from 'zod';
import type { IssueSummary } from '../../issue/types.ts';
import type { Issues, NewIssue } from '../tracker.ts';
import type { Actors } from './actors.ts';
import { getClosing, getIssue, issueSchema, labelsSchema, listIssues, toSummary } from './issue-reads.ts';
import type { RepoApi } from './repo-api.ts';
import { parseReply, unless } from './transport.ts';

const labelSchema = z.object({ description: z.string().nullish() });

async function createIssue(api: RepoApi, { title, body, labels }: NewIssue): Promise<IssueSummary> {
  const issue = toSummary(await api.create('/issues', issueSchema, { title, body, labels }));
  // The issue exists, so this must not look like a failed create.
  const dropped = labels.filter((label) => !issue.labels.includes(label.toLowerCase()));
  if (dropped.length > 0) api.app.log.warn('GitHub dropped labels from a new issue', { url: issue.url, dropped });
  return issue;
}

async function addLabel(api: RepoApi, number: number, label: string): Promise<void> {
  const reply = await api.change('POST', '/issues/{number}/labels', { number, labels: [label] });
  if (!parseReply(labelsSchema, reply).includes(label.toLowerCase())) {
    throw new Error(`GitHub dropped the label "${label}" from issue ${number}. It may be archived.`);
  }
}

async function describeLabel(api: RepoApi, name: string, description: string): Promise<void> {
  const created = await unless(422, api.create('/labels', labelSchema, { name, description }), /already_exists/);
  if (!created) await api.change('PATCH', '/labels/{name}', { name, description });
}

export function githubIssues(api: RepoApi, actors: Actors): Issues {
  return {
    list: (since) => listIssues(api, actors, since),
    get: (number) => getIssue(api, actors, number),
    closing: (number) => getClosing(api, number),
    create: (issue) => createIssue(api, issue),
    async comment(number, body) {
      await api.create('/issues/{number}/comments', z.unknown(), { number, body });
    },
    async editComment(_number, id, body) {
      await api.change('PATCH', '/issues/comments/{id}', { id, body });
    },
    addLabel: (number, label) => addLabel(api, number, label),
    async removeLabel(number, label) {
      const removal = api.change('DELETE', '/issues/{number}/labels/{label}', { number, label });
      await unless(404, removal, /Label does not exist/i);
    },
    async close(number, reason) {
      await api.change('PATCH', '/issues/{number}', { number, state: 'closed', state_reason: reason });
    },
    async reopen(number) {
      await api.change('PATCH', '/issues/{number}', { number, state: 'open' });
    },
    labelDescription: async (label) =>
      (await api.find('/labels/{label}', labelSchema, { label }))?.description || undefined,
    describeLabel: (label, description) => describeLabel(api, label, description),
  };
}
