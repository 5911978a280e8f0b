// The last stage: one failure is often logged by the driver, the framework, the access log and the supervisor.
import type { Identity } from '../../grouping/fingerprint.ts';
import { isCompany, isEcho, REACH } from './echo-rules.ts';
import type { ErrorEntry } from './errors.ts';
import { type Kind, Report } from './report.ts';

/** Each event is compared with this many before it, and with those of its request. */
const NEIGHBOURS = 12;
/** An event can turn out to be an echo until this many later ones have come. */
const OPEN_EVENTS = 100;
/** A message that has come with one bug this often, and nearly always, is its echo whatever it says. */
const HABIT = { occasions: 5, share: 0.9 };
/** These bound memory. */
const MOST = { held: 2000, kinds: 500 };

export interface ErrorEvent {
  entry: ErrorEntry;
  identity: Identity;
}

/** `failure` is the event that this one is an echo of. */
export type Emit = (event: ErrorEvent, failure: ErrorEvent | undefined) => void;

/** Makes `echo` part of the failure that `other` belongs to, if that is what it is. */
function link(echo: Report, other: Report): boolean {
  if (echo.parent) return false;
  const failure = other.root;
  if (failure === echo || failure.rank < echo.rank || !isEcho(echo, other)) return false;
  echo.parent = failure;
  failure.entry.isFatal ||= echo.entry.isFatal;
  failure.echoes = [...(failure.echoes ?? []), echo, ...(echo.echoes ?? [])].slice(-NEIGHBOURS);
  return true;
}

function compare(report: Report, other: Report): void {
  // Between equals, what was logged first is nearer to the cause, whichever way the log runs.
  const isEarlier = (report.entry.moment ?? Infinity) < (other.entry.moment ?? 0);
  if (isEarlier ? link(other, report) || link(report, other) : link(report, other) || link(other, report)) return;
  if (!report.company && isCompany(report, other)) report.company = other;
  if (!other.company && isCompany(other, report)) other.company = report;
}

/** Takes error events in the order of the log, and passes each on as a failure or as the echo of one. */
export class Echoes {
  private readonly open: Report[] = [];
  private readonly kinds = new Map<string, Kind>();
  private readonly byRequest = new Map<string, Report[]>();
  /** Events whose verdict needs the rest of the log. */
  private held: Report[] = [];
  /** How often each message has come with no trace beside it. */
  private readonly alone = new Map<string, number>();
  /** A whole trace for each root cause, which can stand for one that has lost its start. */
  private readonly wholeTraces = new Map<string, ErrorEvent>();
  private readonly emit: Emit;

  constructor(emit: Emit) {
    this.emit = emit;
  }

  /** `position` counts the log's entries, errors or not. */
  add({ entry, identity }: ErrorEvent, position: number): void {
    const { open } = this;
    const report = new Report(entry, identity, position, this.kindOf(identity));
    entry.isFatal ||= report.evidence === 'death';
    const request = entry.context?.requestId;
    if (request !== undefined) {
      const earlier = this.byRequest.get(request) ?? [];
      for (const other of earlier) compare(report, other);
      this.byRequest.set(request, [...earlier.slice(1 - NEIGHBOURS), report]);
    }
    for (let index = open.length - 1; index >= 0 && index >= open.length - NEIGHBOURS; index--) {
      const other = open[index];
      // Most neighbours are traces of other errors.
      if (
        other &&
        !(
          report.hasTrace &&
          other.hasTrace &&
          identity.type !== other.identity.type &&
          identity.cause !== other.identity.cause
        )
      )
        compare(report, other);
    }
    if (open.push(report) === 2 * OPEN_EVENTS) this.release(OPEN_EVENTS);
  }

  end(): void {
    this.release(this.open.length);
    this.settle();
  }

  private kindOf({ fingerprint }: Identity): Kind {
    let kind = this.kinds.get(fingerprint);
    if (kind) return kind;
    if (this.kinds.size === MOST.kinds) this.forgetKinds();
    kind = { strangers: new Map() };
    this.kinds.set(fingerprint, kind);
    return kind;
  }

  private forgetKinds(): void {
    for (const { strangers } of this.kinds.values()) strangers.clear();
    this.kinds.clear();
    for (const { identity, kind } of this.open) this.kinds.set(identity.fingerprint, kind);
  }

  private release(count: number): void {
    for (const report of this.open.splice(0, count)) {
      const { entry, identity, root } = report;
      const request = entry.context?.requestId;
      if (request !== undefined && this.byRequest.get(request)?.at(-1) === report) this.byRequest.delete(request);
      if (root.evidence === 'fragment' || root.company) {
        if (this.held.push(report) === MOST.held) this.settle();
        continue;
      }
      if (root === report) this.remember(report);
      this.emit({ entry, identity }, root === report ? undefined : root);
    }
  }

  private remember({ entry, identity, evidence, hasTrace }: Report): void {
    const { alone, wholeTraces } = this;
    if (evidence === 'message' && (alone.size < MOST.held || alone.has(identity.fingerprint))) {
      alone.set(identity.fingerprint, (alone.get(identity.fingerprint) ?? 0) + (entry.weight ?? 1));
    }
    if (hasTrace && wholeTraces.size < MOST.kinds && !wholeTraces.has(identity.cause))
      wholeTraces.set(identity.cause, { entry, identity });
  }

  private settle(): void {
    const messages = new Map<string, Report[]>();
    for (const report of this.held.filter(({ parent, company }) => !parent && company)) {
      const { fingerprint } = report.identity;
      if (!messages.get(fingerprint)?.push(report)) messages.set(fingerprint, [report]);
    }
    const habits = new Set(
      [...messages]
        .filter(([fingerprint, all]) => comesWithOneBug(all, this.alone.get(fingerprint) ?? 0))
        .map(([fingerprint]) => fingerprint),
    );
    for (const report of this.held) {
      const { root } = report;
      const whole = root.evidence === 'fragment' ? this.wholeTraces.get(root.identity.cause) : undefined;
      const failure = whole ?? (habits.has(root.identity.fingerprint) ? root.company?.root : undefined) ?? root;
      this.emit(report, failure === report ? undefined : failure);
    }
    this.held = [];
  }
}

const weightOf = (reports: readonly Report[]): number =>
  reports.reduce((sum, { entry }) => sum + (entry.weight ?? 1), 0);

function comesWithOneBug(reports: readonly Report[], timesAlone: number): boolean {
  const bug = reports[0]?.company?.root.identity.fingerprint;
  const together = reports.filter(({ company }) => company?.root.identity.fingerprint === bug);
  const occasionOf = ({ entry, position }: Report): number =>
    entry.moment === undefined ? position : Math.floor(entry.moment / REACH.instant.ms);
  const occasions = new Map(together.map((report) => [occasionOf(report), report]));
  return (
    weightOf([...occasions.values()]) >= HABIT.occasions &&
    weightOf(together) >= HABIT.share * (weightOf(reports) + timesAlone)
  );
}
