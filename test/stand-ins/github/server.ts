import type { IncomingMessage, ServerResponse } from 'node:http';
import { serve } from '../../support/http.ts';
import { answerApi, type Exchange, kindOf } from './api.ts';
import { type Fault, rateLimiter, rateLimitFault, Triggers } from './faults.ts';
import { person, type Role } from './people.ts';
import { Repo, type RepoOptions } from './repo.ts';
import { Created } from './route.ts';
import { GitHubState, HttpError, KEYS } from './state.ts';
import { answerGit, answerWeb, GIT_PATH, type Page, WEB_PATH } from './web.ts';

function json(status: number, body: unknown, headers = {}): Page {
  return { status, headers: { 'content-type': 'application/json', ...headers }, content: JSON.stringify(body) };
}

/**
 * A stateful GitHub on loopback, with one App installed on every repository.
 *
 *     const github = await startGitHub();
 *     const shop = github.createRepo('acme/shop', { files: { 'src/cart.js': '...' } });
 *     // logmend.yaml takes `github.appId` and `github.endpoints`; the process takes `github.env`.
 *     github.person(shop, 'maintainer').close(1, 'not_planned');
 *     github.fail(/^POST .*issues$/, { afterEffect: true });
 *     github.advance(3 * DAY);
 *     expect(shop.issues).toHaveLength(1);
 */
class GitHub extends GitHubState {
  appId = this.app.id;
  privateKey = KEYS.privateKey;
  env = { LOGMEND_GITHUB_KEY: KEYS.privateKey };
  /** Every request so far. Tests may empty it. */
  requests: Exchange[] = [];
  close = async (): Promise<unknown> => undefined;
  #faults = new Triggers<Fault>();
  #hooks = new Triggers<{ times: number; act: (exchange: Exchange) => unknown }>();
  #checkLimits = rateLimiter(this);

  get endpoints() {
    return { github: this.apiUrl, githubWeb: this.url };
  }

  /** The requests that tried to change something. */
  get writes() {
    return this.requests.filter(({ kind }) => kind === 'write');
  }

  /** By default it is private, and every branch demands a review. */
  createRepo(name: string, options: RepoOptions = {}) {
    const repo = new Repo(this, name, options);
    this.repos.push(repo);
    return repo;
  }

  fork(parent: Repo, owner: string, options: RepoOptions = {}) {
    const name = owner === parent.owner ? `${parent.name}-logmend` : `${owner}/${parent.name.split('/')[1]}`;
    const { defaultBranch, public: isPublic } = parent.settings;
    return this.createRepo(name, { parent, defaultBranch, public: isPublic, ...options });
  }

  person(repo: Repo, login: string, role: Role = 'write') {
    return person(repo, login, role);
  }

  advance(milliseconds: number) {
    this.offset += milliseconds;
  }

  fail(pattern: RegExp, fault: Fault = {}) {
    this.#faults.add(pattern, fault);
  }

  /** logmend waits, in real time, for a limit of up to 65 seconds, and gives up at once on a longer one. */
  rateLimit(pattern: RegExp, { kind = 'secondary' as 'primary' | 'secondary', seconds = 1, times = 1 } = {}) {
    this.fail(pattern, { ...rateLimitFault(this, kind, seconds), times });
  }

  /** Acts just before the next matching request is served, which waits for it. */
  before(pattern: RegExp, act: (exchange: Exchange) => unknown, times = 1) {
    this.#hooks.add(pattern, { act, times });
  }

  /** Ends the faults that `fail` and `rateLimit` set. */
  heal() {
    this.#faults.clear();
  }

  async #answer(exchange: Exchange, url: URL, request: IncomingMessage, body: Buffer): Promise<Page> {
    try {
      if (exchange.kind === 'git') return await answerGit(this, exchange, request, body);
      if (exchange.kind === 'web') return answerWeb(this, url, request, body);
      this.#checkLimits(exchange);
      const headers = {};
      const result = answerApi(this, exchange, request.headers.authorization?.split(' ')[1] ?? '', headers);
      exchange.reply = result instanceof Created ? result.body : result;
      return json(result instanceof Created ? 201 : 200, exchange.reply, headers);
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      return json(error.status, { message: error.message, errors: error.errors }, error.headers);
    }
  }

  #log(method: string, url: URL, raw: Buffer) {
    const path = url.pathname.replace(/^\/api(\/v3(?!\/graphql)|(?=\/graphql))/, '');
    const outside = (GIT_PATH.test(path) && 'git') || (WEB_PATH.test(path) && 'web');
    const body = outside || raw.length === 0 ? undefined : JSON.parse(raw.toString());
    const kind = outside || kindOf(method, path, body);
    const exchange: Exchange = { at: this.now(), kind, method, path, query: url.searchParams, body };
    this.requests.push(exchange);
    return exchange;
  }

  async handle(request: IncomingMessage, response: ServerResponse, body: Buffer) {
    const url = new URL(request.url ?? '/', this.url);
    const exchange = this.#log(request.method ?? 'GET', url, body);
    await this.#hooks.take(exchange)?.act(exchange);
    const fault = this.#faults.take(exchange);
    const { status = 502, message = 'Server Error', headers, afterEffect } = fault ?? {};
    const real =
      !fault || afterEffect || status === 'cut' ? await this.#answer(exchange, url, request, body) : undefined;
    if (status === 'lost') return request.socket.destroy();
    const page = real && (!fault || status === 'cut') ? real : json(Number(status), { message }, headers);
    exchange.status = page.status;
    response.writeHead(page.status, { ...page.headers, date: new Date(this.now()).toUTCString() });
    return response.end(status === 'cut' ? page.content.slice(0, page.content.length / 2) : page.content);
  }
}

export type { GitHub, Repo };

export async function startGitHub() {
  const github = new GitHub();
  const { url, close } = await serve((...exchange) => github.handle(...exchange));
  return Object.assign(github, { url, apiUrl: `${url}/api/v3`, close });
}
