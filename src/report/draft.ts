// An issue as it would have been posted. Text is escaped before any tag is added, and links are shown as their text.
import { escapeHtml, escapeSource } from '../text/render.ts';
import type { Draft } from './gather.ts';

const FENCED_BLOCK = /^(`{3,})(\w*)\n([\s\S]*?)\n\1$/gm;
const LINK = /\[([^[\]\n]+)\]\(\S+?\)/g;
/** A table's first row, and the `|---|---:|` below it. */
const TABLE_RULE = /^\|.*\n\|(?:-{3}:?\|)+\n/;
const SPAN_OR_ESCAPE = /(`{1,2})(.+?)\1|\\([!-/:-@[-`{-~])|\*\*([^*\n]+)\*\*/g;

export function draftHtml({ body, comments, patch, problem }: Draft): string {
  const post = (name: string, html: string): string => `<article><h3>${name}</h3>${html}</article>`;
  return [
    body === undefined ? '' : post('Issue', markdownHtml(body)),
    ...comments.map((comment) => post('Comment', markdownHtml(comment, patch !== undefined))),
    patch === undefined ? '' : post('Patch', patchHtml(patch.slice(Math.max(0, patch.search(/^diff --git /m))))),
    problem === undefined ? '' : post('Patch', `<p>${escapeHtml(problem)}</p>`),
  ].join('');
}

/** Knows only the Markdown that logmend writes. A comment's copy of the patch is not shown twice. */
function markdownHtml(markdown: string, withoutPatch = false): string {
  let html = '';
  let copied = 0;
  for (const { 0: block, 2: language, 3: content = '', index } of markdown.matchAll(FENCED_BLOCK)) {
    html += paragraphsHtml(markdown.slice(copied, index));
    if (language !== 'diff') html += `<pre>${escapeHtml(content)}</pre>`;
    else if (!withoutPatch) html += patchHtml(content);
    copied = index + block.length;
  }
  return html + paragraphsHtml(markdown.slice(copied));
}

function paragraphsHtml(markdown: string): string {
  const paragraphs = escapeHtml(markdown.replace(LINK, '$1')).split(/\n{2,}/);
  return paragraphs.map((paragraph) => paragraphHtml(paragraph.trim())).join('');
}

/** `escaped` is HTML-escaped already. */
export function spansHtml(escaped: string): string {
  return escaped.replace(SPAN_OR_ESCAPE, (_, _ticks, code?: string, literal?: string, bold?: string) =>
    code === undefined ? (literal ?? `<b>${bold}</b>`) : `<code>${code.trim()}</code>`,
  );
}

function tableHtml(table: string): string {
  const [head = '', , ...rows] = table.split('\n');
  const rowHtml = (row: string, tag: string): string =>
    `<tr>${row
      .slice(2, -2)
      .split(' | ')
      .map((cell) => `<${tag}>${spansHtml(cell)}</${tag}>`)
      .join('')}</tr>`;
  return `<table>${rowHtml(head, 'th')}${rows.map((row) => rowHtml(row, 'td')).join('')}</table>`;
}

function paragraphHtml(paragraph: string): string {
  if (paragraph === '' || paragraph === '---') return '';
  const text = spansHtml(paragraph);
  if (TABLE_RULE.test(paragraph)) return tableHtml(paragraph);
  if (paragraph.startsWith('### ')) return `<h4>${text.slice(4)}</h4>`;
  if (paragraph.startsWith('- ')) return `<ul>${text.replace(/^- /gm, '<li>')}</ul>`;
  return /^_.*_$/.test(paragraph) ? `<p class="quiet">${text.slice(1, -1)}</p>` : `<p>${text}</p>`;
}

function patchHtml(patch: string): string {
  const lines = escapeSource(patch.trimEnd())
    .replace(/^\+(?!\+\+ ).*/gm, '<ins>$&</ins>')
    .replace(/^-(?!--(?: |$)|- $).*/gm, '<del>$&</del>');
  return `<pre>${lines}</pre>`;
}
