import { z } from 'zod';
import { MINUTE, SECOND } from '../../config/durations.ts';
import type { GitHubApp, Grant } from './app.ts';
import { type Cached, cached } from './cache.ts';
import type { Permissions } from './permissions.ts';
import {
  GitHubError,
  hasStatus,
  lacksPermission,
  type Params,
  parseReply,
  persistently,
  type Reply,
  send,
  unless,
  untilTokenIsKnown,
} from './transport.ts';

/** A token lasts an hour. It is dropped early, so that one handed to git outlives the clone. */
const TOKEN_USE = 45 * MINUTE;
/** How long a new object may take to reach all of GitHub's replicas. */
export const REPLICA_LAG = SECOND;

const settingsSchema = z.object({
  full_name: z.string(),
  private: z.boolean(),
  archived: z.boolean(),
  has_issues: z.boolean(),
  has_pull_requests: z.boolean().optional(),
  default_branch: z.string(),
  /** Shown only to a token that can write contents. */
  allow_auto_merge: z.boolean().optional(),
  fork: z.boolean(),
  parent: z.object({ id: z.number() }).optional(),
});
export type Settings = z.infer<typeof settingsSchema>;

const graphqlSchema = z.object({
  data: z.looseObject({}).nullish(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]),
});

/** What GitHub says to a token that it does not know, among other things. Such a request applied nothing. */
const mayBeUnknownToken = (error: unknown): boolean => hasStatus(error, 401, 404) || lacksPermission(error);

/** GitHub's API for one repository, with a token for no other. Paths are relative to the repository's. */
export class RepoApi {
  readonly app: GitHubApp;
  /** As it is configured, which a rename does not change. */
  readonly name: string;
  readonly permissions: Permissions;
  readonly grant: Cached<Grant>;
  readonly settings = cached(MINUTE, () => this.get('', settingsSchema));
  /** The tokens that GitHub has taken, and those of which a refusal has been doubted once. */
  readonly #known = new WeakSet<Grant>();
  readonly #doubted = new WeakSet<Grant>();

  /** `ids` widens the token to these repositories, of which this one is the first. */
  constructor(app: GitHubApp, name: string, permissions: Permissions, ids?: number[]) {
    this.app = app;
    this.name = name;
    this.permissions = permissions;
    this.grant = cached(TOKEN_USE, () => app.grant(name, permissions, ids));
  }

  async get<T>(path: string, schema: z.ZodType<T>, params: Params = {}): Promise<T> {
    return parseReply(schema, await this.#read(path, params));
  }

  /** Undefined where there is no such thing. A repository that is out of reach also answers 404, but throws. */
  async find<T>(path: string, schema: z.ZodType<T>, params: Params = {}): Promise<T | undefined> {
    const found = await unless(404, this.get(path, schema, params));
    if (found === undefined) await this.settings.get();
    return found;
  }

  /** Every page or none. Octokit's own paging takes a page that was cut off for an empty one. */
  async list<T>(path: string, page: z.ZodType<T[]>, params: Params = {}): Promise<T[]> {
    const items: T[] = [];
    for (let position: Params = { per_page: 100 }; ; ) {
      const reply = await this.#read(path, { ...params, ...position });
      items.push(...parseReply(page, reply));
      const next = /<([^>]+)>;\s*rel="next"/.exec(reply.headers.link ?? '')?.[1];
      if (next === undefined) return items;
      position = Object.fromEntries(new URL(next).searchParams);
    }
  }

  /** The short-lived address that a download redirects to. It needs no token. */
  async downloadUrl(path: string, params: Params): Promise<string> {
    const { url, headers } = await persistently(() => this.#request('GET', path, params));
    return parseReply(z.url(), { url, data: headers.location });
  }

  async create<T>(path: string, schema: z.ZodType<T>, params: Params): Promise<T> {
    return parseReply(schema, demand([201], await this.#request('POST', path, params)));
  }

  async change(method: 'POST' | 'PATCH' | 'DELETE', path: string, params: Params): Promise<Reply> {
    return demand([200, 201, 204], await this.#request(method, path, params));
  }

  /** A GraphQL query, which is given `$owner` and `$repo`. What does not exist is null. */
  query<T>(query: string, schema: z.ZodType<T>, variables: Params): Promise<T> {
    return persistently(async () => {
      const { owner, repo } = await this.grant.get();
      return this.#graphql('reader', query, schema, { owner, repo, ...variables });
    });
  }

  mutate<T>(mutation: string, schema: z.ZodType<T>, variables: Params): Promise<T> {
    return this.#graphql('writer', mutation, schema, variables);
  }

  /** Runs `request` with a token. A 401 to one that has worked means that it was revoked, so it is replaced. */
  async withToken(request: (grant: Grant) => Promise<Reply>): Promise<Reply> {
    const grant = await this.grant.get();
    try {
      return await this.#onceKnown(grant, request);
    } catch (error) {
      if (!this.#known.has(grant) || !mayBeUnknownToken(error)) throw error;
      if (hasStatus(error, 401)) this.grant.forget();
      // One replica may still lag. Most refusals are true, so only a token's first is asked about again.
      else if (this.#doubted.has(grant)) throw error;
      this.#doubted.add(grant);
      return this.#onceKnown(await this.grant.get(), request);
    }
  }

  /** Waits for a new token to start working. The repository's own page tells its 403 or 404 from a true one. */
  async #onceKnown(grant: Grant, request: (grant: Grant) => Promise<Reply>): Promise<Reply> {
    const { token, owner, repo } = grant;
    const isUnknown = async (error: unknown): Promise<boolean> => {
      if (this.#known.has(grant) || !mayBeUnknownToken(error)) return false;
      if (hasStatus(error, 401)) return true;
      const probe = send(this.app.reader, `GET /repos/${owner}/${repo}`, {}, token);
      if (await probe.then(() => false, mayBeUnknownToken)) return true;
      this.#known.add(grant);
      return false;
    };
    const reply = await untilTokenIsKnown(() => request(grant), isUnknown);
    this.#known.add(grant);
    return reply;
  }

  async #graphql<T>(client: 'reader' | 'writer', query: string, schema: z.ZodType<T>, variables: Params): Promise<T> {
    // GitHub Enterprise Server has REST at /api/v3 and GraphQL at /api/graphql.
    const params = { baseUrl: this.app.apiUrl.replace(/\/v3$/, ''), query, variables };
    const answer = await this.withToken(async (grant) => {
      const reply = await send(this.app[client], 'POST /graphql', params, grant.token);
      const { data, errors } = parseReply(graphqlSchema, reply);
      const failure = errors.find(({ type }) => type !== 'NOT_FOUND');
      if (failure) throw new GitHubError(failure.type ? 422 : 502, `GitHub's GraphQL API failed: ${failure.message}`);
      if (data?.repository === null && !this.#known.has(grant))
        throw new GitHubError(404, `${this.name} is out of reach`);
      return { ...reply, data };
    });
    return parseReply(schema, answer);
  }

  async #read(path: string, params: Params): Promise<Reply> {
    return demand([200], await persistently(() => this.#request('GET', path, params)));
  }

  /**
   * Follows only the redirect of a renamed repository. Left to itself, fetch would turn a redirected POST into
   * a GET, and follow a transferred issue into another repository.
   */
  #request(method: string, path: string, params: Params): Promise<Reply> {
    const octokit = method === 'GET' ? this.app.reader : this.app.writer;
    return this.withToken(async ({ token, id, owner, repo }) => {
      const at = (root: string): Promise<Reply> =>
        send(octokit, `${method} ${root}${path}`, { ...params, request: { redirect: 'manual' } }, token);
      const reply = await at(`/repos/${owner}/${repo}`);
      const renamed = reply.status >= 300 && new RegExp(`/repositories/${id}\\b`).test(reply.headers.location ?? '');
      return renamed ? at(`/repositories/${id}`) : reply;
    });
  }
}

function demand(statuses: number[], reply: Reply): Reply {
  if (statuses.includes(reply.status)) return reply;
  throw new GitHubError(reply.status, `${reply.url} answered ${reply.status}, not ${statuses[0]}`);
}
