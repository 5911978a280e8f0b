import type { Exchange } from './api.ts';
import { type GitHubState, refuse } from './state.ts';

export interface Fault {
  /** Default: 502. `lost` closes the connection, and `cut` ends a 200 halfway through its body. */
  status?: number | 'lost' | 'cut';
  message?: string;
  headers?: Record<string, string>;
  /** The request takes effect all the same. */
  afterEffect?: boolean;
  /** Default: 1. logmend tries a read three times. */
  times?: number;
}

/** Things to do to the next requests that match a pattern. It is tried on `GET /repos/acme/shop/issues?page=2`. */
export class Triggers<T extends { times?: number }> {
  #waiting: { pattern: RegExp; left: number; value: T }[] = [];

  add(pattern: RegExp, value: T) {
    this.#waiting.push({ pattern, left: value.times ?? 1, value });
  }

  take({ method, path, query }: Exchange) {
    const request = `${method} ${path}${query.size > 0 ? `?${query}` : ''}`;
    const trigger = this.#waiting.find(({ pattern, left }) => left > 0 && pattern.test(request));
    if (trigger) trigger.left--;
    return trigger?.value;
  }

  clear() {
    this.#waiting = [];
  }
}

export function rateLimitFault(github: GitHubState, kind: 'primary' | 'secondary', seconds: number) {
  if (kind === 'secondary') {
    const message = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
    return { status: 403, message, headers: { 'retry-after': String(seconds) } };
  }
  const reset = String(Math.floor(github.now() / 1000) + seconds);
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  return { status: 403, message: 'API rate limit exceeded for installation.', headers };
}

/** Counts the requests that were let through, and refuses the one that is too many. */
export function rateLimiter(github: GitHubState) {
  const accepted: Exchange[] = [];
  return (exchange: Exchange) => {
    if (exchange.kind === 'auth') return;
    const { requestsPerHour, writesPerHour, writesPerMinute } = github.limits;
    const writes = exchange.kind === 'write' ? accepted.filter(({ kind }) => kind === 'write') : [];
    const limits = [
      ['primary', accepted, requestsPerHour, 3_600_000],
      ['secondary', writes, writesPerHour, 3_600_000],
      ['secondary', writes, writesPerMinute, 60_000],
    ] as const;
    for (const [kind, counted, most, period] of limits) {
      const freeAt = (counted[counted.length - most]?.at ?? Number.NEGATIVE_INFINITY) + period;
      if (freeAt <= exchange.at) continue;
      const { status, message, headers } = rateLimitFault(github, kind, Math.ceil((freeAt - exchange.at) / 1000));
      refuse(status, message, { headers });
    }
    accepted.push(exchange);
  };
}
