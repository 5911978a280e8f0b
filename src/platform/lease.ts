import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { MINUTE } from '../config/durations.ts';
import { documentAt } from './documents.ts';
import type { Store } from './store.ts';

const leaseSchema = z.object({ holder: z.string(), until: z.number() });

/** A lease outlasts its holder's hard deadline by this much, for requests still in flight and clocks that differ. */
const MARGIN = 2 * MINUTE;

export interface LeaseHolder {
  store: Store;
  now(): number;
  /** When this process is ended, whatever it is doing. */
  deadline: number;
}

/** Runs `work` as the only holder of `name`. Undefined when someone else holds it. */
export async function withLease<T>(holder: LeaseHolder, name: string, work: () => Promise<T>): Promise<T | undefined> {
  const lease = documentAt(holder.store, `leases/${name}`, leaseSchema);
  const mine = { holder: randomUUID(), until: holder.deadline + MARGIN };
  const taken = await lease.update((current) => (current && current.until > holder.now() ? undefined : mine));
  if (!taken) return undefined;
  try {
    return await work();
  } finally {
    // Past the deadline the lease may soon be another's, so it is left to expire.
    if (holder.now() < holder.deadline) await lease.remove();
  }
}
