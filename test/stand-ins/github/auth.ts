import { randomBytes, verify } from 'node:crypto';
import type { Repo } from './repo.ts';
import { created } from './route.ts';
import { allows, type GitHubState, KEYS, type Permissions, refuse, sameName, type Token } from './state.ts';
import { iso, repoView } from './views.ts';

export function checkJwt(github: GitHubState, credential: string) {
  const [header, payload = '', signature = ''] = credential.split('.');
  if (!verify('sha256', Buffer.from(`${header}.${payload}`), KEYS.publicKey, Buffer.from(signature, 'base64url'))) {
    refuse(401, 'A JSON web token could not be decoded');
  }
  const { iss, exp } = JSON.parse(Buffer.from(payload, 'base64url').toString());
  if (Number(iss) !== github.app.id) refuse(404, 'Integration not found');
  const left = exp - github.now() / 1000;
  if (left > 600) refuse(401, "'Expiration time' claim ('exp') is too far in the future");
  if (left <= 0) {
    const rest = 'must be a numeric value representing the future time at which the assertion expires';
    refuse(401, `'Expiration time' claim ('exp') ${rest}`);
  }
}

/** A token as the replicas know it. One that is too new is unknown, or lacks its permissions or its repositories. */
export function findToken(github: GitHubState, credential: string): Token | undefined {
  const token = github.tokens.get(credential);
  if (!token || github.now() >= token.expires) return undefined;
  if (github.now() >= token.knownAt) return token;
  return { 401: undefined, 403: { ...token, permissions: {} }, 404: { ...token, repos: [] } }[
    github.faults.tokenLag.status
  ];
}

export const checkToken = (github: GitHubState, credential: string) =>
  findToken(github, credential) ?? refuse(401, 'Bad credentials');

export function appView({ app, url }: GitHubState) {
  const owner = { type: app.personal ? 'User' : 'Organization' };
  return { id: app.id, slug: app.slug, html_url: `${url}/apps/${app.slug}`, owner, permissions: app.permissions };
}

/** Each account has one installation. */
const installationId = (github: GitHubState, repo: Repo) => github.user(repo.owner).id;

export function installationView(github: GitHubState, repo: Repo) {
  const { app } = github;
  const id = installationId(github, repo);
  return {
    id,
    app_slug: app.slug,
    html_url: `${github.url}/organizations/${repo.owner}/settings/installations/${id}`,
    target_type: app.personal ? 'User' : 'Organization',
    permissions: app.accepted ?? app.permissions,
    suspended_at: app.suspended ? iso(github.now()) : null,
  };
}

interface TokenRequest {
  repositories?: string[];
  repository_ids?: number[];
  permissions?: Permissions;
}

export function createToken(github: GitHubState, installation: number, wanted: TokenRequest) {
  if (github.app.suspended) refuse(403, 'This installation has been suspended');
  const held = github.app.accepted ?? github.app.permissions;
  const own = github.repos.filter((repo) => repo.settings.installed && installationId(github, repo) === installation);
  const pick = (test: (repo: Repo) => boolean) =>
    own.find(test) ??
    refuse(
      422,
      'There is at least one repository that does not exist or is not accessible to the parent installation.',
    );
  const named = [
    ...(wanted.repositories ?? []).map((name) => pick((repo) => sameName(repo.name.split('/')[1], name))),
    ...(wanted.repository_ids ?? []).map((id) => pick((repo) => repo.id === id)),
  ];
  const permissions = { metadata: 'read', ...(wanted.permissions ?? held) };
  if (!Object.entries(permissions).every(([name, level]) => allows(held, name, level))) {
    refuse(422, 'The permissions requested are not granted to this installation.');
  }
  const token = `${'ghs'}_${github.app.id}_${randomBytes(30).toString('hex')}`;
  const expires = github.now() + 3_600_000;
  const knownAt = github.faults.tokenLag.lasts && github.now() + github.faults.tokenLag.lasts;
  github.tokens.set(token, { repos: named.length > 0 ? named : own, permissions, expires, knownAt });
  const repositories = named.length > 0 ? named.map(repoView) : undefined;
  return created({ token, expires_at: iso(expires), permissions, repositories });
}
