import { readFileSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { messageOf, UsageError } from './errors.ts';

/** Says in one line why a file that the user named cannot be used. */
export function fileError(action: string, path: string, error: unknown): Error {
  const { errno = 0, code } = error as NodeJS.ErrnoException;
  const problem = `Cannot ${action} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? messageOf(error)}`;
  const isFull = code === 'ENOSPC' || code === 'EDQUOT';
  return isFull ? new Error(`${problem}. Free some space, and run this again.`) : new UsageError(problem);
}

/** A whole UTF-8 file without its byte order mark. `-` is standard input. */
export function readText(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path === '-' ? 0 : path));
  } catch (error) {
    throw fileError('read', path, error);
  }
}
