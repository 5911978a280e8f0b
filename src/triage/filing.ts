// Opening an issue exactly once, through crashes, lost responses and lagging listings.
import { z } from 'zod';
import { DAY } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { fingerprintLabel } from '../issue/labels.ts';
import { noteSchema } from '../issue/markers.ts';
import type { Card } from '../notify/card.ts';
import { documentAt } from '../platform/documents.ts';
import { once } from '../platform/once.ts';
import { assertWritable } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { post, withIssueLease } from '../workflow/writes.ts';
import type { TriageRun } from './context.ts';

const draftSchema = z.object({
  issue: z.object({ title: z.string(), body: z.string(), labels: z.array(z.string()) }),
  /** The comment that follows at once, and closes a benign issue. */
  comment: z.object({ note: noteSchema, text: z.string() }).optional(),
  card: z.object({ kind: z.enum(['issue', 'benign', 'incident']), title: z.string(), text: z.string() }),
});
export type Draft = z.infer<typeof draftSchema>;

const filingsSchema = z.object({
  /** By fingerprint: drafts that are paid for and not yet fully filed. */
  pending: z.record(
    z.string(),
    draftSchema.extend({ created: z.object({ number: z.number(), url: z.string() }).optional() }),
  ),
  /** By fingerprint: when a create was last sent, for the daily cap. */
  sent: z.record(z.string(), z.number()),
});

export interface Filing {
  fingerprint: string;
  route: Route;
  /** False when the run may finish what was begun, but not open one more issue. */
  mayCreate: boolean;
  /** Called at most once for a fingerprint: its result is recorded before anything is written. */
  draft(): Promise<Draft>;
  /** Called before each create, whatever comes of it. */
  onCreate?(): void;
  /** Part of finishing, so it may be called again after a crash. */
  onFiled?(url: string): Promise<void>;
}

/** Files a fingerprint in one repository. Resolves to its issue's number, or undefined while it must wait. */
export type Filer = (filing: Filing) => Promise<number | undefined>;

const CLAIM = /^logmend filed this error as issue (\d+)\./;

/** The fingerprint's label names its issue, and outlives a deleted or transferred issue and an emptied store. */
async function claimedIssue({ repo }: IssueIndex, fingerprint: string): Promise<number | undefined> {
  const number = Number(CLAIM.exec((await repo.issues.labelDescription(fingerprintLabel(fingerprint))) ?? '')?.[1]);
  return number && (await repo.issues.get(number)) !== 'foreign' ? number : undefined;
}

/** Says whether the issue has had all that belongs to its opening. */
async function finish(
  run: TriageRun,
  index: IssueIndex,
  fingerprint: string,
  number: number,
  draft: Draft,
): Promise<boolean> {
  await index.repo.issues.describeLabel(fingerprintLabel(fingerprint), `logmend filed this error as issue ${number}.`);
  const { comment } = draft;
  if (!comment) return true;
  const finished = await withIssueLease(run, index.repo, number, async () => {
    const snapshot = await index.read(number);
    if (!snapshot || snapshot.state.touched || snapshot.state.locked || snapshot.state.notes.length > 0) return true;
    return post(run, snapshot, comment);
  });
  return finished === true;
}

export async function openFiler(run: TriageRun, index: IssueIndex): Promise<Filer> {
  const { repo } = index;
  const document = documentAt(run.store, `filings/${repo.name}`, filingsSchema);
  const filings = (await document.read()) ?? { pending: {}, sent: {} };
  filings.sent = Object.fromEntries(Object.entries(filings.sent).filter(([, at]) => run.now() - at < DAY));

  async function create(filing: Filing): Promise<void> {
    const { fingerprint } = filing;
    const pending = filings.pending[fingerprint] ?? (await filing.draft());
    filings.pending[fingerprint] = pending;
    await document.write(filings);
    await once(run, `${repo.name}/new/${fingerprint}`, index.listedAt, async () => {
      filing.onCreate?.();
      run.history.writes.push(run.now());
      filings.sent[fingerprint] = run.now();
      await document.write(filings);
      const { number, url } = await repo.issues.create(pending.issue);
      filings.pending[fingerprint] = { ...pending, created: { number, url } };
      await document.write(filings);
      run.log.info('issue filed', { repo: repo.name, issue: number, fingerprint, labels: pending.issue.labels });
    });
  }

  return async (filing) => {
    const { fingerprint, route } = filing;
    const listed = index.find(fingerprint);
    if (listed && !filings.pending[fingerprint]) return listed.number;

    if (!listed && !filings.pending[fingerprint]?.created) {
      const today = Object.keys(filings.sent).filter((other) => other !== fingerprint).length;
      if (!filing.mayCreate || today >= run.config.triage.maxPerDay) return undefined;
      await assertWritable(repo, route);
      const claimed = await claimedIssue(index, fingerprint);
      if (claimed !== undefined) return claimed;
      await create(filing);
    }

    const pending = filings.pending[fingerprint];
    const issue = listed ?? pending?.created;
    if (!pending || !issue || !(await finish(run, index, fingerprint, issue.number, pending))) return undefined;
    await filing.onFiled?.(issue.url);
    delete filings.pending[fingerprint];
    await document.write(filings);
    run.cards.push({ ...pending.card, url: issue.url, space: route.chat } satisfies Card);
    return issue.number;
  };
}
