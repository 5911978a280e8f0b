import type { Tick } from '../sources/source.ts';

export const inOrder = (...lists: readonly (readonly Tick[])[]): Tick[] => lists.flat().sort((a, b) => a.at - b.at);

export const sum = (ticks: readonly Tick[]): number => ticks.reduce((total, { count }) => total + count, 0);

export const countAfter = (ticks: readonly Tick[], time: number): number => sum(ticks.filter(({ at }) => at > time));

/** The fewest last ticks that hold this many events. */
export function lastEvents(ticks: readonly Tick[], events: number): Tick[] {
  let start = ticks.length;
  for (let held = 0; start > 0 && held < events; start--) held += ticks[start - 1]?.count ?? 0;
  return ticks.slice(start);
}

/** For each tick, the events in the window that ends with it. */
export function windows(ticks: readonly Tick[], length: number): Tick[] {
  let oldest = 0;
  let held = 0;
  return ticks.map(({ at, count }) => {
    held += count;
    for (let tick = ticks[oldest]; tick && at - tick.at > length; tick = ticks[++oldest]) held -= tick.count;
    return { at, count: held };
  });
}
