import type { Repo } from './repo.ts';
import { allows, type GitHubState, type Issue, invalid, refuse, type Token } from './state.ts';

export interface Call {
  github: GitHubState;
  repo: Repo;
  token: Token;
  /** The path below the repository's, as it was sent. */
  path: string;
  params: Record<string, string>;
  query: URLSearchParams;
  // biome-ignore lint/suspicious/noExplicitAny: any JSON that a client sends
  body: any;
  /** The response's. */
  headers: Record<string, string>;
}

/** `METHOD /path/{name}`, the permission that it needs as `name:level`, and what it answers. */
export type Route = [template: string, needs: string, handle: (call: Call) => unknown];

export class Created {
  body: unknown;

  constructor(body: unknown) {
    this.body = body;
  }
}

export const created = (body: unknown) => new Created(body);

export function matchRoute(routes: Route[], request: string) {
  for (const route of routes) {
    const match = new RegExp(`^${route[0].replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(request);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return { route, params: Object.fromEntries(params) };
  }
  return refuse(404, 'Not Found');
}

export function demand(token: Token, needs: string) {
  const [name, level] = needs.split(':');
  if (allows(token.permissions, name, level)) return;
  const headers = { 'x-accepted-github-permissions': `${name}=${level}` };
  refuse(403, 'Resource not accessible by integration', { headers });
}

/** One page, by offset, with the link to the next. */
export function paged<T>({ github, repo, path, query, headers }: Call, items: T[]) {
  const size = Math.min(Number(query.get('per_page') ?? 30), 100);
  const page = Number(query.get('page') ?? 1);
  if (page * size < items.length) {
    const next = new URLSearchParams(query);
    next.set('page', String(page + 1));
    headers.link = `<${github.apiUrl}/repositories/${repo.id}${path}?${next}>; rel="next"`;
  }
  return items.slice((page - 1) * size, page * size);
}

/** The items as a listing shows them: perhaps late, by default only the open ones, and newest first. */
export function listing({ github, query }: Call, items: Issue[]) {
  const { listingLag } = github.faults;
  const seenAt = github.now() - listingLag;
  const state = query.get('state') ?? 'open';
  const key = query.get('sort') === 'updated' ? 'updatedAt' : 'createdAt';
  const shown = items
    .flatMap((item) => (listingLag ? (item.versions.findLast(({ updatedAt }) => updatedAt <= seenAt) ?? []) : item))
    .filter((item) => state === 'all' || item.state === state)
    .sort((a, b) => a[key] - b[key]);
  return query.get('direction') === 'asc' ? shown : shown.reverse();
}

export function checkLength(field: string, text: unknown, most: number) {
  if (typeof text !== 'string' || [...text].length <= most) return;
  invalid({ field, code: 'custom', message: `${field} is too long (maximum is ${most} characters)` });
}

export function checkText(body: { title?: string; body?: string }, required?: 'title' | 'body') {
  if (required && !body[required]?.trim()) invalid({ field: required, code: 'missing_field' });
  checkLength('title', body.title, 256);
  checkLength('body', body.body, 65_536);
}
