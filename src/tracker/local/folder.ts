// The folder of `logmend run`: its store, and the files that show people what is in it.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isWholePatch } from '../../code/patch.ts';
import { fingerprintLabel, fingerprintsIn, LABEL } from '../../issue/labels.ts';
import { withoutMarker } from '../../issue/markers.ts';
import type { Listed } from '../../issue/state.ts';
import type { Actor, Issue } from '../../issue/types.ts';
import { cacheAt, type Document } from '../../platform/documents.ts';
import { folderStore, replaceFile } from '../../platform/folder-store.ts';
import type { Store } from '../../platform/store.ts';
import { undefuse } from '../../text/defuse.ts';
import { UsageError } from '../../text/errors.ts';
import { inline } from '../../text/render.ts';
import type { Issues, Repository } from '../tracker.ts';
import { localIssues } from './issues.ts';
import { issuesIn, readPatch } from './tracker.ts';

/** A folder's one repository. The name is fixed, so that the folder and the repository can move. */
export const FOLDER_REPO = 'local/repository';

export const storeOfFolder = (folder: string): Store => folderStore(join(folder, 'store'));

export const isRunFolder = (folder: string): boolean => existsSync(join(folder, 'store', 'ledger.json'));

const OWNER: Actor = { login: 'you', kind: 'person', canWrite: true };
/** ``State: open. Labels: `auto/fix` ``, under the title: the one line of an issue's file that its owner may edit. */
const STATE_LINE = /^# .*\s+State: *(.*?)\.? +Labels:(.*)/;
const STATE = /^(?:open|closed|duplicate of #\d+)$/;

const issueFileIn = (folder: string, issue: number): string => join(folder, 'issues', `${issue}.md`);

const lastWrittenIn = (store: Store): Document<{ at: number }> =>
  cacheAt(store, 'written', z.object({ at: z.number() }));

/** Labels hold no log text that is not already redacted, and a fingerprint's could be taken for a secret. */
const labelText = (label: string): string => `\`${label}\``;

function issueText({ title, state, labels, body, timeline }: Issue): string {
  const comments = timeline.flatMap((event) =>
    event.type === 'commented' ? `## Comment\n\n${withoutMarker(event.body)}` : [],
  );
  const heading = `# ${inline(undefuse(title))}\n\nState: ${state}. Labels: ${labels.map(labelText).join(' ')}`;
  return `${[heading, withoutMarker(body), ...comments].join('\n\n')}\n`;
}

export const hasPatch = ({ labels }: Listed): boolean => labels.includes(LABEL.patch);

export const patchFile = (folder: string, issue: number): string => join(folder, 'patches', `${issue}.patch`);

/**
 * Writes `issues/<n>.md` and `patches/<n>.patch` where they are missing or cut short, or the issue has changed since.
 * Resolves to what kept a patch from being written.
 */
export async function writeFolder(folder: string, repo: Repository, issues: readonly Listed[]): Promise<unknown[]> {
  const store = storeOfFolder(folder);
  const lastWritten = lastWrittenIn(store);
  const [last, at] = [await lastWritten.read(), Date.now()];
  const failures: unknown[] = [];
  for (const listed of issues) {
    const { number, updatedAt } = listed;
    const isDue = (path: string): boolean => updatedAt >= (last?.at ?? 0) || !existsSync(path);
    const [issuePath, patchPath] = [issueFileIn(folder, number), patchFile(folder, number)];
    const issue = isDue(issuePath) && (await repo.issues.get(number));
    if (typeof issue === 'object') replaceFile(issuePath, issueText(issue));
    if (!hasPatch(listed) || (!isDue(patchPath) && isWholePatch(readFileSync(patchPath)))) continue;
    const patch = await readPatch(store, repo.name, number).catch((error: unknown) => void failures.push(error));
    if (patch) replaceFile(patchPath, patch);
    else if (existsSync(patchPath) && !isWholePatch(readFileSync(patchPath))) rmSync(patchPath);
  }
  await lastWritten.write({ at });
  return failures;
}

async function applyEdit(issues: Issues, issue: Issue, path: string): Promise<void> {
  const [, written, labels = ''] = STATE_LINE.exec(readFileSync(path, 'utf8')) ?? [];
  const state = written?.toLowerCase();
  if (state === undefined) return;
  if (!STATE.test(state)) throw new UsageError(`${path}: the state must be "open", "closed" or "duplicate of #N".`);
  const { number } = issue;
  const names = fingerprintsIn(issue.labels).slice(1).map(fingerprintLabel);
  for (const label of names) if (!labels.includes(label)) await issues.removeLabel(number, label);
  if (state === issue.state) return;
  if (state === 'open') return issues.reopen(number);
  if (state !== 'closed') await issues.comment(number, `D${state.slice(1)}`);
  await issues.close(number, state === 'closed' ? 'not_planned' : 'duplicate');
}

/** Takes in, as a person's acts, what was changed in the state lines of `issues/<n>.md` since they were written. */
export async function readFolder(folder: string): Promise<void> {
  const store = storeOfFolder(folder);
  const written = await lastWrittenIn(store).read();
  if (!written) return;
  const issues = localIssues({ store: issuesIn(store, FOLDER_REPO), now: Date.now, actor: OWNER });
  for (const name of readdirSync(join(folder, 'issues'))) {
    const number = Number.parseInt(name, 10);
    const path = issueFileIn(folder, number);
    const isTouched = name === `${number}.md` && statSync(path).mtimeMs > written.at;
    const issue = isTouched && (await issues.get(number));
    // After an interrupted run the file is behind its issue, and what it lacks is no edit.
    if (typeof issue === 'object' && issue.updatedAt <= written.at) await applyEdit(issues, issue, path);
  }
}
