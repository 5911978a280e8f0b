import { isUtf8 } from 'node:buffer';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitText } from './git.ts';
import type { Snapshot } from './snapshot.ts';
import type { Diff, FileChange } from './workspace.ts';

const AUTHOR = 'logmend <logmend@users.noreply.github.com>';

/** A tree of only these files, written to the scratch directory, so its cost does not grow with the repository. */
async function writeTree(scratch: string, files: { path: string; mode: string; bytes: Buffer }[]): Promise<string> {
  const env = { GIT_DIR: scratch, GIT_INDEX_FILE: join(mkdtempSync(join(scratch, 'tree-')), 'index') };
  let rows = '';
  for (const { path, mode, bytes } of files) {
    rows += `${mode} ${await gitText(['hash-object', '-w', '--stdin'], { env, input: bytes })}\t${path}\0`;
  }
  await git(['update-index', '-z', '--index-info'], { env, input: rows });
  return gitText(['write-tree'], { env });
}

async function unifiedDiff(snapshot: Snapshot, files: readonly FileChange[], options: string[]): Promise<Buffer> {
  const before = [];
  for (const { path, mode, baseBlob } of files) {
    for await (const bytes of snapshot.read(baseBlob === undefined ? [] : [baseBlob])) {
      if (!bytes) throw new Error(`The version of ${path} that the fix was made to is not in this commit`);
      before.push({ path, mode, bytes });
    }
  }
  const after = files.map((file) => ({ ...file, bytes: Buffer.from(file.base64, 'base64') }));
  const trees = await Promise.all([writeTree(snapshot.scratch, before), writeTree(snapshot.scratch, after)]);
  return git(['diff-tree', '--patch', '--text', ...options, ...trees], { env: { GIT_DIR: snapshot.scratch } });
}

export async function measureChanges(snapshot: Snapshot, files: FileChange[]): Promise<Diff> {
  const diff: Diff = { files, touches: [], added: 0, removed: 0 };
  for (const file of files) {
    const patch = (await unifiedDiff(snapshot, [file], ['--unified=0'])).toString();
    for (const [, line, removed = 1, added = 1] of patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g)) {
      const start = Math.max(1, Number(line));
      diff.removed += Number(removed);
      diff.added += Number(added);
      if (file.baseBlob) diff.touches.push({ path: file.path, start, end: start + Math.max(0, Number(removed) - 1) });
    }
  }
  return diff;
}

/** Escapes only what git would otherwise lose or misread, so that the diff stays legible and can be redacted. */
function quotedPrintable(body: Buffer): string {
  return body
    .toString('latin1')
    .replace(
      /[\r\x80-\xff]|=(?=[\da-f]{2}|$)/gim,
      (byte) => `=${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
    );
}

export async function formatMail(snapshot: Snapshot, files: readonly FileChange[], message: string): Promise<Buffer> {
  const [subject, ...rest] = message.trim().split(/\r?\n/);
  // Unindented, such a line would start a patch or a mail of its own, past the path policy.
  const description = rest
    .join('\n')
    .trim()
    .replace(/^(?=---|diff -|Index: |From )/gm, ' ');
  const diff = await unifiedDiff(snapshot, files, ['--stat']);
  const body = Buffer.concat([Buffer.from(`${description}\n---\n`), diff]);
  // `git am` drops the carriage returns of a plain mail, and bytes that are not UTF-8 do not survive being pasted.
  const plain = isUtf8(body) && !body.includes('\r');
  const headers = [
    `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001`,
    `From: ${AUTHOR}`,
    `Date: ${new Date().toUTCString()}`,
    `Subject: [PATCH] ${subject}`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    `Content-Transfer-Encoding: ${plain ? '8bit' : 'quoted-printable'}`,
  ];
  return Buffer.from(`${headers.join('\n')}\n\n${plain ? body : quotedPrintable(body)}`);
}

/** Whether a mail from `formatMail` has all its files and lines. Git applies one that is cut between two hunks. */
export function isWholePatch(patch: Buffer): boolean {
  const [head = '', ...files] = patch.toString('latin1').split(/^(?=diff --git )/m);
  const stat = / (\d+) files? changed(?:, (\d+) insertions?\(\+\))?(?:, (\d+) deletions?\(-\))?\n+$/.exec(head);
  const hunks = files.flatMap((file) => file.split(/^(?=@@ )/m).slice(1));
  const lines = (text: string, start: RegExp): number => text.match(start)?.length ?? 0;
  const [last = '', changes] = [hunks.at(-1), hunks.join('')];
  const lastLength = Number(/^@@ \S+ \+\d+,(\d+) /.exec(last)?.[1] ?? 1);
  return (
    patch.at(-1) === 0x0a &&
    files.length === Number(stat?.[1]) &&
    lines(changes, /\n\+/g) === Number(stat?.[2] ?? 0) &&
    lines(changes, /\n-/g) === Number(stat?.[3] ?? 0) &&
    (last === '' || lines(last, /\n[+ ]/g) === lastLength)
  );
}
