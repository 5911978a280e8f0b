// Carries out what the rules ask for on an issue that already exists.

import type { Bug } from '../bugs/history.ts';
import type { Route } from '../config/schema.ts';
import { withMarker } from '../issue/markers.ts';
import { documentAt } from '../platform/documents.ts';
import { unfence } from '../text/render.ts';
import type { IssueSnapshot } from '../workflow/snapshot.ts';
import { type Comment, isStill, onceOn, post, settle } from '../workflow/writes.ts';
import { type Assessment, assess, assessmentSchema } from './assess.ts';
import * as say from './comments.ts';
import type { TriageRun } from './context.ts';
import { figuresOf } from './issue-text.ts';
import type { Step } from './rules.ts';

export interface Subject {
  snapshot: IssueSnapshot;
  route: Route;
  bug: Bug | undefined;
  /** Reads the issue anew, and gives it back if the rules still ask for this step. */
  recheck(step: Step): Promise<IssueSnapshot | undefined>;
}

/** Triages an issue's sample. The result is recorded, so that no crash makes it cost twice. */
async function assessAgain(
  run: TriageRun,
  { snapshot, route, bug }: Subject,
  name: string,
  why = '',
): Promise<Assessment | undefined> {
  const { issue, state } = snapshot;
  const record = documentAt(run.store, `verdicts/${route.repo}/${issue.number}/${name}`, assessmentSchema);
  const recorded = await record.read();
  if (recorded || !state.header) return recorded;
  const { fingerprint, service } = state.header;
  // Text that someone else put in the body must not reach the model.
  const sample = (state.editedByOthers ? undefined : unfence(issue.body)) ?? bug?.title ?? '';
  const figures = `${why}${bug ? figuresOf(bug) : ''}`;
  const assessment = await assess(run, { route, fingerprint, service, sample, figures, lastTry: true });
  if (assessment) await record.write(assessment);
  return assessment;
}

async function triageLate(run: TriageRun, subject: Subject, step: Step): Promise<boolean> {
  const assessment = await assessAgain(run, subject, 'triage');
  const snapshot = assessment && (await subject.recheck(step));
  if (!assessment || !snapshot) return false;
  const caveat = 'The model calls this benign. Since people are already looking at it, it stays open.';
  const contested = assessment.verdict === 'benign' && snapshot.state.touched;
  return post(
    run,
    snapshot,
    say.triaged(contested ? { ...assessment, verdict: 'needs_info', caveat } : assessment, { billed: false }),
  );
}

/** Posts a comment that reopens the issue, and tells Chat. */
async function reopen(
  run: TriageRun,
  { snapshot, route }: Pick<Subject, 'snapshot' | 'route'>,
  comment: Comment,
  text: string,
): Promise<boolean> {
  const posted = await post(run, snapshot, comment);
  const kind = comment.note.kind === 'regression' ? 'regression' : 'growth';
  if (posted) run.cards.push({ kind, title: snapshot.issue.title, text, url: snapshot.issue.url, space: route.chat });
  return posted;
}

async function retriage(
  run: TriageRun,
  subject: Subject,
  bug: Bug,
  step: Extract<Step, { do: 'retriage' }>,
): Promise<boolean> {
  const why = `This was closed as harmless, and has since ${step.growth}. `;
  const assessment = await assessAgain(run, subject, `retriage-${step.round}`, why);
  const snapshot = assessment && (await subject.recheck(step));
  if (!assessment || !snapshot) return false;
  const comment = say.retriaged(bug, assessment, { ...step, tried: snapshot.state.attempt > 0 });
  if (assessment.verdict === 'benign') return post(run, snapshot, comment);
  return reopen(run, { ...subject, snapshot }, comment, `${why}It is open again. ${figuresOf(bug)}`);
}

async function updateCounts(run: TriageRun, snapshot: IssueSnapshot, bug: Bug): Promise<boolean> {
  const comment = say.counts(bug, run.now());
  const existing = snapshot.state.notes.find(({ note }) => note.kind === 'counts');
  if (!existing) return post(run, snapshot, comment);
  await snapshot.repo.issues.editComment(snapshot.issue.number, existing.id, withMarker(comment.note, comment.text));
  return true;
}

async function addLabels(run: TriageRun, snapshot: IssueSnapshot, labels: readonly string[]): Promise<boolean> {
  let added = false;
  for (const label of labels) {
    const add = (): Promise<void> => snapshot.repo.issues.addLabel(snapshot.issue.number, label);
    added = (await onceOn(run, snapshot, encodeURIComponent(label), add)) || added;
  }
  return added;
}

/** Says whether anything was written. */
export async function takeStep(run: TriageRun, subject: Subject, step: Step): Promise<boolean> {
  const { snapshot, bug } = subject;
  if (step.do === 'settle') return settle(run, snapshot);
  if (step.do === 'triage') return triageLate(run, subject, step);
  if (step.do === 'stale') return post(run, snapshot, say.stale(step.round, run.config.triage.staleDays));
  if (!bug) return false;
  switch (step.do) {
    case 'label':
      return isStill(run, snapshot) && addLabels(run, snapshot, step.labels);
    case 'counts':
      return updateCounts(run, snapshot, bug);
    case 'persists':
      return post(run, snapshot, say.persists(bug));
    case 'verified':
      return post(run, snapshot, say.verified(step.pull, bug, run.now()));
    case 'returned':
      return reopen(run, subject, say.returned(step.round, bug), `It is back after a long silence. ${figuresOf(bug)}`);
    case 'regression':
      return reopen(
        run,
        subject,
        say.regression(step.pull, bug, step.revision),
        `It is back after its fix. ${figuresOf(bug)}`,
      );
    case 'retriage':
      return retriage(run, subject, bug, step);
  }
}
