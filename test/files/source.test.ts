import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { MINUTE } from '../../src/config/durations.ts';
import { createIdentify } from '../../src/grouping/identify.ts';
import { fileSource } from '../../src/sources/files/source.ts';
import { iso, jsonLines, logFile, START, TRACES } from './support.ts';

const NOW = START + 600 * MINUTE;
const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
const identify = createIdentify([], 'keep');

function readLogs(contents: (string | Buffer)[], cursor?: string) {
  const paths = contents.map((content) => logFile(content));
  return fileSource(paths, log).read({ cursor, now: NOW, wants: (service) => service !== 'unwanted', identify });
}

/** The events that each of several runs counts. */
async function countsOf(...runs: (string | Buffer)[]) {
  const counts = [];
  let cursor: string | undefined;
  for (const content of runs) {
    const reading = await readLogs([content], cursor);
    counts.push(reading.clusters.flatMap(({ ticks }) => ticks).reduce((sum, { count }) => sum + count, 0));
    cursor = reading.cursor;
  }
  return counts;
}

const timed = (offsets: number[]) => jsonLines(offsets.map((offset) => ({ timestamp: iso(offset), message: 'down' })));

describe('clusters', () => {
  it('hold ticks of ten minutes for each environment, and put events with no time at now', async () => {
    const production = [11, 0, 9].map((minutes) => ({ timestamp: iso(minutes * MINUTE), env: 'production' }));
    const records = [...production, { env: 'staging' }, { service: 'unwanted' }];
    const { clusters } = await readLogs([
      jsonLines(records.map((record) => ({ service: 'shop', message: 'down', ...record }))),
    ]);
    expect(clusters).toMatchObject([
      {
        env: 'production',
        exact: true,
        ticks: [
          { at: START + 9 * MINUTE, count: 2 },
          { at: START + 11 * MINUTE, count: 1 },
        ],
      },
      { env: 'staging', service: 'shop', ticks: [{ at: NOW, count: 1 }] },
    ]);
  });

  it('keep the fullest sample, clipped', async () => {
    const deep = TRACES.node + '\n    at retry (/app/retry.js:3:9)'.repeat(1000);
    const { clusters } = await readLogs([jsonLines([TRACES.node, deep, TRACES.node].map((message) => ({ message })))]);
    expect(clusters).toHaveLength(1);
    expect(clusters[0]?.sample).toContain('at retry');
    expect(clusters[0]?.sample.length).toBeLessThanOrEqual(16_000);
  });

  it('list their echoes, keep their context, and say whether a process ended', async () => {
    const request = { level: 50, time: START, req: { id: 'r-1', method: 'POST', url: '/pay?card=1' }, userId: 7 };
    const { clusters } = await readLogs([
      jsonLines([
        { ...request, msg: TRACES.node },
        { ...request, msg: 'request completed', status: 500 },
      ]) + TRACES.go,
    ]);
    expect(clusters).toMatchObject([
      {
        context: { method: 'POST', route: '/pay', requestId: 'r-1', user: expect.stringMatching(/^[\da-f]{16}$/) },
        echoes: [{ title: 'HTTP 500 POST /pay', count: 1 }],
        ticks: [{ count: 1 }],
      },
      { isFatal: true, echoes: [] },
    ]);
    expect(clusters[0]?.isFatal).toBeUndefined();
  });

  it('are not read at all when one file is missing', () => {
    expect(() => fileSource([logFile(''), 'absent.log'], log)).toThrow(
      'Cannot read absent.log: no such file or directory',
    );
  });

  it('come with a warning about unreadable lines', async () => {
    await readLogs(['{"message":"down"}\n{"mess']);
    expect(log.warn).toHaveBeenCalledWith('some lines could not be read', expect.objectContaining({ count: 1 }));
  });
});

describe('the cursor', () => {
  it.each([
    ['with times', '{"timestamp":"2027-01-02T08:00:00Z","message":"down"}\n'],
    ['without times', '{"message":"down"}\n'],
    ['of plain text', `${TRACES.go}\n`],
  ])('counts identical events %s once each, in a repeated, zipped or grown file', async (_name, event) => {
    const three = event.repeat(3);
    expect(await countsOf(three, three, gzipSync(three), event.repeat(5), three)).toEqual([3, 0, 0, 2, 0]);
  });

  it('counts a line that was cut off once it is whole', async () => {
    expect(await countsOf(timed([1, 2]).slice(0, -9), timed([1, 2]))).toEqual([1, 1]);
  });

  it('counts the events of a different file, with or without times', async () => {
    expect(await countsOf(timed([1, 3]), timed([0, 2]))).toEqual([2, 2]);
    expect(await countsOf('INFO monday\nERROR down\n', 'INFO tuesday\nERROR down\n')).toEqual([1, 1]);
  });

  it('counts each event of overlapping exports once, in any order', async () => {
    const window = fc.uniqueArray(fc.nat(30), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(fc.array(window, { maxLength: 4 }), async (windows) => {
        const counts = await countsOf(...windows.map(timed));
        expect(counts.reduce((sum, count) => sum + count, 0)).toBe(new Set(windows.flat()).size);
      }),
      { numRuns: 40 },
    );
  });

  it('also holds between the files of one run', async () => {
    const { clusters } = await readLogs([timed([1, 2]), timed([2, 3])]);
    expect(clusters[0]?.ticks).toEqual([{ at: START + 3, count: 3 }]);
  });

  const pod = (name: string, lines = [0, 1, 2]) =>
    [
      `2027-01-02 08:00:00 INFO ${name} is up`,
      '2027-01-02 08:00:05 ERROR Mailbox is full',
      `2027-01-02 08:00:09 INFO ${name} is idle`,
    ]
      .filter((_, index) => lines.includes(index))
      .join('\n');

  it('counts the same line in the files of three replicas three times, and each of them once', async () => {
    expect(await countsOf(pod('a'), pod('b'), pod('c'), pod('b'), pod('a'))).toEqual([1, 1, 1, 0, 0]);
    expect(await countsOf(pod('a', [1, 2]), pod('b', [1, 2]))).toEqual([1, 1]);
  });

  it("knows a replica's event again in a part of its log, in an export of errors, and newest first", async () => {
    const newestFirst = pod('a').split('\n').reverse().join('\n');
    expect(await countsOf(pod('a', [0, 1]), pod('a', [1, 2]), pod('a', [1]), pod('a'), newestFirst)).toEqual([
      1, 0, 0, 0, 0,
    ]);
  });

  it('tells replicas in an export by their instance', async () => {
    const entry = (instanceId: string) => ({
      textPayload: 'down',
      severity: 'ERROR',
      timestamp: iso(0),
      labels: { instanceId },
    });
    expect(
      await countsOf(jsonLines([entry('a')]), jsonLines([entry('b')]), jsonLines(['a', 'b', 'c'].map(entry))),
    ).toEqual([1, 1, 1]);
  });

  it('takes under 8 characters an event', async () => {
    const { cursor } = await readLogs([timed(Array.from({ length: 10_000 }, (_, index) => index))]);
    expect(cursor.length).toBeLessThan(80_000);
  });
});
