import { caveats, eventsOf, headline, measures, notices, stages, statusInWords } from '../../report/phrases.ts';
import { BUG_STATUS_NAMES, type Report } from '../../report/report.ts';
import { plural, withCommas } from '../../text/numbers.ts';
import { forTerminal } from '../../text/render.ts';
import { sparkline } from '../../text/sparkline.ts';
import { fit, shorten, styled } from './terminal.ts';

const ROWS = 15;
const BAR_WIDTH = 30;
const TREND_DAYS = 14;

/** The report for a terminal that is `width` columns wide. */
export function reportSummary(report: Report, width: number): string {
  const funnel = stages(report).map(({ name, count }) => {
    const bar = '█'.repeat(count && Math.ceil((BAR_WIDTH * count) / report.funnel.bugs));
    return `${fit(name, 22)}${withCommas(count).padStart(11)}  ${styled('cyan', bar)}`.trimEnd();
  });
  const figures = measures(report).map(
    ({ name, value, basis }) => `${fit(name, 22)}${value.padStart(11)}  ${styled('dim', basis)}`,
  );
  const blocks = [
    [styled('bold', headline(report)), ...caveats(report)],
    funnel,
    figures,
    bugLines(report, width),
    noticeLines(report),
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')
    .trimEnd()}\n`;
}

function noticeLines(report: Report): string[] {
  const lines = notices(report).flatMap(({ subject, text }) => [
    `  ${forTerminal(subject)}`,
    styled('dim', `    ${text}`),
  ]);
  return lines.length > 0 ? [styled('bold', 'Needs attention'), ...lines] : [];
}

function bugLines({ bugs, days }: Report, width: number): string[] {
  const shown = bugs.slice(0, ROWS);
  const countWidth = Math.max(...shown.map((bug) => eventsOf(bug).length));
  const lines = shown.flatMap((bug) => {
    const trend = days.length > 1 ? [sparkline(bug.trend.slice(-TREND_DAYS))] : [];
    const title = `${bug.issue ? `#${bug.issue.number} ` : ''}${forTerminal(bug.title)}`;
    const row = shorten(
      [eventsOf(bug).padStart(countWidth), ...trend, fit(BUG_STATUS_NAMES[bug.status], 18), title].join('  '),
      width,
    );
    // Only where it waits for a person; the page and the JSON have every status.
    const next =
      bug.act && bug.issue?.state === 'open' ? [styled('dim', `${' '.repeat(countWidth)}  ${statusInWords(bug)}`)] : [];
    return [row, ...next];
  });
  const more = bugs.length - shown.length;
  return more > 0 ? [...lines, styled('dim', `${plural(more, 'more bug')}: see --html or --json.`)] : lines;
}
