import { z } from 'zod';
import { documentAt } from './documents.ts';
import type { LeaseHolder } from './lease.ts';

/** `by` is the latest time at which the writes can have happened. */
const intentSchema = z.object({ by: z.number(), done: z.boolean() });

export interface Writer extends LeaseHolder {
  /** How long a write may take to show in the tracker's listings. */
  lag: number;
}

export type Write = () => Promise<void> | Promise<'withdrawn' | undefined>;

/**
 * Makes visible writes that a reading begun at `readAt` did not show. The intent is recorded first, so a try whose
 * result is unknown is repeated only on a reading late enough to have shown it. The caller holds a lease.
 * A write that finds that it is no longer wanted returns `withdrawn`, and may be tried again. Says whether it wrote.
 */
export async function once(writer: Writer, name: string, readAt: number, write: Write): Promise<boolean> {
  const intent = documentAt(writer.store, `intents/${name}`, intentSchema);
  const earlier = await intent.read();
  if (earlier && (earlier.done || readAt < earlier.by + writer.lag)) return false;
  await intent.write({ by: writer.deadline, done: false });
  let done = false;
  try {
    done = (await write()) !== 'withdrawn';
  } finally {
    await intent.write({ by: writer.now(), done });
  }
  return done;
}

export async function wasDone({ store }: Writer, name: string): Promise<boolean> {
  return (await documentAt(store, `intents/${name}`, intentSchema).read())?.done === true;
}
