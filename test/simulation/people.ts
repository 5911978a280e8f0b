import { type Hub, type HubIssue, OTHER_BOT, TRIAGER, WRITER } from './hub.ts';
import { markerOf } from './referee.ts';
import type { Random } from './scheduler.ts';

const LABELS = ['auto/fix', 'auto/fix', 'needs-human', 'needs-human', 'env:production', 'auto/untriaged'];

const reachable = (hub: Hub) => hub.issues.filter(({ goneAt, locked }) => goneAt === undefined && !locked);

const assignment = (issue: HubIssue, assignee: string) =>
  ({ type: issue.assignees.includes(assignee) ? 'unassigned' : 'assigned', assignee }) as const;

/** A stale bot, a rota or a tracker's bridge does one thing to an issue. */
export function botActs(hub: Hub, random: Random, count: (what: string) => void) {
  const issue = random.pick(reachable(hub));
  if (!issue) return;
  const acts = {
    close: () => hub.close(OTHER_BOT, issue, random.pick(['completed', 'not_planned'] as const)),
    assignment: () => hub.record(OTHER_BOT, issue, assignment(issue, 'on-call')),
    edit: () => hub.touch(Object.assign(issue, { editedBy: issue.editedBy ?? 'bot' })),
    label: () => hub.record(OTHER_BOT, issue, { type: 'labeled', label: random.pick(['auto/fix', 'needs-human']) }),
  };
  const name = random.pick(['close', ...Object.keys(acts)]) as keyof typeof acts;
  acts[name]();
  count(`another bot's ${name}`);
}

/** A person opens a pull request of their own, merges it, gives it up, or pushes a commit that closes an issue. */
export function fixByHand(hub: Hub, random: Random) {
  const pull = random.pick(hub.othersPulls.filter(({ state }) => state === 'open'));
  const issue = random.pick(reachable(hub).filter(({ state }) => state === 'open'));
  if (pull && random.chance(0.6)) {
    if (random.chance(0.7)) hub.merge(pull);
    else pull.state = 'closed';
  } else if (issue && random.chance(0.75)) {
    hub.othersPulls.push({ number: hub.nextId(), issue: issue.number, state: 'open', createdAt: hub.now() });
  } else if (issue) {
    hub.record(WRITER, issue, { type: 'closed', reason: 'completed', commit: `base-${++hub.merges}`, byMerge: true });
  }
}

/** Someone does one thing to one of the repository's issues. */
export function actOnIssue(hub: Hub, random: Random) {
  const issue = random.pick(reachable(hub));
  if (!issue) return;
  const actor = random.chance(0.85) ? WRITER : TRIAGER;
  const toggleLabel = () => {
    const label = random.pick(LABELS);
    hub.record(actor, issue, { type: issue.labels.includes(label) ? 'unlabeled' : 'labeled', label });
  };
  const toggleState = () =>
    issue.state === 'open'
      ? hub.close(actor, issue, random.pick(['completed', 'not_planned'] as const))
      : hub.record(actor, issue, { type: 'reopened' });
  const closeAsDuplicate = () => {
    const original = random.pick(hub.issues.filter((other) => other !== issue))?.number;
    if (!original || issue.state === 'closed') return;
    const picked = random.chance(0.5);
    if (picked) issue.duplicateOf = original;
    else hub.record(actor, issue, { type: 'commented', id: hub.nextId(), body: `Duplicate of #${original}` });
    hub.record(actor, issue, { type: 'closed', reason: picked ? 'duplicate' : 'completed', original });
  };
  const takeNameOff = () => {
    const label = random.pick(issue.labels.filter((name) => name.startsWith('auto/fp:')));
    if (label) hub.record(actor, issue, { type: 'unlabeled', label });
  };
  const rare = [
    () => hub.touch(Object.assign(issue, { locked: true, lockedAt: hub.now() })),
    // An issue that vanishes before logmend has ever seen it exist cannot be told from a create that failed.
    () => hub.labels.has(`auto/fp:${markerOf(issue.body).fingerprint}`) && Object.assign(issue, { goneAt: hub.now() }),
  ];
  random.pick([
    toggleLabel,
    toggleLabel,
    toggleLabel,
    toggleState,
    toggleState,
    closeAsDuplicate,
    takeNameOff,
    () => hub.record(actor, issue, assignment(issue, 'writer')),
    () => hub.record(actor, issue, { type: 'commented', id: hub.nextId(), body: 'Looking.' }),
    () => random.chance(0.5) && random.pick(rare)(),
  ])();
}

/** Someone does one thing to an open pull request. */
export function actOnPull(hub: Hub, random: Random) {
  const pull = random.pick(hub.pulls.filter(({ state }) => state === 'open'));
  if (!pull) return;
  const merge = () => !pull.draft && !pull.conflicts && hub.merge(pull);
  const byPerson = (act: () => unknown) => () => {
    pull.touchedAt ??= hub.now();
    act();
  };
  const ask = byPerson(() =>
    pull.remarks.push({ author: WRITER, at: hub.now(), text: 'Please rename it.', asks: true }),
  );
  const approve = () => Object.assign(pull, { approvedAt: pull.approvedAt ?? hub.now() });
  const conflict = () => Object.assign(pull, { conflicts: true });
  random.pick([
    merge,
    merge,
    merge,
    merge,
    () => {
      hub.end(pull, random.chance(0.8) ? 'person' : 'bot');
      if (random.chance(0.5)) hub.branches.delete(pull.branch);
    },
    byPerson(() => hub.push(pull.branch, 'person')),
    () => hub.push(pull.branch, 'harmless'),
    byPerson(() => hub.push(Object.assign(pull, { conflicts: false }).branch, 'harmless')),
    ask,
    ask,
    ask,
    approve,
    approve,
    conflict,
    conflict,
    byPerson(() => !pull.draft && Object.assign(pull, { draft: true, draftedAt: hub.now() })),
  ])();
}
