import { expect, test } from 'vitest';
import type { Bug } from '../../src/bugs/history.ts';
import { emptyHistory } from '../../src/bugs/history.ts';
import { endHold, isHeld, watchForOutage } from '../../src/bugs/outage.ts';
import { DAY, HOUR, MINUTE } from '../../src/config/durations.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { Route } from '../../src/config/schema.ts';
import { count, SETTINGS, START } from '../issue/story.ts';

const NOW = START + 8 * DAY;
const { routes } = parseConfig({
  routes: [
    { match: 'cart', repo: 'acme/shop' },
    { match: 'search', repo: 'acme/shop' },
    { match: 'billing', repo: 'acme/billing' },
    { match: 'site', repo: 'acme/site', allowPublic: true },
  ],
});
const routeOf = (service: string) => routes.find(({ match }) => match === service) as Route;
const PRIVATE = ['cart', 'search', 'billing'];

/** New bugs, dealt out among the services, and the run that sees them. */
interface Wave {
  bugs: number;
  services?: string[];
  ago?: number;
  /** How long before that run their events were. */
  age?: number;
}

function historyAfter(waves: Wave[], { sourceSince = START, routesSince = START, upgradedAt = START } = {}) {
  const history = emptyHistory();
  history.algorithm.since = upgradedAt;
  history.sources.logs = { cursor: '', since: sourceSince, readAt: NOW };
  history.routes = Object.fromEntries(routes.map(({ match }) => [match, routesSince]));
  for (const { bugs, services = PRIVATE, ago = 0, age = 0 } of waves) {
    for (let made = 0; made < bugs; made++) {
      const service = services[made % services.length];
      const identity = { fingerprint: `${Object.keys(history.bugs).length}`, service, title: '' } as never;
      count(history, { service, identity, repo: routeOf(service).repo, at: NOW - ago - age, count: 3 });
    }
    const unfiled = Object.values(history.bugs).map((bug): [Bug, Route] => [bug, routeOf(bug.origin)]);
    watchForOutage(history, unfiled, SETTINGS.outage, NOW - ago);
  }
  return history;
}

const held = (history: ReturnType<typeof emptyHistory>) =>
  Object.values(history.bugs).filter((bug) => isHeld(history, bug)).length;
const USUAL = Array.from({ length: 80 }, (_, wave) => ({ bugs: 4, ago: (160 - 2 * wave) * HOUR }));

test.each<[string, Parameters<typeof historyAfter>, string[], number]>([
  ['ten new bugs in three services', [[{ bugs: 10 }]], ['acme/shop'], 10],
  ['nine', [[{ bugs: 9 }]], [], 0],
  ['two services', [[{ bugs: 20, services: ['cart', 'search'] }]], [], 0],
  ['over two runs', [[{ bugs: 5, ago: HOUR }, { bugs: 5 }]], ['acme/shop'], 10],
  ['over too long', [[{ bugs: 5, ago: 66 * MINUTE }, { bugs: 5 }]], [], 0],
  ['old errors that pass the threshold together', [[{ bugs: 10, age: 4 * HOUR }]], [], 0],
  ['a new source', [[{ bugs: 10 }], { sourceSince: NOW - 23 * HOUR }], [], 0],
  ['new routes', [[{ bugs: 10 }], { routesSince: NOW - 23 * HOUR }], [], 0],
  ['an upgrade', [[{ bugs: 10 }], { upgradedAt: NOW - 23 * HOUR }], [], 0],
  ['under ten times the usual rate', [[...USUAL, { bugs: 15 }]], [], 0],
  ['over it', [[...USUAL, { bugs: 20 }]], ['acme/shop'], 20],
  ['a later bug joins the hold', [[{ bugs: 10, ago: 2 * HOUR }, { bugs: 1 }]], ['acme/shop'], 11],
  [
    'a public repository is no host for private errors',
    [[{ bugs: 10, services: ['site', 'site', 'site', 'billing', 'cart'] }]],
    ['acme/billing'],
    10,
  ],
])('outage: %s', (_name, input, hosts, bugs) => {
  const history = historyAfter(...input);
  expect([history.incidents.map(({ repo }) => repo), held(history)]).toEqual([hosts, bugs]);
});

test.each([
  ['lasts three hours', { after: 2.9 * HOUR }, { held: 10, waiting: 10 }],
  ['then drops the bugs that stopped', {}, { held: 0, waiting: 1 }],
  ['but not when a source failed', { complete: false }, { held: 0, waiting: 10 }],
  ['nor when no issue can name them', { filed: false }, { held: 0, waiting: 10 }],
])('a hold %s', (_name, options, expected) => {
  const { after, complete, filed } = { after: 3 * HOUR, complete: true, filed: true, ...options };
  const history = historyAfter([{ bugs: 10 }]);
  const bugs = Object.values(history.bugs);
  bugs[0].lastSeen = NOW + after;
  if (filed) history.incidents[0].issue = 1;
  endHold(history, NOW + after, complete);
  expect({ held: held(history), waiting: bugs.filter(({ waiting }) => waiting).length }).toEqual(expected);
});
