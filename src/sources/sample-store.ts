import { randomUUID } from 'node:crypto';
import { appendFileSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileError } from '../text/files.ts';

/** Enough for the samples of some thousands of bugs. */
const MOST_CHARS_IN_MEMORY = 8_000_000;

interface Place {
  file: number;
  position: number;
  bytes: number;
}

export type KeptText = string | Place;

const places = new WeakMap<object, Place>();

/** All holders share this getter. With one each, V8 would give each a table of its properties, at 1 KB. */
const ON_DEMAND = {
  enumerable: true,
  get(this: object): string {
    const { file, position, bytes } = places.get(this) as Place;
    const buffer = Buffer.allocUnsafe(bytes);
    readSync(file, buffer, 0, bytes, position);
    return buffer.toString();
  },
};

/** Few bugs of a large input are ever filed, so most samples are never needed. Past a limit they wait on disk. */
export class SampleStore {
  #chars = 0;
  #bytes = 0;
  #file: number | undefined;

  /** The file has no name from the start, so nobody else can read the raw text, and it ends with the process. */
  #open(): number {
    const path = join(tmpdir(), `logmend-${randomUUID()}`);
    const file = openSync(path, 'ax+', 0o600);
    unlinkSync(path);
    return file;
  }

  keep(text: string): KeptText {
    this.#chars += text.length;
    if (this.#chars <= MOST_CHARS_IN_MEMORY) return text;
    try {
      this.#file ??= this.#open();
      appendFileSync(this.#file, text);
    } catch (error) {
      throw fileError('write to', tmpdir(), error);
    }
    const place = { file: this.#file, position: this.#bytes, bytes: Buffer.byteLength(text) };
    this.#bytes += place.bytes;
    return place;
  }

  /** Gives `holder` its `sample`, which is read each time that it is asked for. */
  attach<Holder extends object>(holder: Holder, kept: KeptText): Holder & { sample: string } {
    if (typeof kept === 'string') return Object.assign(holder, { sample: kept });
    places.set(holder, kept);
    return Object.defineProperty(holder, 'sample', ON_DEMAND) as Holder & { sample: string };
  }
}
