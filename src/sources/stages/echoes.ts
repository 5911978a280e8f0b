// The last stage: one failure is often logged by the driver, the framework, the access log and the supervisor.
import type { Identity } from '../../grouping/fingerprint.ts';
import type { ErrorEntry } from './errors.ts';
import { givesCause, onlyReportsStatus, Report, repeatsWords, sharesCause } from './evidence.ts';

const SECOND = 1000;
/** How far apart two events may be, in time or else in entries of the log, for each way of being about each other. */
const REACH = {
  request: { ms: 300 * SECOND, entries: 500 },
  words: { ms: 5 * SECOND, entries: 12 },
  death: { ms: 10 * SECOND, entries: 8 },
  status: { ms: 2 * SECOND, entries: 4 },
  company: { ms: SECOND, entries: 1 },
};
type Reach = (typeof REACH)[keyof typeof REACH];
/** Each event is compared with this many before it, and with those of its request. */
const NEIGHBOURS = 12;
const OPEN_EVENTS = 250;

/** A message that has come with one bug this often, and nearly always, is its echo whatever it says. */
const HABIT = { occasions: 5, share: 0.9 };
const MOST_HELD = 5000;

export interface ErrorEvent {
  entry: ErrorEntry;
  identity: Identity;
}

/** `failure` is the event that this one is an echo of. */
export type Emit = (event: ErrorEvent, failure: ErrorEvent | undefined) => void;

class Item extends Report {
  position = 0;
  parent: Item | undefined;
  /** Its echoes, and theirs. */
  echoes: Item[] | undefined;
  /** The better event that it came with, though nothing else links the two. */
  company: Item | undefined;

  get root(): Item {
    return this.parent?.root ?? this;
  }
}

/** Milliseconds between the two, or undefined where one has no time. A request lasts. */
function gapOf({ entry: a }: Item, { entry: b }: Item): number | undefined {
  if (a.moment === undefined || b.moment === undefined) return undefined;
  return Math.max(0, a.moment - b.moment - (b.duration ?? 0), b.moment - a.moment - (a.duration ?? 0));
}

function isWithin(a: Item, b: Item, { ms, entries }: Reach): boolean {
  const gap = gapOf(a, b);
  if (gap !== undefined) return gap <= ms;
  // Records with no time may be a list in any order. Lines of output are not.
  const isInOrder = a.entry.isPrinted || b.entry.isPrinted || entries === REACH.request.entries || !a.entry.isListed;
  return isInOrder && Math.abs(a.position - b.position) <= entries;
}

const differ = (a: string | undefined, b: string | undefined): boolean => a !== undefined && b !== undefined && a !== b;

/** `/orders/7` and `/orders/:id` may be one route. */
const firstSegment = ({ entry }: Item): string | undefined => entry.context?.route?.split('/', 2)[1];

function isOtherRoute(echo: Item, failure: Item): boolean {
  return [failure, ...(failure.echoes ?? [])].some((each) => differ(firstSegment(echo), firstSegment(each)));
}

/** The same exception, which two loggers introduce in their own words. The same words again are another failure. */
function isLoggedTwice(echo: Item, other: Item): boolean {
  if (!echo.hasTrace || echo.identity.title !== other.identity.title) return false;
  const { root } = other;
  return (
    [root, ...(root.echoes ?? [])].every(({ wording }) => wording !== echo.wording) &&
    (gapOf(echo, other) ?? Infinity) <= REACH.company.ms
  );
}

function isEchoInRequest(echo: Item, other: Item): boolean {
  if (echo.identity.fingerprint === other.identity.fingerprint) return true;
  if (echo.hasTrace) return sharesCause(echo, other) || onlyReportsStatus(echo);
  if (repeatsWords(echo, other, other.root.hasTrace) || echo.identity.cause === other.identity.cause) return true;
  if (echo.evidence === 'exception') return false;
  return (
    echo.evidence !== 'message' ||
    other.hasTrace ||
    (!givesCause(echo.said) && (other.evidence === 'exception' || givesCause(other.said)))
  );
}

/** Whether `echo` is plainly about `other`, which is no worse evidence. */
function isEcho(echo: Item, other: Item): boolean {
  const [here, there] = [echo.entry, other.entry];
  const request = here.context?.requestId;
  const isOneService = echo.identity.service === other.identity.service && here.env === there.env;
  if (request !== undefined && request === there.context?.requestId) {
    return isOneService && isWithin(echo, other, REACH.request) && isEchoInRequest(echo, other);
  }
  // A supervisor and a proxy write to the same file under their own names.
  const isReport = echo.evidence === 'status' || echo.evidence === 'death';
  const isOneFile = isReport && here.stamp !== undefined && there.stamp !== undefined;
  if (!isOneFile && (!isOneService || differ(here.context?.instance, there.context?.instance))) return false;
  // A platform's id for a request is not the application's.
  if (differ(request, there.context?.requestId) && request?.length === there.context?.requestId?.length) return false;
  if (echo.identity.fingerprint === other.identity.fingerprint) return isLoggedTwice(echo, other);
  if (!isWithin(echo, other, echo.evidence === 'death' ? REACH.death : REACH.words)) return false;
  if (echo.hasTrace) return sharesCause(echo, other);
  if (echo.evidence === 'death') return true;
  const { root } = other;
  if (echo.evidence === 'status' || (echo.evidence === 'notice' && (root.hasTrace || root.evidence === 'exception')))
    return isWithin(echo, other, REACH.status) && !isOtherRoute(echo, other.root);
  return echo.identity.cause === other.identity.cause || repeatsWords(echo, other, other.root.hasTrace);
}

/** Makes `echo` part of the failure that `other` belongs to, if that is what it is. */
function link(echo: Item, other: Item): boolean {
  const failure = other.root;
  if (echo.parent || failure === echo || failure.rank < echo.rank || !isEcho(echo, other)) return false;
  echo.parent = failure;
  failure.entry.isFatal ||= echo.entry.isFatal;
  failure.echoes = [...(failure.echoes ?? []).slice(-NEIGHBOURS), echo, ...(echo.echoes ?? [])];
  return true;
}

/** Takes error events in the order of the log, and passes each on as a failure or as the echo of one. */
export class Echoes {
  private readonly open: Item[] = [];
  private readonly byRequest = new Map<string, Item[]>();
  /** Events whose verdict needs the rest of the log, by fingerprint. */
  private readonly held = new Map<string, Item[]>();
  private heldCount = 0;
  /** How often each fingerprint of a mere message has been a failure of its own. */
  private readonly alone = new Map<string, number>();
  /** A whole trace for each root cause, which can stand for one that has lost its start. */
  private readonly wholeTraces = new Map<string, ErrorEvent>();
  private readonly emit: Emit;

  constructor(emit: Emit) {
    this.emit = emit;
  }

  /** `position` counts the log's entries, errors or not. */
  add({ entry, identity }: ErrorEvent, position: number): void {
    const item = new Item(entry, identity);
    item.position = position;
    entry.isFatal ||= item.evidence === 'death';
    const request = entry.context?.requestId;
    const sameRequest = request === undefined ? undefined : this.byRequest.get(request);
    for (const other of sameRequest ?? []) this.compare(item, other);
    for (let index = this.open.length - 1; index >= Math.max(0, this.open.length - NEIGHBOURS); index--) {
      const other = this.open[index];
      if (other) this.compare(item, other);
    }
    if (request !== undefined) this.byRequest.set(request, [...(sameRequest ?? []).slice(-NEIGHBOURS), item]);
    if (this.open.push(item) === 2 * OPEN_EVENTS) this.release(OPEN_EVENTS);
  }

  end(): void {
    this.release(this.open.length);
    this.settle();
  }

  private compare(item: Item, other: Item): void {
    // Most neighbours are traces that have nothing in common.
    if (item.evidence === 'app' && other.evidence === 'app' && item.identity.type !== other.identity.type) return;
    // Between equals, what was logged first is nearer to the cause, whichever way the log runs.
    const isEarlier = (item.entry.moment ?? 0) < (other.entry.moment ?? 0) && item.entry.moment !== undefined;
    const [first, second] = isEarlier ? [item, other] : [other, item];
    if (link(second, first) || link(first, second)) return;
    const [weak, strong] = item.rank < other.rank ? [item, other] : [other, item];
    const isCompany =
      weak.evidence === 'message' && strong.hasTrace && weak.identity.service === strong.identity.service;
    if (
      isCompany &&
      isWithin(weak, strong, REACH.company) &&
      !differ(weak.entry.context?.requestId, strong.entry.context?.requestId)
    )
      weak.company ??= strong;
  }

  private release(count: number): void {
    for (const item of this.open.splice(0, count)) {
      const { entry, identity } = item;
      const request = entry.context?.requestId;
      if (request !== undefined && this.byRequest.get(request)?.at(-1) === item) this.byRequest.delete(request);
      if (item.root.evidence === 'fragment' || item.root.company) {
        const { fingerprint } = item.root.identity;
        this.held.set(fingerprint, [...(this.held.get(fingerprint) ?? []), item]);
        if (++this.heldCount === MOST_HELD) this.settle();
        continue;
      }
      if (!item.parent && item.evidence === 'message' && this.alone.size < MOST_HELD)
        this.alone.set(identity.fingerprint, (this.alone.get(identity.fingerprint) ?? 0) + weightOf([item]));
      if (
        !item.parent &&
        item.hasTrace &&
        this.wholeTraces.size < MOST_HELD / 10 &&
        !this.wholeTraces.has(identity.cause)
      )
        this.wholeTraces.set(identity.cause, item);
      this.emit(item, item.parent && item.root);
    }
  }

  private settle(): void {
    for (const [fingerprint, items] of this.held) {
      const roots = items.filter(({ parent }) => !parent);
      const isHabit = comesWithOneBug(roots, this.alone.get(fingerprint) ?? 0);
      for (const item of items) {
        const { root } = item;
        const whole = root.evidence === 'fragment' ? this.wholeTraces.get(root.identity.cause) : undefined;
        const failure = whole ?? (isHabit ? root.company?.root : undefined) ?? root;
        this.emit(item, failure === item ? undefined : failure);
      }
    }
    this.held.clear();
    this.heldCount = 0;
  }
}

function comesWithOneBug(items: readonly Item[], timesAlone: number): boolean {
  const bug = items[0]?.company?.root.identity.fingerprint;
  const together = items.filter(({ company }) => company && company.root.identity.fingerprint === bug);
  const occasions = new Map(
    together.map((item) => [
      item.entry.moment === undefined ? item.position : Math.floor(item.entry.moment / REACH.company.ms),
      item,
    ]),
  );
  return (
    weightOf([...occasions.values()]) >= HABIT.occasions &&
    weightOf(together) >= HABIT.share * (weightOf(items) + timesAlone)
  );
}

const weightOf = (items: readonly Item[]): number => items.reduce((sum, { entry }) => sum + (entry.weight ?? 1), 0);
