import type { Bug, Incident } from '../bugs/history.ts';
import { bugsOf } from '../bugs/outage.ts';
import type { Route } from '../config/schema.ts';
import { FINGERPRINT_VERSION } from '../grouping/fingerprint.ts';
import { fingerprintLabel, LABEL } from '../issue/labels.ts';
import { type Header, withMarker } from '../issue/markers.ts';
import { notesOf } from '../issue/state.ts';
import { instant, link, paragraphs } from '../issue/wording.ts';
import { plural } from '../text/numbers.ts';
import { code, inline } from '../text/render.ts';
import { isolated, routeOfService } from '../workflow/context.ts';
import type { IssueIndex } from '../workflow/issue-index.ts';
import { post, withIssueLease } from '../workflow/writes.ts';
import type { TriageRun } from './context.ts';
import type { IssueDraft } from './drafts.ts';
import { endFiling, filingsOf, obstacleTo, openIssue, recordDraft } from './filing.ts';
import type { Owners } from './owners.ts';

const MOST_ROWS = 50;

function table(bugs: Bug[]): string {
  const rows = bugs.toSorted((a, b) => b.total - a.total).slice(0, MOST_ROWS);
  const lines = rows.map(
    (bug) =>
      `| ${code(bug.service, 60)} | ${inline(bug.title, 160)} | ${bug.link && bug.link.length < 800 ? link(`${bug.total}`, bug.link) : bug.total} |`,
  );
  const more = bugs.length > rows.length && `And ${bugs.length - rows.length} more.`;
  return paragraphs(['| Service | Error | Events |', '|---|---|---:|', ...lines].join('\n'), more);
}

function draftIncident({ fingerprint, origin, startedAt, holdUntil }: Incident, bugs: Bug[], route: Route): IssueDraft {
  const services = new Set(bugs.map(({ service }) => service)).size;
  const title = `Outage: ${plural(bugs.length, 'new error')} in ${plural(services, 'service')}, ${instant(startedAt)}`;
  const text =
    `So many new errors at once probably have one cause. They get no issues of their own until ${instant(holdUntil)}, ` +
    'and then only if they still occur.';
  const header: Header = {
    fingerprint,
    algorithm: FINGERPRINT_VERSION,
    service: route.service ?? origin,
    origin,
    verdict: 'incident',
    firstSeen: startedAt,
    total: bugs.reduce((total, bug) => total + bug.total, 0),
    exact: false,
    peaks: [],
  };
  const labels = [LABEL.incident, fingerprintLabel(fingerprint), ...route.labels];
  return {
    issue: { title, body: withMarker(header, paragraphs(text, table(bugs))), labels },
    card: { kind: 'incident', title, text },
  };
}

/** Undefined while it must wait. Once its hold has ended, an incident's issue is finished but no longer begun. */
async function fileIncident(
  run: TriageRun,
  index: IssueIndex,
  incident: Incident,
  route: Route,
): Promise<number | undefined> {
  const { fingerprint, stopped } = incident;
  const filing = { index, filings: await filingsOf(run, index), fingerprint, route };
  const known = fingerprint in filing.filings.pending ? undefined : index.find(fingerprint);
  if (known) return known.number;
  if (await obstacleTo(run, filing, stopped ? 0 : Number.POSITIVE_INFINITY)) return undefined;
  if (!filing.filings.pending[fingerprint])
    await recordDraft(run, filing, draftIncident(incident, bugsOf(run.history, incident), route));
  const opened = await openIssue(run, filing);
  if ('waiting' in opened) return undefined;
  await endFiling(run, filing, opened.url);
  return opened.issue;
}

/** Files an incident's issue, and says on it when the hold has ended. Says whether nothing is left to do. */
async function followUp(run: TriageRun, incident: Incident, index: IssueIndex | undefined): Promise<boolean> {
  const route = routeOfService(run, incident.origin);
  if (!route) return incident.stopped !== undefined;
  if (!index) return false;
  incident.issue ??= await fileIncident(run, index, incident, route);
  const { issue, stopped } = incident;
  if (!stopped) return false;
  if (issue === undefined) return true;

  const bugs = stopped.flatMap((key) => run.history.bugs[key] ?? []);
  const text = paragraphs(
    'The hold has ended. Errors that still occur now get their own issues.',
    bugs.length > 0 && `These have stopped, and get one only if they return:\n\n${table(bugs)}`,
  );
  const said = await withIssueLease(run, index.repo, issue, async () => {
    const snapshot = await index.read(issue);
    if (!snapshot || snapshot.state.locked || notesOf(snapshot.state, 'released').length > 0) return true;
    return post(run, snapshot, { note: { kind: 'released' }, text });
  });
  return said === true;
}

export async function followUpIncidents(run: TriageRun, repos: ReadonlyMap<string, Owners>): Promise<void> {
  for (const incident of run.history.incidents) {
    const isOver = await isolated(run, incident.repo, () => followUp(run, incident, repos.get(incident.repo)?.index));
    if (isOver) run.history.incidents = run.history.incidents.filter((other) => other !== incident);
  }
}
