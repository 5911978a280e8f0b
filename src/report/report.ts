import { DAY, dateOf } from '../config/durations.ts';
import { notesOf } from '../issue/state.ts';
import { undefuse } from '../text/defuse.ts';
import { type Figures, figuresOf, sum } from './figures.ts';
import type { Case, Draft } from './gather.ts';
import { receiptsOf, type Status, statusOf } from './progress.ts';

const TREND_DAYS = 30;

/** Past this many, a page is too long to read and too slow to open. */
export const MOST_DRAFTS = 1000;

export interface BugLine {
  repo: string;
  fingerprint: string;
  service: string;
  title: string;
  status: Status;
  issue?: { number: number; url: string; state: 'open' | 'closed'; labels: string[] };
  events: number;
  /** False where the provider grouped the events, and the count is shared out. */
  exact: boolean;
  /** Events on each of the report's `days`. */
  trend: number[];
  costUsd: number;
  draft?: Draft;
}

export interface Report extends Figures {
  source: 'live' | 'dry-run' | 'mixed' | 'folder';
  generatedAt: string;
  /** Some of the model's replies came from a replay file. */
  scripted: boolean;
  events: number;
  /** Up to 30 UTC dates, to that of the last event. */
  days: { date: string; events: number }[];
  /** Most events first. */
  bugs: BugLine[];
  /** How many bugs have a draft that was not read. */
  draftsLeftOut: number;
}

interface Volume {
  total: number;
  exact: boolean;
  days: Record<string, number>;
}

/** The store's counts are the newest, unless it was emptied: the issue remembers what it was last told. */
function volumeOf({ state, counts, isCountedElsewhere }: Case): Volume {
  if (isCountedElsewhere) return { total: 0, exact: true, days: {} };
  const noted = state && notesOf(state, 'counts').at(-1);
  return {
    total: Math.max(counts?.total ?? 0, noted?.total ?? 0, state?.header?.total ?? 0),
    exact: counts?.exact ?? state?.header?.exact ?? true,
    days: noted ? { ...noted.days, ...counts?.days } : (counts?.days ?? {}),
  };
}

function datesOf(volumes: readonly Volume[]): string[] {
  const seen = [...new Set(volumes.flatMap(({ days }) => Object.keys(days)))].sort();
  const [first] = seen;
  if (first === undefined) return [];
  const last = Date.parse(seen.at(-1) ?? first);
  const dates = Array.from({ length: TREND_DAYS }, (_, day) => dateOf(last - (TREND_DAYS - 1 - day) * DAY));
  return dates.filter((date) => date >= first);
}

function lineOf({ repo, state, counts }: Case, volume: Volume, dates: readonly string[]): BugLine {
  return {
    repo,
    fingerprint: state?.fingerprint ?? counts?.fingerprint ?? '',
    service: state?.header?.service ?? counts?.service ?? '',
    title: undefuse(state?.title ?? counts?.title ?? ''),
    status: statusOf(state),
    issue: state && { number: state.number, url: state.url, state: state.state, labels: state.labels },
    events: volume.total,
    exact: volume.exact,
    trend: dates.map((date) => volume.days[date] ?? 0),
    costUsd: sum(state ? receiptsOf(state).map(({ usd }) => usd) : []),
  };
}

export async function buildReport(cases: readonly Case[], source: Report['source'], now: number): Promise<Report> {
  const ranked = cases.map((bug) => ({ bug, volume: volumeOf(bug) })).sort((a, b) => b.volume.total - a.volume.total);
  const dates = datesOf(ranked.map(({ volume }) => volume));
  const lines = ranked.map(({ bug, volume }) => ({ line: lineOf(bug, volume, dates), readDraft: bug.readDraft }));
  const bugs = lines.map(({ line }) => line);

  const drafted = lines.filter(({ readDraft }) => readDraft);
  for (const { line, readDraft } of drafted.slice(0, MOST_DRAFTS)) line.draft = await readDraft?.();

  const states = cases.flatMap(({ state }) => state ?? []);
  return {
    source,
    generatedAt: new Date(now).toISOString(),
    scripted: states.some((state) => receiptsOf(state).some(({ model }) => model === 'replay')),
    events: sum(bugs.map(({ events }) => events)),
    ...figuresOf(states, bugs.length),
    days: dates.map((date, day) => ({ date, events: sum(bugs.map(({ trend }) => trend[day] ?? 0)) })),
    bugs,
    draftsLeftOut: Math.max(0, drafted.length - MOST_DRAFTS),
  };
}
