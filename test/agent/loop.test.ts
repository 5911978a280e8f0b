import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Tool } from '../../src/agent/tool.ts';
import { BUG, call, edit, FIX, fix, GOOD_EDIT, read, resultsOf, triage } from './jobs.ts';

const reads = (count: number) => Array.from({ length: count }, (_, at) => [read('src/long.js', at + 1, at + 1)]);
const toolThat = (run: Tool['run']): Tool => ({ name: 'extra', description: 'Extra.', inputSchema: {}, run });

describe('the calls of one reply', () => {
  it('run in order, and may end in the verdict', async () => {
    const run = await fix([[GOOD_EDIT, edit('src/cart.js', '?? 0', '?? 1'), FIX]]);
    expect(run).toMatchObject({ end: 'submitted', demanded: false, result: { verdict: 'fix' }, receipt: { calls: 1 } });
    expect(await run.workspace.read('src/cart.js')).toContain('?.price ?? 1;');
  });

  it.each([
    ['missed', edit('src/cart.js', 'no such text', 'x')],
    ['broke the syntax', edit('src/cart.js', 'price;\n}', 'price;')],
    ['had bad input', call('edit_file', { path: 'src/cart.js' })],
  ])('give no verdict beside an edit that %s, even when they are sent again', async (_, bad) => {
    const run = await fix([
      [bad, FIX],
      [bad, FIX],
    ]);
    expect(run.end).toBe('no-verdict');
    expect(resultsOf(run).filter((text) => text.startsWith('!Not accepted'))).toHaveLength(2);
  });

  it('may break a file and mend it', async () => {
    const open = edit('src/cart.js', '  return', '  if (cart) {\n  return');
    expect((await fix([[open, edit('src/cart.js', 'price;', 'price;\n  }'), FIX]])).end).toBe('submitted');
  });

  it.each([
    ['before the verdict', [edit('package.json', '{}', '{ }'), FIX]],
    ['after the verdict', [GOOD_EDIT, FIX, call('write_file', { path: '.github/workflows/x.yml', content: 'x' })]],
    ['outside the repository', [call('write_file', { path: '../x.js', content: '' })]],
    ['with bad input', [call('write_file', { path: 'Dockerfile' })]],
    ['that holds a mask', [call('write_file', { path: '.npmrc', content: '[redacted-by-logmend]' })]],
  ])('end the loop at a forbidden write %s', async (_, calls) => {
    expect(await fix([calls, [FIX]])).toMatchObject({ end: 'forbidden-write', receipt: { calls: 1 } });
  });

  it('stop reading once they have read much, but still write and submit', async () => {
    const large = [0, 1, 2, 3].map((at) => read('src/long.js', 1 + 700 * at, 3000));
    const run = await fix([[...large, GOOD_EDIT, FIX]]);
    expect(resultsOf(run)[3]).toMatch(/^!Not run/);
    expect(run.end).toBe('submitted');
  });
});

describe('a bad call', () => {
  it('is a tool error that names the tool or the field', async () => {
    const bad = [call('shell', {}), call('read_file', {}), call('grep', 'x'), call('submit_verdict', { summary: 's' })];
    const run = await fix([bad, [FIX]]);
    expect(resultsOf(run).slice(0, 4)).toEqual([
      expect.stringMatching(/^!There is no tool shell/),
      expect.stringMatching(/^!Bad input for read_file: path:/),
      expect.stringMatching(/^!Bad input for grep: .*expected object/),
      expect.stringMatching(/^!Bad input for submit_verdict: verdict:/),
    ]);
    expect(run.end).toBe('submitted');
  });

  it('is forgiven nulls, quoted numbers and a list for text', async () => {
    const handoff = { verdict: 'needs_human', summary: 's', evidence: null, next_steps: ['a', 'b'] };
    const run = await fix([
      [call('read_file', { path: 'src/cart.js', start: '3', end: null }), call('submit_verdict', handoff)],
    ]);
    expect(resultsOf(run)[0]).toBe('== src/cart.js (3 lines)\n3|}');
    expect(run).toMatchObject({ result: { next_steps: 'a\nb' } });
  });

  it('cannot write during triage', async () => {
    const run = await triage([[GOOD_EDIT, call('write_file', { path: 'a.js', content: '' })], [BUG]]);
    expect(resultsOf(run).filter((text) => text.startsWith('!There is no tool'))).toHaveLength(2);
  });

  it('does not lose the run when a tool crashes', async () => {
    const extraTools = [toolThat(() => Promise.reject(new Error('disk full')))];
    const run = await triage([[call('extra', {})], [BUG]], { extraTools });
    expect([run.end, resultsOf(run)[0]]).toEqual(['submitted', '!It failed: disk full']);
  });
});

describe('a model that gets nowhere', () => {
  it('is answered in one line when it repeats a search, and soon stopped', async () => {
    const run = await fix(Array(100).fill([call('grep', { pattern: 'price' })]));
    expect(run).toMatchObject({ end: 'no-verdict', receipt: { calls: 4 } });
    expect(resultsOf(run).slice(1)).toEqual(Array(3).fill('You already made this call; its result is above.'));
  });

  it('is stopped after three empty replies', async () => {
    expect(await fix([])).toMatchObject({ end: 'no-verdict', receipt: { calls: 3, usd: 0 } });
  });

  it('may read a file again after an edit', async () => {
    const run = await fix([[read('src/cart.js')], [GOOD_EDIT], [read('src/cart.js')], [FIX]]);
    expect(resultsOf(run)[2]).toContain('?.price ?? 0');
  });
});

describe('limits', () => {
  it('demand the result only in the last two steps', async () => {
    expect(await triage([...reads(5), [BUG]])).toMatchObject({ end: 'submitted', demanded: false });
    const late = await triage([...reads(6), [BUG]]);
    expect(late).toMatchObject({ end: 'submitted', demanded: true });
    expect(late.transcript).toContain('Call submit_triage now');
  });

  it('end the loop at the last step', async () => {
    expect(await triage([...reads(8), [BUG]])).toMatchObject({ end: 'steps', receipt: { calls: 8 } });
  });

  it.each([
    [110, { end: 'submitted', demanded: true }],
    [121, { end: 'time', receipt: { calls: 1 } }],
  ])('look at the clock before each call (%i s gone)', async (seconds, outcome) => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const slow = toolThat(async () => {
      vi.setSystemTime(Date.now() + seconds * 1000);
      return { text: 'At last.' };
    });
    expect(await triage([[call('extra', {})], [BUG]], { extraTools: [slow] })).toMatchObject(outcome);
  });

  it('do not wait for a tool that hangs', async () => {
    const extraTools = [toolThat(() => new Promise(() => {}))];
    expect((await triage([[call('extra', {})], [BUG]], { extraTools, limits: { maxSeconds: 1 } })).end).toBe('time');
  });

  it('make no call once the caller has aborted', async () => {
    expect(await fix([[FIX]], { signal: AbortSignal.abort() })).toMatchObject({
      end: 'unavailable',
      receipt: { calls: 0 },
    });
  });
});
