import { spawn } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Exchange } from './api.ts';
import { findToken } from './auth.ts';
import { manifestPage } from './manifest.ts';
import type { GitHubState } from './state.ts';

export interface Page {
  status: number;
  headers: Record<string, string>;
  content: string | Buffer;
}

const plain = (status: number, content: string, headers = {}): Page => ({
  status,
  headers: { 'content-type': 'text/plain', ...headers },
  content,
});

export const GIT_PATH = /^\/([^/]+\/[^/]+)\.git(\/.*)$/;
export const WEB_PATH = /\/settings\/apps\/new$|^\/job-logs\/|^\/favicon/;

/** Clones and fetches, by git's own HTTP server. */
export async function answerGit(github: GitHubState, exchange: Exchange, request: IncomingMessage, body: Buffer) {
  const [, name, rest] = GIT_PATH.exec(exchange.path) ?? [];
  const repo = github.repoNamed(name);
  exchange.repo = repo?.name;
  const basic = /^basic (.*)/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
  const credential = Buffer.from(basic, 'base64').toString().split(':')[1];
  const token = findToken(github, credential);
  if (!token) {
    return plain(401, 'Invalid username or token.', { 'www-authenticate': 'Basic realm="GitHub"' });
  }
  if (github.faults.cloneEchoesToken) return plain(403, `Token ${credential} (Basic ${basic}) was refused.`);
  if (!repo?.settings.installed || !token.repos.includes(repo)) return plain(404, 'Repository not found.');
  if (!token.permissions.contents) return plain(403, 'Write access to repository not granted.');

  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: repo.git.dir,
    GIT_HTTP_EXPORT_ALL: '1',
    PATH_INFO: rest,
    QUERY_STRING: exchange.query.toString(),
    REQUEST_METHOD: exchange.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    GIT_PROTOCOL: request.headers['git-protocol'] as string,
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const headEnd = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, headEnd).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, content: output.subarray(headEnd + 4) };
}

export function answerWeb(github: GitHubState, url: URL, request: IncomingMessage, body: Buffer): Page {
  if (request.method === 'POST') {
    return {
      status: 200,
      headers: { 'content-type': 'text/html' },
      content: manifestPage(github, url, body.toString()),
    };
  }
  // Logs are kept on another host, which refuses GitHub's tokens.
  if (request.headers.authorization) return plain(401, 'Server failed to authenticate the request.');
  const checks = github.repos.flatMap((repo) => [...repo.checks.values()].flat());
  const log = checks.find(({ id }) => url.pathname === `/job-logs/${id}`)?.log;
  return log === undefined ? plain(404, 'Not Found') : plain(200, log.replace(/^/gm, '2027-01-02T08:00:00.1234567Z '));
}
