import { createHash } from 'node:crypto';
import { instant } from '../issue/wording.ts';
import { withCommas } from '../text/numbers.ts';
import { escapeHtml } from '../text/render.ts';
import { bar, dailyChart, trendChart } from './charts.ts';
import { draftHtml, spansHtml } from './draft.ts';
import { caveats, eventsOf, headline, measures, notices, stages, statusInWords } from './phrases.ts';
import { BUG_STATUS_NAMES, type BugLine, type Report } from './report.ts';
import { STYLE } from './style.ts';

/** Further bugs are folded away in groups, which a browser does not lay out until they are opened. */
const FIRST_ROWS = 50;
const GROUP_ROWS = 500;

/** One page that runs no script and loads nothing. */
export function pageOf(report: Report): string {
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>logmend report</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<p class="quiet"><b>logmend</b> report · ${instant(Date.parse(report.generatedAt))}</p>
<h1>${headline(report)}</h1>
<p class="quiet">${caveats(report).join(' ')}</p>
</header>
<main>
${noticesHtml(report)}
<dl class="measures">${measuresHtml(report)}</dl>
<div class="charts">${chartsHtml(report)}</div>
<section class="bugs"><h2>Bugs by volume</h2>${bugsHtml(report)}</section>
</main>
</body>
</html>
`;
}

/** Many bugs have the same status, and escaping also redacts. */
const sentences = new Map<string, string>();

function sentenceHtml(text: string): string {
  const html = sentences.get(text) ?? spansHtml(escapeHtml(text));
  sentences.set(text, html);
  return html;
}

const linked = (text: string, url = ''): string =>
  /^https?:\/\//.test(url) ? `<a href="${escapeHtml(url)}">${escapeHtml(text)}</a>` : escapeHtml(text);

function noticesHtml(report: Report): string {
  const items = notices(report).map(
    ({ subject, url, text }) => `<li>${linked(subject, url)}<small>${sentenceHtml(text)}</small></li>`,
  );
  return items.length > 0 ? `<section><h2>Needs attention</h2><ul>${items.join('')}</ul></section>` : '';
}

function measuresHtml(report: Report): string {
  return measures(report)
    .map(({ name, value, basis }) => `<div><dt>${name}</dt><dd><b>${value}</b>${basis}</dd></div>`)
    .join('');
}

function chartsHtml(report: Report): string {
  const statuses = Object.entries(BUG_STATUS_NAMES)
    .map(([status, name]) => ({ name, status, count: report.bugs.filter((bug) => bug.status === status).length }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  return [
    `<section><h2>From error to verified fix</h2>${barsHtml(stages(report), report.bugs.length)}</section>`,
    `<section><h2>Where the bugs stand</h2>${barsHtml(statuses, report.bugs.length)}</section>`,
    hasTrend(report) ? `<section class="wide"><h2>Errors by day</h2>${dailyChart(report.days)}</section>` : '',
  ].join('\n');
}

const hasTrend = ({ days }: Report): boolean => days.length > 1;

function barsHtml(bars: readonly { name: string; count: number; status?: string }[], total: number): string {
  const rows = bars.map(
    ({ name, count, status = 'stage' }) =>
      `<dt>${name}</dt><dd class="${status}">${bar(count, total)}<b>${withCommas(count)}</b></dd>`,
  );
  return `<dl class="bars">${rows.join('')}</dl>`;
}

function bugsHtml(report: Report): string {
  const rows = report.bugs.map((bug) => bugHtml(bug, report));
  if (rows.length === 0) return '<p class="quiet">No errors have been read yet.</p>';
  const parts = rows.slice(0, FIRST_ROWS);
  if (report.bugs.some(({ draft }) => draft))
    parts.unshift('<p class="quiet">Open a row to read its issue and patch.</p>');
  for (let start = FIRST_ROWS; start < rows.length; start += GROUP_ROWS) {
    const group = rows.slice(start, start + GROUP_ROWS);
    const name = `Bugs ${withCommas(start + 1)} to ${withCommas(start + group.length)}`;
    parts.push(`<details class="more"><summary>${name}</summary>${group.join('\n')}</details>`);
  }
  return parts.join('\n');
}

function bugHtml(bug: BugLine, report: Report): string {
  const { issue, draft, status } = bug;
  const place = report.source === 'folder' ? 'issue ' : `${bug.repo}#`;
  const cells = [
    `<span class="name">${linked(bug.title, issue?.url)}`,
    `<small>${escapeHtml(bug.service)}${issue ? ` · ${place}${issue.number}` : ''} · ${sentenceHtml(statusInWords(bug))}</small></span>`,
    `<span class="status ${status}">${BUG_STATUS_NAMES[status]}</span>`,
    hasTrend(report) ? trendChart(bug.trend) : bar(bug.events, report.bugs[0]?.events ?? 0),
    `<b>${eventsOf(bug)}</b>`,
  ].join('');
  if (!draft) return `<div class="row">${cells}</div>`;
  const labels = `<p class="quiet">Labels: ${escapeHtml(issue?.labels.join(', ') ?? '')}</p>`;
  return `<details><summary class="row">${cells}</summary><div class="draft">${labels}${draftHtml(draft)}</div></details>`;
}
