import { createServer, type IncomingMessage, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import type { Logger } from '../platform/logger.ts';
import { type WorkMessage, workMessageSchema } from '../platform/queue.ts';

const LARGEST_BODY = 64 * 1024;
const envelopeSchema = z.object({ message: z.object({ data: z.string() }) });

async function readWork(request: IncomingMessage): Promise<WorkMessage> {
  if (Number(request.headers['content-length']) > LARGEST_BODY) throw new Error('It is too large.');
  const { message } = envelopeSchema.parse(await json(request));
  return workMessageSchema.parse(JSON.parse(Buffer.from(message.data, 'base64').toString()));
}

/**
 * Pub/Sub's push endpoint. It answers only when the work has ended, since Cloud Run takes the CPU away after that,
 * and it acknowledges everything: the resolver job is the retry. `handle` reports its own failures.
 */
export function pushServer(handle: (work: WorkMessage) => Promise<void>, log: Logger): Server {
  async function statusFor(request: IncomingMessage): Promise<number> {
    const path = request.url?.split('?')[0];
    if (request.method === 'GET' && path === '/health') return 200;
    if (request.method !== 'POST' || path !== '/') return 404;
    const work = await readWork(request).catch((error: unknown) =>
      log.warn('a malformed message is dropped', { error }),
    );
    if (work) await handle(work);
    return 204;
  }
  return createServer(async (request, response) => {
    response.writeHead(await statusFor(request), { connection: 'close' }).end();
  });
}
