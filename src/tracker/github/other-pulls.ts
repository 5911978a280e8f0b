// Other people's pull requests for an issue: those whose text closes it, and those that were linked to it by hand.
import { z } from 'zod';
import type { OtherPull } from '../../issue/types.ts';
import type { Actors } from './actors.ts';
import { pullSchema } from './pulls.ts';
import type { RepoApi } from './repo-api.ts';
import type { TimelineEntry } from './timeline.ts';
import { unless } from './transport.ts';

/** `Fixes #12`, `closes: acme/shop#12` or `Resolved https://github.com/acme/shop/issues/12` */
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+(?:(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+)(?:#|\/issues\/)|#|GH-)(\d+)\b/gi;
/** Code and HTML comments, such as a template's `<!-- Fixes #1 -->`, in which a keyword does nothing. */
const INERT = /<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)|`[^`\n]*`/g;

/** REST shows that a link was made, but not to what. It is a query of its own, since older servers lack the field. */
const LINKED = `query Linked($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      closedByPullRequestsReferences(first: 20, includeClosedPrs: true) { nodes { number url } }
    }
  }
}`;
const linksSchema = z.object({ nodes: z.array(z.object({ number: z.number(), url: z.string() }).nullable()) });
const linkedSchema = z.object({
  repository: z.object({ issue: z.object({ closedByPullRequestsReferences: linksSchema.nullable() }).nullable() }),
});

/** `acme/shop`, from the address of one of its issues or pull requests. */
const repoIn = (url: string): string => url.split('/').slice(-4, -2).join('/').toLowerCase();

function closes(body: string, repo: string, issue: number): boolean {
  return [...body.replace(INERT, '').matchAll(CLOSES)].some(
    ([, named = repo, number]) => named.toLowerCase() === repo && Number(number) === issue,
  );
}

async function linkedByHand(api: RepoApi, repo: string, number: number): Promise<number[]> {
  const answer = await unless(422, api.query(LINKED, linkedSchema, { number }));
  const links = answer?.repository.issue?.closedByPullRequestsReferences?.nodes ?? [];
  return links.flatMap((link) => (link && repoIn(link.url) === repo ? link.number : []));
}

export async function readOtherPulls(
  api: RepoApi,
  actors: Actors,
  issue: { number: number; html_url: string },
  timeline: readonly TimelineEntry[],
): Promise<OtherPull[]> {
  const [repo, selfId] = [repoIn(issue.html_url), await actors.selfId()];
  const mentioning = timeline.flatMap((entry) => {
    const source = entry.event === 'cross-referenced' ? entry.source.issue : undefined;
    if (!source?.pull_request || source.user?.id === selfId || repoIn(source.html_url) !== repo) return [];
    const isAbandoned = source.state === 'closed' && !source.pull_request.merged_at;
    return !isAbandoned && closes(source.body ?? '', repo, issue.number) ? source.number : [];
  });
  const linked = timeline.some(({ event }) => event === 'connected') ? await linkedByHand(api, repo, issue.number) : [];

  const pulls: OtherPull[] = [];
  for (const number of new Set([...mentioning, ...linked])) {
    const raw = await api.find('/pulls/{number}', pullSchema, { number });
    if (!raw || raw.user?.id === selfId) continue;
    const { state, merged_at: at, base, merge_commit_sha: commit } = raw;
    if (at !== null) pulls.push({ number, merge: { at, base: base.ref, commit: commit ?? undefined } });
    else if (state === 'open') pulls.push({ number });
  }
  return pulls;
}
