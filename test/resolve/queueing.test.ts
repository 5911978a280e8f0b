import { describe, expect, it } from 'vitest';
import type { Candidate } from '../../src/resolve/follow-up.ts';
import { inOrder, roomFor } from '../../src/resolve/publish.ts';
import { admit } from '../../src/resolve/slots.ts';

const CAP = 2;
const FULL = { waiting: 'pull-request-cap' };

describe('which work is handed out first', () => {
  const candidate = (number: number, { repair = false, env = 'staging', total = 1 }) =>
    ({
      index: { repo: { name: 'acme/shop' } },
      listed: { number, labels: [`env:${env}`], header: { total } },
      repair,
    }) as Candidate;

  it.each([
    ['a repair before a fix in production', { repair: true }, { env: 'production', total: 900 }, {}],
    ['production before a larger count', { env: 'production' }, { total: 900 }, {}],
    ['the larger count', { total: 9 }, { total: 8 }, {}],
    ['anything before work that came to nothing', {}, { repair: true }, { 'acme/shop 2 repair': 5 }],
    ['what has waited longest since its turn', {}, { total: 900 }, { 'acme/shop 1 fix': 4, 'acme/shop 2 fix': 5 }],
    ["a repair, whatever became of its issue's fix", { repair: true }, {}, { 'acme/shop 1 fix': 5 }],
  ])('%s', (_, first, second, turns) => {
    const ordered = inOrder([candidate(2, second), candidate(1, first)], turns);
    expect(ordered.map(({ listed }) => listed.number)).toEqual([1, 2]);
  });
});

describe('whether a first fix may start', () => {
  it.each([
    ['below the cap', { open: [7], started: 0 }, undefined, 'room'],
    ['at the cap', { open: [7, 8], started: 0 }, undefined, { for: 'pull-request-cap' }],
    ['at the cap with what this run started', { open: [7], started: 1 }, undefined, 'booked'],
    ['behind an open pull request', { open: [7], started: 0 }, 7, { for: 'same-lines', pull: 7 }],
    ['once that has ended', { open: [8], started: 0 }, 7, 'room'],
  ])('%s', (_, load, waitsFor, room) => {
    expect(roomFor(load, waitsFor, CAP)).toEqual(room);
  });
});

describe('whether a fix to lines 10 to 12 may become a pull request', () => {
  const fix = (issue: number, start: number, more = {}, path = 'cart.js') => ({
    issue,
    branch: `auto/fix-${issue}-1`,
    touches: [{ path, start, end: start + 2 }],
    ...more,
  });
  const BEHIND = { waiting: 'same-lines', behind: 7 };

  it.each([
    ['alone', [], 'admitted'],
    ['beside one on the same lines', [fix(2, 11, { pull: 7 })], BEHIND],
    ['beside one that starts on the next line', [fix(2, 13, { pull: 7 })], BEHIND],
    ['beside one that ends on the line before', [fix(2, 7, { pull: 7 })], BEHIND],
    ['with a line between them', [fix(2, 14)], 'admitted'],
    ['beside one on those lines of another file', [fix(2, 10, {}, 'tax.js')], 'admitted'],
    ['beside one that is booked and has no number yet', [fix(2, 10)], { waiting: 'same-lines' }],
    ["beside its own issue's earlier attempt", [fix(1, 10, { branch: 'auto/fix-1-0' })], { waiting: 'earlier-write' }],
    ['at the cap', [fix(2, 50), fix(3, 60)], FULL],
    ['where its own booking would fill the cap', [fix(1, 10), fix(2, 50)], 'admitted'],
    ['where another is both booked and listed', [fix(2, 50), fix(2, 50, { pull: 7 })], 'admitted'],
  ])('%s', (_, others, admission) => {
    expect(admit(fix(1, 10), others, CAP)).toEqual(admission);
  });
});
