import { peaksOf } from '../bugs/after-fix.ts';
import type { Bug, WaitingBug } from '../bugs/history.ts';
import { filedError, SAMPLE_CHARS } from '../bugs/samples.ts';
import type { LineRange } from '../code/workspace.ts';
import { dateOf } from '../config/durations.ts';
import type { Route } from '../config/schema.ts';
import { environmentLabels, fingerprintLabel, LABEL, VERDICT_LABEL } from '../issue/labels.ts';
import { type Header, withMarker } from '../issue/markers.ts';
import { eventCount, instant, link, paragraphs, receiptLine, section } from '../issue/wording.ts';
import { plural, withCommas } from '../text/numbers.ts';
import { code, fence, issueTitle } from '../text/render.ts';
import type { Blame, NewIssue } from '../tracker/tracker.ts';
import type { Assessment } from './assess.ts';

const MOST_ECHOES = 3;

export const WHAT_NEXT = {
  bug: `logmend will try a fix. To stop it, remove \`${LABEL.fix}\`, assign the issue or close it.`,
  benign: 'logmend judged this harmless. Reopen it to have a fix tried.',
  needs_info: `This is not queued. Add what you know in a comment, then \`${LABEL.fix}\` to have a fix tried.`,
  needs_human: `This is not queued. Remove \`${LABEL.needsHuman}\` to have a fix tried.`,
  untriaged: `No model has looked at this yet; a later run will. Add \`${LABEL.fix}\` to have a fix tried regardless.`,
} as const;

/** `2027-01-02 11:56 UTC`, `2027-01-02 11:56 to 12:10 UTC`, or with both dates. */
function timesOf({ firstSeen, lastSeen }: Bug): string {
  const [first, last] = [instant(firstSeen), instant(lastSeen)];
  if (first === last) return first;
  const isOneDay = dateOf(firstSeen) === dateOf(lastSeen);
  return `${first.replace(' UTC', '')} to ${isOneDay ? last.replace(`${dateOf(lastSeen)} `, '') : last}`;
}

/** ` in production`, or ` (9 in production, 3 in staging)` where the events are not all in one. */
function placesOf({ environments, total }: Bug, show: (env: string) => string): string {
  const named = environments.filter(({ env }) => env);
  if (named[0]?.total === total) return ` in ${show(named[0].env)}`;
  return named.length > 0
    ? ` (${named.map((part) => `${withCommas(part.total)} in ${show(part.env)}`).join(', ')})`
    : '';
}

/** How often and where, as a plain sentence for a model or a card. */
export function countsInWords(bug: Bug): string {
  const peak = Math.max(0, ...bug.environments.map((part) => part.peak));
  const rate = peak < bug.total ? `, up to ${withCommas(peak)} an hour` : '';
  const count = `${eventCount(bug.total, bug.exact)}${placesOf(bug, String)}${rate}`;
  return `${count.replace(/^a/, 'A')}, seen ${timesOf(bug)}.`;
}

/** The same, as Markdown. */
export function factsOf(bug: Bug): string {
  const revisions = [...new Set(bug.revisions.flatMap(({ name }) => (name ? code(name, 80) : [])))].slice(-3);
  const echoes = bug.echoes
    ?.slice(0, MOST_ECHOES)
    .map(({ title, count }) => `${code(title, 120)} (${plural(count, 'time')})`);
  return [
    `- **Service:** ${code(bug.service)}${revisions.length > 0 ? `, at ${revisions.join(', ')}` : ''}`,
    `- **Count:** ${eventCount(bug.total, bug.exact)}${placesOf(bug, code)}`,
    `- **Seen:** ${timesOf(bug)}${bug.link ? ` · ${link('logs', bug.link)}` : ''}`,
    ...(echoes ? [`- **Also logged as:** ${echoes.join(', ')}`] : []),
  ].join('\n');
}

export const sampleBlock = ({ waiting }: WaitingBug): string => fence(waiting.sample, 2 * SAMPLE_CHARS);

export function assessmentText({ caveat, analysis, fixArea }: Assessment): string {
  return paragraphs(caveat, section('Analysis', analysis), section('Likely fix area', fixArea));
}

/** Where in the repository an error comes from. */
export interface SourceLines {
  commit: string;
  /** The repository's page. */
  url?: string;
  frames: (LineRange & { function?: string })[];
  suspect?: Blame;
}

function sourceText({ commit, url, frames, suspect }: SourceLines): string | undefined {
  if (frames.length === 0) return undefined;
  const lines = frames.map(({ path, start, function: name }) => {
    const place = code(`${path}:${start}`);
    const source = `${url}/blob/${commit}/${path.split('/').map(encodeURIComponent).join('/')}#L${start}`;
    return `- ${url ? link(place, source) : place}${name ? ` in ${code(name, 120)}` : ''}`;
  });
  const change = suspect && link(code(suspect.commit.slice(0, 7)), `${url}/commit/${suspect.commit}`);
  const author = suspect?.author ? ` by ${code(suspect.author)}` : '';
  return paragraphs(
    '### In the source',
    lines.join('\n'),
    suspect && `Suspect commit: ${change}${author} changed the failing lines on ${dateOf(suspect.at)}.`,
  );
}

interface Findings {
  assessment?: Assessment;
  lines?: SourceLines;
  /** The resolver is off or in a dry run. */
  fixesAreOff?: boolean;
}

/** A bug's issue. Its body is written once; the sample is its first fenced block. */
export function draftIssue(bug: WaitingBug, route: Route, { assessment, lines, fixesAreOff }: Findings): NewIssue {
  const verdict = assessment?.verdict ?? 'untriaged';
  const { fingerprint, service, firstSeen, total, exact } = bug;
  const header: Header = {
    ...filedError(bug),
    verdict,
    firstSeen,
    total,
    exact,
    peaks: peaksOf(bug),
    suspect: lines?.suspect?.author,
    receipt: assessment?.receipt,
  };
  const body = paragraphs(
    factsOf(bug),
    assessment?.sameAs !== undefined &&
      `Triage takes this for the same bug as #${assessment.sameAs}. That issue is closed or takes no more, so this is filed apart.`,
    sampleBlock(bug),
    // A benign verdict gives its reason in the closing comment.
    assessment && verdict !== 'benign' && assessmentText(assessment),
    lines && sourceText(lines),
    '---',
    verdict === 'bug' && fixesAreOff
      ? 'It is queued, and gets a fix once `resolve.mode` is `live`.'
      : WHAT_NEXT[verdict],
    receiptLine(assessment?.receipt),
  );
  return {
    title: issueTitle(assessment?.title?.trim() || bug.title.trim() || `${plural(total, 'error')} in ${service}`),
    body: withMarker(header, body),
    labels: [
      VERDICT_LABEL[verdict],
      fingerprintLabel(fingerprint),
      ...environmentLabels(bug.environments),
      ...route.labels,
    ],
  };
}
