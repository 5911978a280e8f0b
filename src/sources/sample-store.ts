import { randomUUID } from 'node:crypto';
import { appendFileSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileError } from '../text/files.ts';

/** Enough for the samples of some thousands of bugs. */
const MOST_CHARS_IN_MEMORY = 8_000_000;

/** A text, or its place in the store's file. */
export type KeptText = string | { position: number; bytes: number };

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
    const place = { position: this.#bytes, bytes: Buffer.byteLength(text) };
    this.#bytes += place.bytes;
    return place;
  }

  read(kept: KeptText): string {
    if (typeof kept === 'string') return kept;
    const buffer = Buffer.allocUnsafe(kept.bytes);
    readSync(this.#file as number, buffer, 0, kept.bytes, kept.position);
    return buffer.toString();
  }
}
