import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { FIXTURES, readLabelled } from './labelled.ts';

export const fingerprint = (text: string) => identityOf('shop', text).fingerprint;
export const countBugs = (texts: string[]) => new Set(texts.map(fingerprint)).size;

export const fixture = (name: string) => readLabelled(join(FIXTURES, name));
export const FIXTURE_FILES = readdirSync(FIXTURES).filter((name) => name.endsWith('.jsonl'));
export const ALL_TEXTS = FIXTURE_FILES.flatMap(fixture).map(({ text }) => text);

export const nodeTrace = (header: string, ...frames: string[]) =>
  [header, ...frames.map((frame) => `    at ${frame}`)].join('\n');

export const pythonTrace = (error: string, source = 'return work()', name = 'total') =>
  `Traceback (most recent call last):\n  File "/app/shop/cart.py", line 7, in ${name}\n    ${source}\n${error}`;

export const title = (text: string) => identityOf('shop', text).title;
export const functionOf = (text: string) => identityOf('shop', text).function;
