import { randomBytes } from 'node:crypto';
import { appView } from './auth.ts';
import { created } from './route.ts';
import { type GitHubState, KEYS, type Permissions, refuse } from './state.ts';

interface Manifest {
  name: string;
  url: string;
  redirect_url: string;
  hook_attributes?: { url?: string };
  default_permissions: Permissions;
}

const codes = new Map<string, { manifest: Manifest; personal: boolean; expires: number }>();

/** GitHub's confirmation page. Its link leads back with the code. */
export function manifestPage(github: GitHubState, url: URL, form: string) {
  const manifest: Manifest = JSON.parse(new URLSearchParams(form).get('manifest') ?? '{}');
  if (!manifest.url || (manifest.hook_attributes && !manifest.hook_attributes.url)) refuse(422, '"url" is missing');
  if (manifest.name.length > 34) refuse(422, 'Name cannot be longer than 34 characters');
  const code = randomBytes(20).toString('hex');
  codes.set(code, {
    manifest,
    personal: !url.pathname.startsWith('/organizations/'),
    expires: github.now() + 3_600_000,
  });
  const back = `${manifest.redirect_url}?code=${code}&state=${url.searchParams.get('state')}`;
  return `<!doctype html><title>Create GitHub App</title><a href="${back}">Confirm</a>`;
}

/** The stand-in's one App becomes what the manifest describes. A code works once. */
export function convertManifest(github: GitHubState, code: string) {
  const pending = codes.get(code);
  if (!pending || pending.expires < github.now()) refuse(404, 'Not Found');
  codes.delete(code);
  const { manifest, personal } = pending;
  const slug = manifest.name.toLowerCase().replace(/\W+/g, '-');
  Object.assign(github.app, { slug, personal, manifest, permissions: manifest.default_permissions });
  github.bot.login = `${slug}[bot]`;
  return created({ ...appView(github), pem: KEYS.privateKey, client_secret: randomBytes(20).toString('hex') });
}
