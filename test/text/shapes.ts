import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A text, the values in it that must be masked, and the parts that must stay. */
export interface Shape {
  name: string;
  text: string;
  canaries: string[];
  keeps: string[];
}

const fixture = (name: string) => readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8');

export const SHAPES: Shape[] = fixture('shapes.txt')
  .split(/^==== /m)
  .slice(1)
  .map((block) => {
    const [name = '', ...lines] = block.trimEnd().split('\n');
    const marked = lines.join('\n');
    const canaries = marked.match(/(?<=⟦)[^⟧]+/g) ?? [];
    return { name, text: marked.replace(/[⟦⟧«»]/g, ''), canaries, keeps: marked.match(/(?<=«)[^»]+/g) ?? [] };
  });

export const CANARIES: Shape[] = fixture('canaries.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map(({ kind, text, canary, keep }) => ({
    name: kind,
    text,
    canaries: canary ? [canary] : [],
    keeps: keep ? [keep] : [],
  }));
