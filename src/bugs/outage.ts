// An outage is a burst of new errors across services, far above their usual rate. Pure: it changes only the history.
import { createHash } from 'node:crypto';
import { DAY, HOUR, MINUTE } from '../config/durations.ts';
import type { Config, Route } from '../config/schema.ts';
import type { Bug } from './history.ts';
import { type BugHistory, bugKey, type Incident } from './history.ts';

/** Until a source and a route have been watched this long, all their errors look new. So do many after an upgrade. */
const SETTLING = DAY;
/** An error first seen longer ago is an old, rare one that has only now passed the threshold. */
const FRESH = 3 * HOUR;
const BURST = 65 * MINUTE;
const USUAL_RATE_OVER = 7 * DAY;
const TIMES_USUAL = 10;

const holdingIncident = (history: BugHistory): Incident | undefined =>
  history.incidents.find(({ stopped }) => !stopped);

export function isHeld(history: BugHistory, bug: Bug): boolean {
  return bug.incident !== undefined && bug.incident === holdingIncident(history)?.fingerprint;
}

export const bugsOf = (history: BugHistory, { fingerprint }: Incident): Bug[] =>
  Object.values(history.bugs).filter(({ incident }) => incident === fingerprint);

function isArrival(history: BugHistory, bug: Bug, route: Route, now: number): boolean {
  const watchedSince = Math.max(
    history.sources[bug.waiting?.source ?? '']?.since ?? now,
    history.routes[route.match] ?? now,
    history.algorithm.since,
  );
  return bug.arrivedAt === undefined && now - watchedSince >= SETTLING && now - bug.firstSeen <= FRESH;
}

function burst(history: BugHistory, settings: Config['triage']['outage'], now: number): Bug[] {
  const arrivals = Object.values(history.bugs).filter(
    ({ arrivedAt, incident }) => arrivedAt !== undefined && !incident,
  );
  const within = (span: number): Bug[] => arrivals.filter(({ arrivedAt = 0 }) => now - arrivedAt <= span);
  const recent = within(BURST);
  const watched = now - Math.min(...Object.values(history.sources).map(({ since }) => since)) - SETTLING;
  const hours = Math.min(Math.max(watched, DAY), USUAL_RATE_OVER) / HOUR;
  const usual = (within(USUAL_RATE_OVER).length - recent.length) / hours;
  const isBurst =
    recent.length >= Math.max(settings.bugs, TIMES_USUAL * usual) &&
    new Set(recent.map(({ service }) => service)).size >= settings.services;
  return isBurst ? recent : [];
}

/** The incident goes to the repository with the most errors, and never to a public one if another is affected. */
function hostOf(affected: [Bug, Route][]): [Bug, Route] | undefined {
  const closed = affected.filter(([, route]) => !route.allowPublic);
  const choices = closed.length > 0 ? closed : affected;
  const perRepo = new Map<string, number>();
  for (const [{ repo }] of choices) perRepo.set(repo, (perRepo.get(repo) ?? 0) + 1);
  return choices.toSorted(([a], [b]) => (perRepo.get(b.repo) ?? 0) - (perRepo.get(a.repo) ?? 0))[0];
}

function declareIncident(history: BugHistory, [bug, route]: [Bug, Route], holdHours: number, now: number): Incident {
  const fingerprint = createHash('sha256').update(`incident ${now}`).digest('hex').slice(0, 10);
  const place = { repo: bug.repo, origin: bug.origin, public: route.allowPublic };
  const incident = { fingerprint, ...place, startedAt: now, holdUntil: now + holdHours * HOUR };
  history.incidents.push(incident);
  return incident;
}

/** Notes which of the bugs with no issue are new arrivals, and holds them back if they are part of an outage. */
export function watchForOutage(
  history: BugHistory,
  unfiled: [Bug, Route][],
  settings: Config['triage']['outage'],
  now: number,
): void {
  const arrivals = unfiled.filter(([bug, route]) => isArrival(history, bug, route, now));
  for (const [bug] of arrivals) bug.arrivedAt = now;
  const holding = holdingIncident(history);
  const inBurst = new Set(holding ? [] : burst(history, settings, now));
  const affected = holding ? arrivals : unfiled.filter(([bug]) => inBurst.has(bug));
  const host = hostOf(affected);
  const incident = holding ?? (host && declareIncident(history, host, settings.holdHours, now));
  // An incident names its errors, so a public one takes none from a private repository.
  for (const [bug, route] of affected) if (route.allowPublic || !incident?.public) bug.incident = incident?.fingerprint;
}

/**
 * Ends a hold whose time is up. Errors that go on get their issues; those that stopped are named on the incident.
 * `complete` is false when a source failed, and silence then proves nothing.
 */
export function endHold(history: BugHistory, now: number, complete: boolean): void {
  const incident = holdingIncident(history);
  if (!incident || now < incident.holdUntil) return;
  const canName = complete && incident.issue !== undefined;
  const stopped = bugsOf(history, incident).filter((bug) => canName && bug.waiting && now - bug.lastSeen > HOUR);
  for (const bug of stopped) bug.waiting = undefined;
  incident.stopped = stopped.map(({ repo, fingerprint }) => bugKey(repo, fingerprint));
}
