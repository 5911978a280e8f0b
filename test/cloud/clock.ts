// In code that is imported after this, waits take no time but move the clock, so the stand-ins' quotas see them.
import { afterEach, beforeEach, vi } from 'vitest';

const START = Date.parse('2027-01-02T12:00:20Z');

/** These wait on the global timer, which request timeouts use too, so only their calls of it are shortened. */
const WAITING_LIBRARY = /node_modules\/(p-retry|p-throttle)\//;
const realTimeout = setTimeout;

async function skip(delay: number) {
  const end = Date.now() + Math.ceil(delay);
  await new Promise(setImmediate);
  vi.setSystemTime(Math.max(end, Date.now()));
}

vi.mock('node:timers/promises', async (original) => ({ ...(await original<object>()), setTimeout: skip }));

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['Date'], now: START });
  vi.stubGlobal('setTimeout', (callback: () => void, delay: number, ...args: []) => {
    const caller = new Error().stack?.split('\n')[2] ?? '';
    return WAITING_LIBRARY.test(caller) ? skip(delay).then(callback) : realTimeout(callback, delay, ...args);
  });
});
afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

export function advance(duration: number) {
  vi.setSystemTime(Date.now() + duration);
}
