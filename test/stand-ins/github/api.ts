import { appView, checkJwt, checkToken, createToken, installationView } from './auth.ts';
import { CHECK_ROUTES } from './check-routes.ts';
import { CODE_ROUTES } from './code-routes.ts';
import { graphql } from './graphql.ts';
import { ISSUE_ROUTES } from './issue-routes.ts';
import { convertManifest } from './manifest.ts';
import { PULL_ROUTES } from './pull-routes.ts';
import type { Repo } from './repo.ts';
import { type Call, demand, matchRoute } from './route.ts';
import { type GitHubState, refuse, sameName } from './state.ts';
import { userView } from './views.ts';

export const ROUTES = [...ISSUE_ROUTES, ...PULL_ROUTES, ...CHECK_ROUTES, ...CODE_ROUTES];

/** One entry of the log of requests. */
export interface Exchange {
  at: number;
  /** `auth` is tokens and the look-ups of the App, its installation and its user. `web` is pages and downloads. */
  kind: 'auth' | 'read' | 'write' | 'git' | 'web';
  method: string;
  /** Without the API's prefix. */
  path: string;
  query: URLSearchParams;
  body: Call['body'];
  /** The operation in GitHub's description, such as `/repos/{owner}/{repo}/issues`. */
  template?: string;
  repo?: string;
  status?: number;
  reply?: unknown;
}

export function kindOf(method: string, path: string, body: Call['body']): Exchange['kind'] {
  if (/^\/(app|users)\b|\/installation$/.test(path)) return 'auth';
  return method === 'GET' || body?.query?.startsWith('query') ? 'read' : 'write';
}

/** The repository that a path is below, and the rest of the path. An old name is redirected. */
function locate(github: GitHubState, exchange: Exchange, canSee: (repo: Repo) => boolean) {
  const [, name, id, rest] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(exchange.path) ?? [];
  const repo = name ? github.repoNamed(name) : github.repos.find((candidate) => candidate.id === Number(id));
  exchange.repo = repo?.name;
  if (!repo?.settings.installed || repo.deleted || !canSee(repo)) refuse(404, 'Not Found');
  if (name && !sameName(name, repo.name)) {
    const location = `${github.apiUrl}/repositories/${repo.id}${rest}${exchange.query.size ? `?${exchange.query}` : ''}`;
    refuse(exchange.method === 'GET' ? 301 : 307, 'Moved Permanently', { headers: { location } });
  }
  return { repo, rest };
}

function answerApp(github: GitHubState, exchange: Exchange, credential: string) {
  const request = `${exchange.method} ${exchange.path}`;
  const as = <T>(template: string, reply: T) => {
    exchange.template = template;
    return reply;
  };
  const code = /^POST \/app-manifests\/(\w+)\/conversions$/.exec(request)?.[1];
  if (code) return as('/app-manifests/{code}/conversions', convertManifest(github, code));
  const login = /^GET \/users\/([^/]+)$/.exec(request)?.[1];
  if (login) {
    checkToken(github, credential);
    const user = github.users.find((candidate) => sameName(candidate.login, decodeURIComponent(login)));
    return as('/users/{username}', userView(user) ?? refuse(404, 'Not Found'));
  }
  checkJwt(github, credential);
  if (request === 'GET /app') return as('/app', appView(github));
  const id = /^POST \/app\/installations\/(\d+)\/access_tokens$/.exec(request)?.[1];
  if (id)
    return as('/app/installations/{installation_id}/access_tokens', createToken(github, Number(id), exchange.body));
  return as('/repos/{owner}/{repo}/installation', installationView(github, locate(github, exchange, () => true).repo));
}

/** The answer to a REST or GraphQL request, or an HttpError. */
export function answerApi(github: GitHubState, exchange: Exchange, credential: string, headers: Call['headers']) {
  if (exchange.kind === 'auth') return answerApp(github, exchange, credential);
  const { method, query, body } = exchange;
  const token = checkToken(github, credential);
  if (exchange.path === '/graphql') {
    exchange.repo = token.repos[0]?.name;
    return graphql(github, token, body);
  }
  const { repo, rest } = locate(github, exchange, (candidate) => token.repos.includes(candidate));
  const { route, params } = matchRoute(ROUTES, `${method} ${rest}`);
  const [template, needs, handle] = route;
  exchange.template = `/repos/{owner}/{repo}${template.split(' ')[1]}`;
  demand(token, needs);
  if (method !== 'GET' && repo.settings.archived) refuse(403, 'Repository was archived so is read-only.');
  return handle({ github, repo, token, path: rest, params, query, body, headers });
}
