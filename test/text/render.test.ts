import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { clip } from '../../src/text/clip.ts';
import { plainText } from '../../src/text/plain.ts';
import * as render from '../../src/text/render.ts';
import { git, repository, scratch } from '../support/process.ts';

const { code, commitBody, commitSubject, fence, inline, issueTitle, prose, unfence } = render;
const markdown = new MarkdownIt({ html: true, linkify: true });

const PIECES = [
  ...[
    '@',
    'sample-user',
    '@sample-user',
    '@acme/team',
    '#',
    '7',
    '#7',
    'GH',
    '-',
    'GH-7',
    'acme/shop#7',
    'fixes ',
    'Closes: ',
  ],
  ...[
    'https://github.com/acme/shop/issues/7',
    'www.',
    'example.com',
    '//',
    'mailto:',
    'git@github.com',
    'file:///',
    '<anonymous>',
    '![a](//x.example/a.png)',
    '[a]: /b',
  ],
  ...[
    '<img src=x>',
    '<!-- logmend ',
    '-->',
    '<',
    '>',
    '<a@1.2>',
    '&#64;',
    '&commat;',
    '&',
    '\\',
    '[',
    ']',
    '(',
    ')',
    '!',
    '|',
  ],
  ...[
    '`',
    '``',
    '```',
    '````',
    '```text',
    '~~~',
    '\n',
    '\n\n',
    '\r',
    ' ',
    '    ',
    '\t',
    '*',
    '_',
    '- ',
    '> ',
    '1. ',
    '# ',
    '===',
  ],
  ...[
    '\u200b',
    '\u202e',
    '\u001b[31m',
    '\0',
    'é',
    '😀',
    '---',
    'diff --git a/x b/x',
    'Index: x',
    'From: ',
    'Subject: ',
    'Re: ',
  ],
  ...[
    'From 1234567 Mon Sep 17 00:00:00 2001',
    '-- >8 --',
    '[skip ci]',
    '[PATCH] ',
    'Co-authored-by: x',
    '=?UTF-8?q?=40x?=',
  ],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 16, size: 'max' }).map((parts) => parts.join(''));
const limit = fc.option(fc.integer({ min: 1, max: 80 }), { nil: undefined });
const RUNS = { numRuns: 2000 };

const LIVE = /@[a-z]|#\d|GH-\d|\/issues\/\d|:\/\/\w|www\.|<!--|-->|<(?!a[anonymous]*[>…])[a-z]|!\[|\]\(/i;

const tokensOf = (text: string) => markdown.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);
const typesOf = (text: string) => tokensOf(text).map(({ type }) => type);
const withoutBlocks = (text: string) => text.replace(/^(`{3,})\w*\n[\s\S]*?\n\1$/gm, '');
const visible = (text: string) => text.replaceAll('\u200b', '');
const html = (text: string) => visible(markdown.render(text)).trim();

describe('hostile text', () => {
  it.each(Object.entries({ prose, inline, code, fence }))('is inert after %s, raw and parsed', (_, renderer) => {
    const property = fc.property(hostile, limit, (text, max) => {
      const rendered = renderer(text, max);
      const tokens = tokensOf(`${rendered}\n\nThe end.`);
      expect(withoutBlocks(rendered)).not.toMatch(LIVE);
      expect(rendered).not.toContain('<!-- logmend');
      expect(tokens.filter(({ type }) => /html|link|image|heading/.test(type))).toEqual([]);
      expect(tokens.filter(({ type, content }) => type === 'text' && LIVE.test(content))).toEqual([]);
      expect(markdown.render(`${rendered}\n\nThe end.`)).toMatch(/<p>The end\.<\/p>\n$/);
    });
    fc.assert(property, RUNS);
  });

  it.each(Object.entries({ inline, code }))('stays in its table cell and link after %s', (_, renderer) => {
    const property = fc.property(hostile, (text) => {
      const table = markdown.render(`| a | b |\n|---|---|\n| [${renderer(text)}](/page) | last |`);
      expect(table).toMatch(/<tr>\n<td><a href="\/page">.*<\/a><\/td>\n<td>last<\/td>\n<\/tr>/);
    });
    fc.assert(property, RUNS);
  });

  it('is one span after code, and one block after fence', () => {
    const property = fc.property(hostile, (text) => {
      expect(typesOf(code(text))).toEqual(['paragraph_open', 'inline', 'code_inline', 'paragraph_close']);
      expect(typesOf(fence(text))).toEqual(['fence']);
    });
    fc.assert(property, RUNS);
  });

  it('comes back from its fence, whatever prose stands before it', () => {
    const property = fc.property(hostile, hostile, (analysis, sample) => {
      expect(unfence(`${prose(analysis)}\n\n${fence(sample)}\n\n${fence('later')}`)).toBe(plainText(sample));
    });
    fc.assert(property, RUNS);
  });

  it('makes a short title without a mention or reference', () => {
    const property = fc.property(hostile, (text) => {
      const title = issueTitle(text.repeat(5));
      expect(title).toMatch(/^.{0,200}$/);
      expect(title).not.toMatch(LIVE);
    });
    fc.assert(property, RUNS);
  });

  it('cannot steer a terminal or a page', () => {
    expect(render.forTerminal('a\u001b[2J\u001b]0;title\u0007b\r\nc\u202e\u009bd')).toMatch(/^ab c[ -~]*$/);
    expect(render.escapeHtml(`<a b="c" d='e'>&`)).toBe('&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;');
  });
});

describe('ordinary text', () => {
  it('stays as it is', () => {
    const text = "Cannot read properties of undefined (reading 'price') in cart_total [id=3], 2 * 3 < 7";
    expect([prose(text), inline(text), issueTitle(text)]).toEqual([text, text, text]);
  });

  it("keeps a model's lists, bold text, spans and blocks", () => {
    const text = 'The **cause** is `a || b`:\n\n- one\n- two\n\n```js\nif (a) {\n  b();\n}\n```\n\nDone.';
    expect(prose(text)).toBe(text);
  });

  it('keeps frames byte for byte in a fence', () => {
    const frame = '    at Object.<anonymous> (file:///app/node_modules/.pnpm/pg@8.11.3/lib/client.js:9:33)';
    expect(fence(frame)).toContain(frame);
  });

  it('can be copied from a block as it was logged', () => {
    const text =
      "Cannot find '@acme/money' at https://example.com/issues/7 for @ann, fixes #7 <b> &amp;\n```\n#0 ![a](b)";
    expect(tokensOf(fence(text))).toMatchObject([{ type: 'fence', content: `${text}\n` }]);
  });

  it('calls no bot from a block, and closes nothing from one that a squash may commit', () => {
    expect(fence('@dependabot merge, @claude do it\n/approve')).not.toMatch(/@[a-z]|^\/a/m);
    const text = '@ann fixes #7 in @acme/money at https://example.com\n#0 main';
    for (const block of [render.pullFence(text), prose(`\`\`\`\n${text}`)]) {
      expect(block).not.toMatch(/@ann|fixes|#7/);
      expect(block).toContain('@acme/money at https://example.com\n#0 main');
    }
  });

  it("takes no heading in the sample for the issue's own", () => {
    expect(render.afterFence(`${fence('a\n```\n### Analysis')}\n\nafter`)).toBe('\n\nafter');
  });

  it("keeps the code in a model's words", () => {
    const text = "Call `pay({ total: 1200, note: 'gift' }, 'EUR')` with `token = headers['x-token']`.";
    expect(prose(text)).toBe(text);
  });

  it('loses no character to Markdown', () => {
    expect(html(inline('__init__.py got *args, **kwargs in List<T> ~a~ C:\\_x'))).toBe(
      '<p>__init__.py got *args, **kwargs in List&lt;T&gt; ~a~ C:\\_x</p>',
    );
  });
});

describe('secrets', () => {
  it('are masked before clipping, and the frames stay', () => {
    const frame = '    at connect (/app/src/db.js:12:5)';
    const trace = `Authorization: Bearer ${'s3cr3t'.repeat(90)}\npostgres://shop:hunter2@db/shop ann@example.com\n${frame}`;
    expect(unfence(fence(trace, 200))).toBe(
      `Authorization: Bearer [redacted]\npostgres://shop:[redacted]@db/shop [redacted-email]\n${frame}`,
    );
  });

  it('are masked by every renderer, also behind colour codes', () => {
    for (const renderer of [
      prose,
      inline,
      code,
      fence,
      issueTitle,
      commitSubject,
      commitBody,
      render.forTerminal,
      render.escapeHtml,
    ]) {
      expect(renderer('\u001b[2mpassword\u001b[0m=hunter2')).toContain('password=[redacted]');
    }
  });
});

describe('patchFence', () => {
  it('keeps a patch that holds a fence applicable', () => {
    const patch = '--- a/a.md\n+++ b/a.md\n@@ -1,2 +1,2 @@\n ```\n-@Inject #7\n+password = form.password\n';
    expect(tokensOf(render.patchFence(patch))).toMatchObject([{ type: 'fence', info: 'diff', content: patch }]);
  });
});

describe('commit text', () => {
  it('visibly carries no mention, closing keyword or CI directive', () => {
    const summary = 'Add @Inject, closes #7 [skip ci]';
    expect(commitSubject(summary)).toBe('Add (at)Inject, see no. 7 (skip ci)');
    expect(commitBody(`${summary}\n\nCo-authored-by: x`)).toBe(
      'Add (at)Inject, see no. 7 (skip ci)\n\nCo-authored-by - x',
    );
  });

  it('is wrapped', () => {
    expect(commitBody('word '.repeat(99))).toMatch(/^(?:.{1,72}\n)+.{1,72}$/);
  });

  it('holds nothing live or hidden', () => {
    const property = fc.property(hostile, (text) => {
      expect(commitSubject(text)).toMatch(/^.{0,72}$/);
      for (const result of [commitSubject(text), commitBody(text)]) {
        expect(result).not.toMatch(/@[a-z]|#\d|GH-\d|\/issues\/\d|\[skip ci\]|<!--|!\[|\u200b/i);
      }
    });
    fc.assert(property, RUNS);
  });

  it('comes through git am unchanged, with no trailer and no other author', () => {
    const messages = fc.sample(fc.tuple(hostile, hostile), 150).map(([subject, body]) => ({
      subject: commitSubject(`${subject} x`),
      body: commitBody(body),
    }));
    const mails = messages.map(
      ({ subject, body }, n) =>
        `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001\nFrom: bot <bot@example.com>\nSubject: [PATCH] ${subject}\n` +
        `Content-Type: text/plain; charset=UTF-8\n\n${body}\n---\n` +
        `diff --git a/${n} b/${n}\nnew file mode 100644\n--- /dev/null\n+++ b/${n}\n@@ -0,0 +1 @@\n+x\n`,
    );
    const mailbox = join(scratch(), 'mailbox');
    writeFileSync(mailbox, mails.join('\n'));
    const repo = repository({ start: '' });
    git(repo, 'am', '--scissors', mailbox);
    const log = git(repo, 'log', '--reverse', '-z', '--format=%an|%(trailers)|%s\n%b').split('\0').slice(1, -1);
    expect(log.map((entry) => entry.trim())).toEqual(
      messages.map(({ subject, body }) => `bot||${subject}\n${body}`.trim()),
    );
  });
});

describe('clip', () => {
  it('keeps both ends and says how much is gone', () => {
    expect(clip(`start${'x'.repeat(990)}end`, 40)).toBe('startxx [… 984 characters cut …] xxxxend');
  });

  it('keeps to the limit and splits no character', () => {
    const property = fc.property(
      fc.string({ unit: 'grapheme', maxLength: 90, size: 'max' }),
      fc.nat(100),
      (text, max) => {
        expect(clip(text, max).length).toBeLessThanOrEqual(max);
        expect(clip(text, max)).not.toMatch(/\p{Cs}/u);
      },
    );
    fc.assert(property, RUNS);
  });
});
