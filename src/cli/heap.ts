import { setFlagsFromString } from 'node:v8';

/**
 * For the commands that read large files. Left alone, V8 lets the heap grow to several times what is in use.
 * `smallest` saves about 35 MB more, for a tenth more time.
 */
export function keepHeapSmall({ smallest = false } = {}): void {
  setFlagsFromString('--heap-growing-percent=20');
  if (smallest) setFlagsFromString('--optimize-for-size');
}
