import type { z } from 'zod';
import { describeProblems, messageOf } from '../text/errors.ts';
import type { Store, Stored } from './store.ts';

/** One JSON value in the store, checked whenever it is read. */
export interface Document<T> {
  read(): Promise<T | undefined>;
  write(value: T): Promise<void>;
  /** Compare-and-swap. `change` may run several times; if it returns undefined, nothing is written. */
  update(change: (current: T | undefined) => T | undefined): Promise<T | undefined>;
  remove(): Promise<void>;
}

const MOST_SWAPS = 25;

const REMEDY = 'Run the logmend that wrote it, or restore it, or delete it to go on without it.';

export class DamagedRecord extends Error {
  readonly remedy = REMEDY;

  constructor(readonly problem: string) {
    super(`${problem}. ${REMEDY}`);
  }
}

type OnDamage = (problem: string) => undefined;

function open<T>(store: Store, name: string, schema: z.ZodType<T>, onDamage: OnDamage): Document<T> {
  const key = `${name}.json`;
  const parse = ({ text, place = key }: Stored): T | undefined => {
    try {
      const parsed = schema.safeParse(JSON.parse(text));
      if (parsed.success) return parsed.data;
      throw new Error(describeProblems(parsed.error).slice(0, 200));
    } catch (error) {
      return onDamage(`${place} is damaged, or from a newer logmend (${messageOf(error)})`);
    }
  };
  return {
    async read() {
      const stored = await store.read(key);
      return stored && parse(stored);
    },
    write: (value) => store.write(key, JSON.stringify(value)),
    async update(change) {
      for (let swaps = 0; swaps < MOST_SWAPS; swaps++) {
        const stored = await store.read(key);
        const value = change(stored && parse(stored));
        if (value === undefined || (await store.swap(key, JSON.stringify(value), stored?.version))) return value;
      }
      throw new Error(`${key} in the store keeps changing under this update`);
    },
    remove: () => store.remove(key),
  };
}

/** A record that cannot be made again. If it cannot be read, a person decides what becomes of it. */
export function documentAt<T>(store: Store, name: string, schema: z.ZodType<T>): Document<T> {
  return open(store, name, schema, (problem) => {
    throw new DamagedRecord(problem);
  });
}

/** A copy of what is known elsewhere. One that cannot be read counts as absent, and the next write replaces it. */
export function cacheAt<T>(store: Store, name: string, schema: z.ZodType<T>): Document<T> {
  return open(store, name, schema, () => undefined);
}
