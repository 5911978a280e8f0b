import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addSightings, sightingOf } from '../../src/bugs/counts.ts';
import { forgetStopped } from '../../src/bugs/forget.ts';
import { emptyHistory } from '../../src/bugs/history.ts';
import { bugsOf, endHold, isHeld, watchForOutage } from '../../src/bugs/outage.ts';
import { startWaiting } from '../../src/bugs/samples.ts';
import { DAY, HOUR, MINUTE } from '../../src/config/durations.ts';
import { parseConfig } from '../../src/config/load.ts';
import type { Route } from '../../src/config/schema.ts';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { START } from '../issue/story.ts';

const NOW = START + 8 * DAY;
const config = parseConfig({
  routes: [
    { match: 'cart', repo: 'acme/shop' },
    { match: 'search', repo: 'acme/shop' },
    { match: 'billing', repo: 'acme/billing' },
    { match: 'site', repo: 'acme/site', allowPublic: true },
  ],
});
const routeOf = (service: string) => config.routes.find(({ match }) => match === service) as Route;
const PRIVATE = ['cart', 'search', 'billing'];
const word = (index: number) => `in${[...`${index}`].map((digit) => 'ABCDEFGHIJ'[Number(digit)]).join('ar')}ing`;

/** Errors with one message, each from a function of its own, dealt out among the services. */
interface Errors {
  bugs: number;
  message?: string | ((index: number) => string);
  services?: string[];
  /** The number of the first function. */
  from?: number;
  events?: number;
  /** How long before the run their events were. */
  age?: number;
}

/** Runs of triage, as far as outages go. Every incident gets its issue. */
function watcher({ sourceSince = START, routesSince = START, upgradedAt = START } = {}) {
  const history = emptyHistory();
  history.algorithm.since = upgradedAt;
  history.sources.logs = { cursor: '', since: sourceSince, readAt: NOW };
  history.routes = Object.fromEntries(config.routes.map(({ match }) => [match, routesSince]));
  function run(time: number, all: Errors[] = [], { complete = true, files = true } = {}) {
    const now = NOW + time;
    const sightings = all.flatMap(
      ({ bugs, message = 'Error: No price', services = PRIVATE, from = 0, events = 3, age = 0 }) =>
        Array.from({ length: bugs }, (_, index) => {
          const service = services[index % services.length];
          const said = typeof message === 'string' ? message : message(index);
          const sample = `${said}\n    at ${word(from + index)} (/app/src/cart.js:2:21)`;
          const cluster = { service, sample, identity: identityOf(service, sample), exact: true };
          return sightingOf(
            { ...cluster, ticks: [{ at: now - age, count: events }] },
            routeOf(service),
            config,
            'logs',
          );
        }),
    );
    const occurrences = addSightings(history, sightings, now);
    for (const occurrence of occurrences) if (occurrence.isDue) startWaiting(occurrence, () => undefined);
    const unfiled = Object.values(history.bugs).map((bug) => {
      const ticks = occurrences.find((occurrence) => occurrence.bug === bug)?.ticks ?? [];
      return { bug, route: routeOf(bug.origin), ticks, needs: 3 };
    });
    watchForOutage(history, unfiled, config.triage.outage, now);
    for (const incident of history.incidents) {
      if (files) incident.issue = 1;
      endHold(history, incident, config.triage.outage, now, complete);
    }
  }
  const bugs = () => Object.values(history.bugs);
  return {
    history,
    run,
    /** Each incident's repository, and how many errors it has. */
    incidents: () => history.incidents.map((incident) => `${incident.repo} ${bugsOf(history, incident).length}`),
    held: () => bugs().filter((bug) => isHeld(history, bug)).length,
    toFile: () => bugs().filter((bug) => bug.waiting && !isHeld(history, bug)).length,
  };
}

type Runs = [number, ...Errors[]][];
function after(runs: Runs, options = {}) {
  const watching = watcher(options);
  for (const [time, ...errors] of runs) watching.run(time, errors);
  return watching;
}

const FIELDS = 'id name price total items owner email city state plan role date size color code'.split(' ');
const REFUSED = 'Error: connect ECONNREFUSED 10.0.0.5:5432';
const postgres = (bugs: number, more = {}): Errors => ({ bugs, message: REFUSED, services: ['cart'], ...more });
const saying = (message: Errors['message'], bugs: number, more = {}) => postgres(bugs, { message, ...more });
const mistakes = (bugs: number, more = {}) =>
  saying((index) => `TypeError: Cannot read properties of null (reading '${FIELDS[index]}')`, bugs, more);
const HUNG_UP = 'Error: Connection terminated unexpectedly';

describe('a wave of new errors', () => {
  const USUAL: Runs = Array.from({ length: 80 }, (_, run) => [
    (2 * run - 160) * HOUR,
    { bugs: 4, from: 100 + 4 * run },
  ]);
  test.each<[string, Runs, string[], object?]>([
    ['ten in three services', [[0, { bugs: 10 }]], ['acme/shop 10']],
    ['nine', [[0, { bugs: 9 }]], []],
    ['two services', [[0, { bugs: 20, services: ['cart', 'search'] }]], []],
    [
      'over two runs',
      [
        [-HOUR, { bugs: 5 }],
        [0, { bugs: 5, from: 5 }],
      ],
      ['acme/shop 10'],
    ],
    [
      'over too long',
      [
        [-66 * MINUTE, { bugs: 5 }],
        [0, { bugs: 5, from: 5 }],
      ],
      [],
    ],
    ['old errors that pass the threshold together', [[0, { bugs: 10, age: 4 * HOUR }]], []],
    ['a new source', [[0, { bugs: 10 }]], [], { sourceSince: NOW - 23 * HOUR }],
    ['new routes', [[0, { bugs: 10 }]], [], { routesSince: NOW - 23 * HOUR }],
    ['an upgrade', [[0, { bugs: 10 }]], [], { upgradedAt: NOW - 23 * HOUR }],
    ['under ten times the usual rate', [...USUAL, [0, { bugs: 15 }]], []],
    ['over it', [...USUAL, [0, { bugs: 20 }]], ['acme/shop 20']],
    [
      'a later one joins',
      [
        [-2 * HOUR, { bugs: 10 }],
        [0, { bugs: 1, from: 10 }],
      ],
      ['acme/shop 11'],
    ],
    [
      'a later mistake in the code does not',
      [
        [-2 * HOUR, { bugs: 10 }],
        [0, mistakes(1)],
      ],
      ['acme/shop 10'],
    ],
    ["a deploy's unrelated mistakes", [[0, mistakes(15, { services: PRIVATE })]], []],
    ['the fallout of a dependency', [[0, postgres(3), { bugs: 8 }]], ['acme/shop 11']],
    [
      'a public repository is no host',
      [[0, { bugs: 10, services: ['site', 'site', 'site', 'billing', 'cart'] }]],
      ['acme/billing 10'],
    ],
  ])('%s', (_name, runs, incidents, options) => {
    expect(after(runs, options).incidents()).toEqual(incidents);
  });

  test.each([
    ['lasts three hours', { time: 2.9 * HOUR }, [10, 0]],
    ['then frees the errors that go on', {}, [0, 1]],
    ['waits for a source that has failed', { complete: false }, [10, 0]],
    ['but only for a day', { complete: false, time: 27 * HOUR }, [0, 10]],
    ['and frees all when no issue can name them', { files: false }, [0, 10]],
  ])('its hold %s', (_name, options, expected) => {
    const { time, ...how } = { time: 3 * HOUR, ...options };
    const { run, held, toFile } = watcher();
    run(0, [{ bugs: 10 }], how);
    run(time, [{ bugs: 1 }], how);
    expect([held(), toFile()]).toEqual(expected);
  });

  test.each([
    [10, [10, 0]],
    [3, [10, 0]],
    [2, [0, 2]],
  ])('when %i of its errors return, the held and the filed are %j', (bugs, expected) => {
    const { held, toFile, history } = after([[0, { bugs: 10 }], [4 * HOUR], [2 * DAY, { bugs }]]);
    expect([history.incidents.length, held(), toFile()]).toEqual([1, ...expected]);
  });
});

describe('a failing dependency', () => {
  const at = (host: string, bugs: number, more = {}) => saying(`Error: getaddrinfo ENOTFOUND ${host}`, bugs, more);
  test.each<[string, Runs, string[], number]>([
    ['three call sites of one service', [[0, postgres(3)]], ['acme/shop 3'], 0],
    ['two', [[0, postgres(2)]], [], 2],
    ['three stray events', [[0, postgres(3, { events: 1 })]], [], 0],
    ['many errors, each below the threshold', [[0, postgres(8, { events: 1 })]], ['acme/shop 8'], 0],
    [
      'seen five minutes at a time',
      [0, 1, 2].map((run) => [run * 5 * MINUTE, postgres(1, { from: run, events: 2 })]),
      ['acme/shop 3'],
      0,
    ],
    ['hours apart', [[0, ...[0, 1, 2].map((from) => postgres(1, { from, age: from * 2 * HOUR }))]], [], 3],
    [
      'in other words',
      [[0, postgres(1), saying(HUNG_UP, 1), saying('Error: database is down', 1)]],
      ['acme/shop 3'],
      0,
    ],
    ['in two repositories', [[0, postgres(5, { services: PRIVATE })]], ['acme/shop 5'], 0],
    ['an unnamed one, by the same words', [[0, saying(HUNG_UP, 3, { services: PRIVATE })]], ['acme/shop 3'], 0],
    ['two at once', [[0, postgres(3), at('api.pay.example', 4)]], ['acme/shop 4', 'acme/shop 3'], 0],
    [
      'three hosts with an error each',
      [[0, ...['a', 'b', 'c'].map((name) => at(`${name}pi.example`, 1, { from: name.charCodeAt(0) }))]],
      [],
      3,
    ],
    ['a deploy at the same time', [[0, postgres(3), mistakes(4)]], ['acme/shop 3'], 4],
    ['timeouts that name nothing', [[0, saying('Error: Rendering timed out', 4)]], [], 4],
    ['the same beside it', [[0, postgres(3), saying('Error: Rendering timed out', 2)]], ['acme/shop 5'], 0],
    [
      'the same in another service',
      [[0, postgres(3), saying('Error: Rendering timed out', 2, { services: ['search'] })]],
      ['acme/shop 3'],
      2,
    ],
    [
      'a straggler',
      [
        [0, postgres(3)],
        [2 * HOUR, saying(HUNG_UP, 1)],
      ],
      ['acme/shop 4'],
      0,
    ],
    ['down all day', Array.from({ length: 24 }, (_, hour) => [hour * HOUR, postgres(3)]), ['acme/shop 3'], 0],
    [
      'one error outlasts it',
      [
        [0, postgres(4)],
        [3 * HOUR, postgres(1)],
      ],
      ['acme/shop 3'],
      1,
    ],
    [
      'again, at other call sites',
      [[0, postgres(3)], [4 * HOUR], [30 * DAY, postgres(3, { from: 5 })]],
      ['acme/shop 6'],
      0,
    ],
    ['again, at one call site', [[0, postgres(3)], [4 * HOUR], [2 * DAY, postgres(1)]], ['acme/shop 3'], 0],
    [
      "another team's, on another day",
      [[0, postgres(3)], [4 * HOUR], [DAY, postgres(3, { services: ['billing'] })]],
      ['acme/shop 3', 'acme/billing 3'],
      0,
    ],
    [
      'a public incident takes no private error',
      [
        [0, postgres(3, { services: ['site'] })],
        [2 * HOUR, postgres(1)],
      ],
      ['acme/site 3'],
      1,
    ],
    [
      'a flood of host names',
      [[0, ...[...'abcdefg'].map((name) => at(`${name}pi.example`, 3, { from: 3 * name.charCodeAt(0) }))]],
      Array(5).fill('acme/shop 3'),
      6,
    ],
  ])('%s', (_name, runs, expected, filed) => {
    const { incidents, toFile } = after(runs);
    expect([incidents(), toFile()]).toEqual([expected, filed]);
  });

  test('an error that only came with it is not held for as long as it stays down', () => {
    const both = [postgres(3), saying('Error: Rendering timed out', 1)];
    const { toFile } = after(Array.from({ length: 28 }, (_, hour) => [hour * HOUR, ...both]));
    expect(toFile()).toBe(1);
  });

  test('is forgotten with its errors', () => {
    const { history } = after([[0, postgres(3)], [4 * HOUR]]);
    const left = [89, 91].map((days) => {
      forgetStopped(history, config, NOW + days * DAY);
      return [history.incidents.length, Object.keys(history.bugs).length];
    });
    expect(left).toEqual([
      [1, 3],
      [0, 0],
    ]);
  });

  test('on any schedule it is one incident, and never holds a mistake in the code', () => {
    const step = fc.record({
      gap: fc.integer({ min: 5, max: 3000 }),
      bugs: fc.integer({ min: 0, max: 6 }),
      from: fc.nat(6),
    });
    fc.assert(
      fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
        const { run, history } = after([[0, postgres(3)]]);
        let time = 0;
        for (const { gap, bugs, from } of steps) {
          time += gap * MINUTE;
          run(time, [postgres(bugs, { from }), mistakes(from)]);
        }
        expect(history.incidents).toHaveLength(1);
        expect(Object.values(history.bugs).filter((bug) => bug.incident && !bug.dependency)).toEqual([]);
      }),
      { numRuns: 50 },
    );
  });
});
