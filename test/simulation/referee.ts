// Judges logmend's writes from the simulated truth alone. It shares no logic with the code that it judges.
import { DAY, HOUR } from '../../src/config/durations.ts';
import type { Hub, HubIssue } from './hub.ts';
import type { Logs, SimulatedBug } from './logs.ts';

type Event = HubIssue['timeline'][number];

const byPerson = (event: Event | undefined) => event?.actor.kind === 'person' && !event.byMerge;
const is = (event: Event, type: string, label?: string) =>
  event.type === type && (label === undefined || ('label' in event && event.label === label));
const isRequest = (event: Event) =>
  event.actor.canWrite &&
  (is(event, 'reopened') || is(event, 'labeled', 'auto/fix') || is(event, 'unlabeled', 'needs-human'));

export const markerOf = (body: string) => JSON.parse(/^<!-- logmend:1 (.*) -->/.exec(body)?.[1] ?? '{}');

export const notesOn = (issue: HubIssue) =>
  issue.timeline.flatMap((event) =>
    event.type === 'commented' && event.actor.kind === 'self' ? markerOf(event.body) : [],
  );

export type Write =
  | { type: 'close' | 'reopen' }
  | { type: 'comment'; kind?: string }
  | { type: 'add' | 'remove'; label: string }
  | { type: 'push' | 'open' | 'ready'; branch: string };

/**
 * How a write overrides a person, if it does. GitHub has no conditional writes, so only what people did before
 * the writer's last reading of the issue counts.
 */
export function overrides(hub: Hub, issue: HubIssue, readAt: number, write: Write) {
  const known = issue.timeline.filter(({ at }) => at < readAt);
  const last = (test: (event: Event) => boolean) => known.findLast(test);
  const since = (event: Event | undefined) => issue.timeline.slice(issue.timeline.indexOf(event as Event) + 1);
  const racing = issue.timeline.some((event) => event.at >= readAt && event.actor.kind === 'person');
  if ((issue.lockedAt ?? readAt) < readAt) return 'wrote to a locked issue';
  if (racing) return undefined;

  const turn = last((event) => is(event, 'closed') || is(event, 'reopened'));
  const pulls = hub.pulls.filter((pull) => pull.issue === issue.number);
  const mergedNear = (at = 0, before = 0) =>
    pulls.some(({ state, endedAt = 0 }) => state === 'merged' && endedAt >= at - before);
  if (write.type === 'reopen' && byPerson(turn) && !mergedNear(turn?.at, 60_000))
    return 'reopened what a person closed';
  if (write.type === 'close' && byPerson(turn) && !mergedNear(turn?.at)) return 'closed what a person reopened';
  if (write.type === 'comment' && write.kind === 'same' && turn?.type === 'closed') return 'put a bug under a silence';

  if ('label' in write) {
    const act = last((event) => 'label' in event && event.label === write.label);
    const newReason = since(act).some(
      (event) => isRequest(event) || (is(event, 'commented') && event.actor.kind === 'self'),
    );
    const isName = write.label.startsWith('auto/fp:');
    const mayUndo = write.label === 'auto/fix' ? since(act).some(isRequest) : newReason && !isName;
    if (byPerson(act) && !mayUndo) return `undid a person's change of ${write.label}`;
  }

  if ('branch' in write) {
    const seen = issue.versions.findLast(({ updatedAt }) => updatedAt < readAt);
    const called = seen?.state === 'closed' || seen?.assigned || !seen?.labels.includes('auto/fix');
    if (called || seen?.labels.includes('needs-human')) return `went on (${write.type}) after being called off`;
    const own = pulls.filter(({ branch }) => branch === write.branch);
    if (own.some(({ personPushedAt = readAt }) => personPushedAt < readAt))
      return 'touched a branch that a person pushed to';
    if (own.some(({ endedAt = readAt }) => endedAt < readAt)) return 'went on after its pull request ended';
    if (write.type === 'ready' && own.some(({ draftedAt = readAt }) => draftedAt < readAt)) return 'undid a draft';
  }
  return undefined;
}

const repeated = (keys: string[]) => keys.filter((key, index) => keys.indexOf(key) !== index);

export function duplicates(hub: Hub) {
  const act = ({ kind, attempt, pull, round, cause, fingerprint }: Record<string, unknown>) =>
    [kind, attempt, pull, round, cause, fingerprint].join(' ');
  const outcomes = (issue: HubIssue) =>
    notesOn(issue).flatMap(({ kind, attempt, pull }) =>
      kind === 'pull' || kind === 'closed' || (kind === 'handoff' && !pull) ? `outcome of attempt ${attempt}` : [],
    );
  const tooManyPulls = hub.issues.filter(
    (issue) =>
      hub.pulls.filter((pull) => pull.issue === issue.number).length > 1 + issue.timeline.filter(isRequest).length,
  );
  return [
    ...repeated(hub.issues.map(({ body }) => `issue for ${markerOf(body).fingerprint}`)),
    ...hub.issues.flatMap((issue) =>
      repeated([...notesOn(issue).map(act), ...outcomes(issue)]).map((key) => `comment "${key}" on ${issue.number}`),
    ),
    ...repeated(hub.pulls.flatMap(({ number, comments }) => comments.map(() => `comment on pull request ${number}`))),
    ...repeated(hub.pulls.map(({ branch }) => `pull request from ${branch}`)),
    ...tooManyPulls.map(({ number }) => `pull request for ${number}, unasked`),
    ...[...hub.branches].flatMap(([branch, { pushes }]) => (pushes > 3 ? `repair of ${branch}` : [])),
  ].map((what) => `duplicate ${what}`);
}

const isFiledFor = (issue: HubIssue, { text }: SimulatedBug) => issue.body.includes(text);

/** Its sample is in the issue's body, or in a comment of logmend's. */
export const holds = (issue: HubIssue, bug: SimulatedBug) =>
  isFiledFor(issue, bug) || issue.timeline.some((event) => 'body' in event && event.body.includes(bug.text));

/** A second issue for one error is right only once a person has taken a name off, or the first is deleted. */
export function refiled(hub: Hub, bug: SimulatedBug) {
  const releases = (issue: HubIssue) =>
    issue.goneAt !== undefined ||
    issue.timeline.some(
      (event) =>
        event.type === 'unlabeled' && /^auto\/fp:/.test(event.label) && !issue.body.includes(event.label.slice(8)),
    ) ||
    (!isFiledFor(issue, bug) &&
      issue.timeline.some((event) => event.type === 'unlabeled' && byPerson(event) && /^auto\/fp:/.test(event.label)));
  const holders = hub.issues.filter((issue) => holds(issue, bug) && !releases(issue));
  return holders.length > 1 ? [`refiled ${bug.name}: ${hub.name} ${holders.map(({ number }) => number)}`] : [];
}

/** Closes of logmend's own that the truth forbids. What happened in the last hour before one may not have shown yet. */
export function wrongCloses(hub: Hub, logs: Logs, staleDays: number) {
  const originalAt = (issue: HubIssue, time: number) =>
    issue.timeline.findLast((event) => event.at <= time && (is(event, 'closed') || is(event, 'reopened')))?.original;
  return hub.issues.flatMap((issue) =>
    issue.timeline.flatMap((event) => {
      const { kind } = event.type === 'commented' && event.actor.kind === 'self' ? markerOf(event.body) : { kind: '' };
      const settled = event.at - HOUR;
      if (kind === 'duplicate' && issue.timeline.some((other) => byPerson(other) && other.at < settled))
        return `closed ${hub.name} ${issue.number} as a duplicate under a person`;
      if (kind !== 'stale') return [];
      const duplicates = hub.issues.filter(
        (other) =>
          other.goneAt === undefined &&
          !other.timeline.some(({ type }) => type === 'unlabeled') &&
          [settled, event.at].every((time) => originalAt(other, time) === issue.number),
      );
      const bugs = logs.bugs.filter(
        (bug) => !bug.group && [issue, ...duplicates].some((other) => isFiledFor(other, bug)),
      );
      const isRecent = (at: number) => at < settled && at > event.at - staleDays * DAY + HOUR;
      return bugs.flatMap(logs.timesOf).some(isRecent)
        ? `closed ${hub.name} ${issue.number} while its error went on`
        : [];
    }),
  );
}

export function mostIssuesInADay({ issues }: Hub) {
  // A create may be held up for the length of a run, so the window is that much shorter.
  const window = DAY - 15 * 60_000;
  const inWindow = (end: number) =>
    issues.filter(({ createdAt }) => createdAt <= end && end - createdAt < window).length;
  return Math.max(0, ...issues.map(({ createdAt }) => inWindow(createdAt)));
}
