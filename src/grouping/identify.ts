import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { placeOfService, routeFor } from '../config/routes.ts';
import type { Route } from '../config/schema.ts';
import { messageOf, UsageError } from '../text/errors.ts';
import type { EventContext } from './context.ts';
import { fingerprintOf, type Identity, identityOf } from './fingerprint.ts';

/** Gives undefined for an event that is dropped. */
export type Identify = (service: string, text: string, context?: EventContext) => Identity | undefined;

const MOST_REMEMBERED_SERVICES = 10_000;

/** A user's pattern meets text that strangers wrote, so it runs on an engine that takes linear time. */
function compile(route: Route, rule: 'ignore' | 'merge' | 'split'): RE2JS[] {
  return route.grouping[rule].map((pattern) => {
    const engine: typeof import('re2js') = createRequire(import.meta.url)('re2js');
    try {
      return engine.RE2JS.compile(pattern);
    } catch (error) {
      throw new UsageError(`The route "${route.match}" has a bad pattern in grouping.${rule}: ${messageOf(error)}`);
    }
  });
}

/** The pattern's groups, or its whole match if it has none. */
function captured(pattern: RE2JS, text: string): string[] {
  const matcher = pattern.matcher(text);
  if (!matcher.find()) return [];
  const groups = Array.from({ length: matcher.groupCount() }, (_, index) => index + 1);
  return [pattern.pattern(), ...(groups.length > 0 ? groups : [0]).map((group) => matcher.group(group) ?? '')];
}

function identifyOn(route: Route): Identify {
  const ignore = compile(route, 'ignore');
  const merge = compile(route, 'merge');
  const split = compile(route, 'split');
  return (service, text, context) => {
    if (ignore.some((pattern) => pattern.test(text))) return undefined;
    const identity = identityOf(placeOfService(route, service).service, text, {
      appFrames: route.grouping.appFrames,
      context,
    });
    const merged = merge.find((pattern) => pattern.test(text));
    const bug = merged ? fingerprintOf(identity.service, merged.pattern()) : identity.fingerprint;
    const captures = split.flatMap((pattern) => captured(pattern, text));
    const fingerprint = captures.length > 0 ? fingerprintOf(bug, ...captures) : bug;
    return fingerprint === identity.fingerprint ? identity : { ...identity, fingerprint };
  };
}

/** Identifies events under their route's logical service and grouping rules. A bad pattern is a UsageError. */
export function createIdentify(routes: readonly Route[], unrouted: 'keep' | 'drop'): Identify {
  const byRoute = new Map<Route | undefined, Identify>(routes.map((route) => [route, identifyOn(route)]));
  const withoutRoute: Identify = (service, text, context) =>
    unrouted === 'keep' ? identityOf(service, text, { context }) : undefined;
  const byService = new LRUCache<string, Identify>({ max: MOST_REMEMBERED_SERVICES });
  return (service, text, context) => {
    let identify = byService.get(service);
    if (!identify) {
      identify = byRoute.get(routeFor(routes, service)) ?? withoutRoute;
      byService.set(service, identify);
    }
    return identify(service, text, context);
  };
}
