import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { HOUR } from '../config/durations.ts';
import { withTimeout } from '../platform/retry.ts';
import { messageOf } from '../text/errors.ts';
import type { NewApp } from '../tracker/github/manifest.ts';
import { type AppPlan, donePage, failurePage, startPage } from './app-pages.ts';

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  connection: 'close',
};

interface Redirect {
  code: string;
  response: ServerResponse;
}

/** Serves the start page until GitHub sends the browser back. Every request must know the state. */
function awaitRedirect(server: Server, state: string, page: string): Promise<Redirect> {
  return new Promise((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const query = new URLSearchParams(url.split('?')[1]);
      const code = query.get('code');
      if (query.get('state') !== state) {
        response.writeHead(403, HEADERS).end(failurePage('Open the whole address that "logmend init" printed.'));
      } else if (code) resolve({ code, response });
      else response.writeHead(200, HEADERS).end(page);
    });
  });
}

function finish(response: ServerResponse, status: number, page: string): Promise<unknown> {
  // The browser may have been closed in the meantime.
  return response.destroyed ? Promise.resolve() : once(response.writeHead(status, HEADERS).end(page), 'close');
}

/** GitHub's manifest flow, through a page on loopback. `redeem` trades GitHub's code for the App, and keeps its key. */
export async function createApp(
  plan: AppPlan,
  { announce, redeem }: { announce(url: string): void; redeem(code: string): Promise<NewApp> },
): Promise<NewApp> {
  const state = randomBytes(16).toString('hex');
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const returned = awaitRedirect(server, state, startPage(plan, `${origin}/created`, state));
    announce(`${origin}/?state=${state}`);
    const { code, response } = await withTimeout('The browser', returned, HOUR);
    const app = await redeem(code).catch(async (error: unknown) => {
      await finish(response, 502, failurePage(messageOf(error)));
      throw error;
    });
    await finish(response, 200, donePage(app.html_url));
    return app;
  } finally {
    server.close().closeAllConnections();
  }
}
