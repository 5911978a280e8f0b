// Opening an issue exactly once, through crashes, lost responses and lagging listings.
import { DAY } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { fingerprintLabel } from '../issue/labels.ts';
import { type Document, documentAt } from '../platform/documents.ts';
import { once } from '../platform/once.ts';
import { assertWritable } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { type Comment, post, withIssueLease } from '../workflow/writes.ts';
import { hasRoom, type TriageRun } from './context.ts';
import { type Filings, filingsSchema, type IssueDraft, type PendingDraft } from './drafts.ts';

/** A bug or an incident on its way to an issue. */
export interface Filing {
  index: IssueIndex;
  filings: Filings;
  fingerprint: string;
  route: Route;
}

export interface Wait {
  waiting: 'run-cap' | 'daily-cap' | 'pace' | 'create-in-doubt' | 'issue-busy';
}

interface Opened {
  issue: number;
  url: string;
}

const CLAIM = /^logmend filed this error as issue (\d+)\./;

const filingsIn = (run: TriageRun, { repo }: IssueIndex): Document<Filings> =>
  documentAt(run.store, `filings/${repo.name}`, filingsSchema);

function save(run: TriageRun, { index, filings }: Filing): Promise<void> {
  return filingsIn(run, index).write(filings);
}

/** Read once in a run, and only for a repository that has something to file. */
export async function filingsOf(run: TriageRun, index: IssueIndex): Promise<Filings> {
  const known = run.filings.get(index);
  if (known) return known;
  const saved = (await filingsIn(run, index).read()) ?? { pending: {}, sent: {} };
  const sent = Object.fromEntries(Object.entries(saved.sent).filter(([, at]) => run.now() - at < DAY));
  const filings = { ...saved, sent };
  run.filings.set(index, filings);
  return filings;
}

/** The fingerprint's label names its issue, and outlives a deleted or transferred issue and an emptied store. */
async function claimedIssue({ repo }: IssueIndex, fingerprint: string): Promise<number | undefined> {
  const number = Number(CLAIM.exec((await repo.issues.labelDescription(fingerprintLabel(fingerprint))) ?? '')?.[1]);
  return number && (await repo.issues.get(number)) !== 'foreign' ? number : undefined;
}

/** Step 1. Whether it has an issue, must wait, or goes on to step 2. A filing that was begun is finished past any cap. */
export async function checkFiling(
  run: TriageRun,
  { index, filings, fingerprint, route }: Filing,
  capOfRun: number,
): Promise<{ issue: number } | Wait | 'go-on'> {
  const [listed, pending] = [index.find(fingerprint), filings.pending[fingerprint]];
  if (listed) return pending ? 'go-on' : { issue: listed.number };
  if (pending?.created) return 'go-on';

  const today = Object.keys(filings.sent).filter((other) => other !== fingerprint).length;
  if (run.created >= capOfRun) return { waiting: 'run-cap' };
  if (today >= run.config.triage.maxPerDay) return { waiting: 'daily-cap' };
  if (!hasRoom(run)) return { waiting: 'pace' };
  await assertWritable(index.repo, route);
  const claimed = await claimedIssue(index, fingerprint);
  return claimed === undefined ? 'go-on' : { issue: claimed };
}

/** Step 2. A draft may have been paid for, so it is recorded before anything is written, and never made again. */
export async function recordDraft(run: TriageRun, filing: Filing, draft: IssueDraft): Promise<void> {
  filing.filings.pending[filing.fingerprint] = draft;
  await save(run, filing);
}

async function create(run: TriageRun, filing: Filing, draft: PendingDraft): Promise<void> {
  const { index, filings, fingerprint } = filing;
  const { repo, listedAt } = index;
  await once(run, `${repo.name}/new/${fingerprint}`, listedAt, async () => {
    if (draft.card.kind !== 'incident') run.created += 1;
    run.history.writes.push(run.now());
    filings.sent[fingerprint] = run.now();
    await save(run, filing);
    const { number, url } = await repo.issues.create(draft.issue);
    draft.created = { number, url };
    await save(run, filing);
    run.log.info('issue filed', { repo: repo.name, issue: number, fingerprint, labels: draft.issue.labels });
  });
}

/** Says whether the issue has had the comment, or is past wanting it. */
async function postOpening(run: TriageRun, index: IssueIndex, number: number, comment: Comment): Promise<boolean> {
  const posted = await withIssueLease(run, index.repo, number, async () => {
    const snapshot = await index.read(number);
    if (!snapshot || snapshot.state.touched || snapshot.state.locked || snapshot.state.notes.length > 0) return true;
    return post(run, snapshot, comment);
  });
  return posted === true;
}

/** Step 3. Creates the recorded draft's issue unless it exists, and gives it all that belongs to its opening. */
export async function openIssue(run: TriageRun, filing: Filing): Promise<Opened | Wait> {
  const { index, filings, fingerprint } = filing;
  const draft = filings.pending[fingerprint] as PendingDraft;
  const listed = index.find(fingerprint);
  if (!listed && !draft.created) await create(run, filing, draft);
  const issue = listed ?? draft.created;
  if (!issue) return { waiting: 'create-in-doubt' };

  const { number, url } = issue;
  await index.repo.issues.describeLabel(fingerprintLabel(fingerprint), `logmend filed this error as issue ${number}.`);
  if (draft.comment && !(await postOpening(run, index, number, draft.comment))) return { waiting: 'issue-busy' };
  return { issue: number, url };
}

/** Step 4. Drops the draft and sends its card. Until then, a crash has a later run go through the steps again. */
export async function endFiling(run: TriageRun, filing: Filing, url: string): Promise<void> {
  const { filings, fingerprint, route } = filing;
  const { card } = filings.pending[fingerprint] as PendingDraft;
  delete filings.pending[fingerprint];
  await save(run, filing);
  run.cards.push({ ...card, url, space: route.chat });
}
