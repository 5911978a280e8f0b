import { createHash, randomUUID } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../config/durations.ts';
import { fileError } from '../text/files.ts';
import type { Store, Stored } from './store.ts';

/** A swap holds its lock for a moment. One this old was left by a process that died. */
const ABANDONED = 10 * SECOND;

/** Whole characters, up to a million at a time. */
const PIECE = /.{1,1000000}/gsu;

/** Encoding a large text at once would take as much memory again. */
function piecesOf(content: string | Buffer): (string | Buffer)[] {
  return (typeof content === 'string' && content.match(PIECE)) || [content];
}

/** Replaces a file whole or not at all. */
export function replaceFile(path: string, content: string | Buffer): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    for (const piece of piecesOf(content)) appendFileSync(draft, piece);
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw fileError('write', path, error);
  }
}

function readStored(path: string): Stored | undefined {
  try {
    const text = readFileSync(path, 'utf8');
    return { text, version: createHash('sha1').update(text).digest('hex'), place: path };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

async function locked<T>(path: string, work: () => T): Promise<T> {
  const lock = `${path}.lock.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  // With `recursive`, mkdir answers undefined when the folder was already there.
  while (mkdirSync(lock, { recursive: true }) === undefined) {
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - since > ABANDONED) rmSync(lock, { recursive: true, force: true });
    await sleep(5);
  }
  try {
    return work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

/** A store in a folder: a file for each key. Several processes may share it. */
export function folderStore(root: string): Store {
  return {
    read: async (key) => readStored(join(root, key)),
    write: async (key, text) => replaceFile(join(root, key), text),
    swap: (key, text, version) =>
      locked(join(root, key), () => {
        if (readStored(join(root, key))?.version !== version) return false;
        replaceFile(join(root, key), text);
        return true;
      }),
    remove: async (key) => rmSync(join(root, key), { force: true }),
    async list(prefix) {
      const folder = join(root, prefix.slice(0, prefix.lastIndexOf('/') + 1));
      if (!existsSync(folder)) return [];
      return readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && !entry.name.endsWith('.tmp'))
        .map((entry) => relative(root, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
        .filter((key) => key.startsWith(prefix))
        .sort();
    },
  };
}
