export interface Stored {
  text: string;
  version: string;
  /** Where a person would find it: a path, or a `gs://` address. */
  place?: string;
}

/** Holds only what may be lost. Keys are paths such as `live/ledger.json`. */
export interface Store {
  read(key: string): Promise<Stored | undefined>;
  write(key: string, text: string): Promise<void>;
  /** Writes only if the key is still at `version`, or still absent when that is undefined. Says whether it wrote. */
  swap(key: string, text: string, version: string | undefined): Promise<boolean>;
  /** An absent key is no error. */
  remove(key: string): Promise<void>;
  /** Every key that starts with `prefix`, sorted. */
  list(prefix: string): Promise<string[]>;
}

/** The part of a store below `prefix`, as a store of its own. */
export function subStore(store: Store, prefix: string): Store {
  return {
    read: (key) => store.read(prefix + key),
    write: (key, text) => store.write(prefix + key, text),
    swap: (key, text, version) => store.swap(prefix + key, text, version),
    remove: (key) => store.remove(prefix + key),
    list: async (start) => (await store.list(prefix + start)).map((key) => key.slice(prefix.length)),
  };
}
