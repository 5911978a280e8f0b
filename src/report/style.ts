export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f6f3; --card: #fff; --ink: #1d2426; --quiet: #5d686c; --line: #e2e4e0; --well: #f1f2ef;
  --accent: #2c7a73; --good: #1d6b3c; --warn: #8a5200; --bad: #b0302a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131718; --card: #1b2022; --ink: #e6eae9; --quiet: #9ba7aa; --line: #2c3336; --well: #23292c;
    --accent: #5fb8ae; --good: #7ccf9a; --warn: #e6b566; --bad: #f2948c;
  }
}
* { box-sizing: border-box; margin: 0; }
body {
  max-width: 68rem; margin: auto; padding: 2.25rem 1.5rem;
  background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { margin: .25rem 0; font-size: 1.75rem; line-height: 1.25; font-weight: 650; letter-spacing: -.02em; }
h2 { margin-bottom: .75rem; font-size: 1rem; font-weight: 650; }
a { color: inherit; text-decoration-color: var(--quiet); text-underline-offset: .2em; }
header b { color: var(--accent); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1rem; margin-top: 1.5rem; }
section, .measures > div { padding: 1rem 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.quiet, .axis, small, .measures { color: var(--quiet); }
svg { display: block; width: 100%; fill: var(--accent); }

.measures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: 1rem; font-size: 13px; }
.measures b { display: block; color: var(--ink); font-size: 1.375rem; font-weight: 650; }
.charts { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem; }
.wide { grid-column: 1 / -1; }
.bars { display: grid; grid-template-columns: max-content 1fr; gap: .3rem 1rem; font-size: 14px; }
.bars dd { display: grid; grid-template-columns: minmax(0, 1fr) 3.75rem; align-items: center; text-align: right; }
.bars dd:not(.stage) svg { fill: currentColor; opacity: .8; }
.bars b { color: var(--ink); }
:where(.bars dd) { color: var(--quiet); }
.bar { height: 10px; border-radius: 3px; background: var(--well); }
.daily { height: 7rem; border-bottom: 1px solid var(--line); }
.axis { display: flex; justify-content: space-between; margin-top: .25rem; font-size: 13px; }
.trend { height: 24px; border-bottom: 1px solid var(--line); stroke: var(--accent); stroke-width: .7; }

.bugs > p { margin: -.6rem 0 .75rem; font-size: 13px; }
.row {
  position: relative; display: grid; grid-template-columns: minmax(0, 1fr) 10.5rem 8rem 5.5rem;
  gap: .4rem 1rem; align-items: center; padding: .6rem 0 .6rem 1.25rem; border-top: 1px solid var(--line);
}
.row > b { text-align: right; }
.name { overflow: hidden; }
small { display: block; font-size: 13px; }
summary { cursor: pointer; }
summary.row::before { content: "›"; position: absolute; left: 0; color: var(--quiet); font-size: 1.25rem; }
[open] > summary.row::before { rotate: 90deg; }
.more > summary { padding: .6rem 0; border-top: 1px solid var(--line); color: var(--accent); }
.status {
  justify-self: start; padding: .1rem .6rem; border-radius: 1rem; font-size: 13px; white-space: nowrap;
  color: var(--quiet); background: color-mix(in srgb, currentColor 11%, transparent);
}
.patch, .pull_request, .merged, .verified { color: var(--good); }
.needs_human, .needs_info, .incident, .blocked, .undeployed, .moved { color: var(--warn); }
.possible_injection, .regression { color: var(--bad); }

.draft { padding: 0 0 1rem 1.25rem; font-size: 14px; }
article { margin-top: .75rem; padding-left: 1rem; border-left: 2px solid var(--line); }
article > * + * { margin-top: .5rem; }
article p { white-space: pre-line; }
h3 { color: var(--accent); font-size: 13px; text-transform: uppercase; letter-spacing: .06em; }
ul { padding-left: 1.25rem; }
li + li { margin-top: .25rem; }
table { border-collapse: collapse; }
th, td { padding: .25rem 1rem .25rem 0; border-top: 1px solid var(--line); text-align: left; vertical-align: top; }
pre, code { border-radius: 5px; background: var(--well); font: 13px/1.5 ui-monospace, monospace; }
code { padding: .1em .3em; }
pre { padding: .75rem; white-space: pre-wrap; }
ins, del { text-decoration: none; }
ins { color: var(--good); }
del { color: var(--bad); }

@media (max-width: 46rem) {
  body { padding: 1.25rem .75rem; }
  h1 { font-size: 1.375rem; }
  section, .measures > div { padding: .75rem; }
  .charts { grid-template-columns: minmax(0, 1fr); }
  .row { grid-template-columns: 9.5rem minmax(0, 1fr) auto; gap: .4rem .5rem; }
  .name { grid-column: 1 / -1; }
  .draft { padding-left: 0; }
}
`;
