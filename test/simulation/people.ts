import { type Hub, TRIAGER, WRITER } from './hub.ts';
import { markerOf } from './referee.ts';
import type { Random } from './scheduler.ts';

const LABELS = ['auto/fix', 'auto/fix', 'needs-human', 'needs-human', 'env:production', 'auto/untriaged'];

/** Someone does one thing to one of the repository's issues. */
export function actOnIssue(hub: Hub, random: Random) {
  const issue = random.pick(hub.issues.filter(({ goneAt, locked }) => goneAt === undefined && !locked));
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
    () => hub.record(actor, issue, { type: issue.assigned ? 'unassigned' : 'assigned' }),
    () => hub.record(actor, issue, { type: 'commented', id: hub.nextId(), body: 'Looking.' }),
    () => random.chance(0.5) && random.pick(rare)(),
  ])();
}

/** Someone does one thing to an open pull request. */
export function actOnPull(hub: Hub, random: Random) {
  const pull = random.pick(hub.pulls.filter(({ state }) => state === 'open'));
  if (!pull) return;
  const merge = () => !pull.draft && hub.merge(pull);
  random.pick([
    merge,
    merge,
    merge,
    merge,
    () => {
      Object.assign(pull, { state: 'closed', endedAt: hub.now() });
      if (random.chance(0.5)) hub.branches.delete(pull.branch);
    },
    () => hub.push(pull.branch, true),
    () => pull.reviews.push({ author: WRITER, text: 'Please rename it.' }),
    () => !pull.draft && Object.assign(pull, { draft: true, draftedAt: hub.now() }),
  ])();
}
