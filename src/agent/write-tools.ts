import { posix } from 'node:path';
import { z } from 'zod';
import { replaceOnce } from '../code/edit.ts';
import { checkSyntax } from '../code/syntax.ts';
import { ForbiddenWrite, Refusal, type Workspace } from '../code/workspace.ts';
import { containsMask, redactSource } from '../text/redact.ts';
import { fitting, listRanges, widened } from './listing.ts';
import { defineTool, type Tool, type ToolDefinition, type ToolOutput } from './tool.ts';

type FileChanger<T> = (workspace: Workspace, input: T) => Promise<ToolOutput>;

const ECHO_CONTEXT = 2;
const MAX_ECHO_CHARS = 2000;

const target = z.object({ path: z.string() });
const editInput = target.extend({ old: z.string().min(1), new: z.string() });
const writeInput = target.extend({ content: z.string() });

function refuseMasks(fields: Record<string, string>): void {
  const [field] = Object.entries(fields).find(([, text]) => containsMask(text)) ?? [];
  if (field) throw new Refusal(`${field} holds a mask, which stands for a credential. Leave masked text out of edits.`);
}

/** Syntax is compared with the base commit, so that a break is reported at each edit until it is mended. */
async function report(workspace: Workspace, path: string, done: string): Promise<ToolOutput> {
  const broke = await checkSyntax(path, await workspace.readBase(path), await workspace.read(path));
  const text = broke === undefined ? done : `${done}\nThis breaks the file's syntax: ${redactSource(broke)}`;
  return { text, wrote: { path, broken: broke !== undefined } };
}

/**
 * Tries an edit on the masked text first, so that a miss shows its nearest match from there.
 * Then refuses one that would uncover a credential, as by changing the name or header that it is recognised by.
 */
function guardMasked(raw: string, old: string, replacement: string): void {
  const visible = redactSource(raw);
  if (visible === raw) return;
  const shownAfter = (text: string): string =>
    redactSource(replaceOnce(Buffer.from(text), old, replacement).bytes.toString());
  const expected = shownAfter(visible);
  try {
    if (shownAfter(raw) === expected) return;
  } catch {
    // That refusal could quote the unmasked text.
  }
  throw new Refusal('This edit touches a masked credential. Leave masked text out of edits.');
}

async function editFile(workspace: Workspace, input: z.infer<typeof editInput>): Promise<ToolOutput> {
  const { path, old, new: replacement } = input;
  refuseMasks({ old, new: replacement });
  guardMasked(await workspace.read(path), old, replacement);
  const range = await workspace.edit(path, old, replacement);
  const echo = (await listRanges(workspace, [widened(range, ECHO_CONTEXT)])).split('\n');
  return report(workspace, range.path, fitting(echo, MAX_ECHO_CHARS).join('\n'));
}

async function writeFile(workspace: Workspace, { path, content }: z.infer<typeof writeInput>): Promise<ToolOutput> {
  refuseMasks({ content });
  await workspace.create(path, content);
  return report(workspace, posix.normalize(path), 'Created.');
}

/** An attempt on a protected path is a forbidden write whatever else is wrong with the call, so an empty edit asks first. */
async function throwIfForbidden(workspace: Workspace, input: unknown): Promise<void> {
  const path = target.safeParse(input).data?.path;
  if (path === undefined) return;
  await workspace.edit(path, '', '').catch((error: unknown) => {
    if (error instanceof ForbiddenWrite) throw error;
  });
}

function writeTool<T>(definition: ToolDefinition<T>, workspace: Workspace, write: FileChanger<T>): Tool {
  const { run, ...spec } = defineTool(definition, (input) => write(workspace, input));
  return { ...spec, writes: true, run: (input) => throwIfForbidden(workspace, input).then(() => run(input)) };
}

export function writeTools(workspace: Workspace): Tool[] {
  const replaces = 'Replace the one exact occurrence of old (no line numbers).';
  return [
    writeTool({ name: 'edit_file', description: replaces, input: editInput }, workspace, editFile),
    writeTool({ name: 'write_file', description: 'Create a new file.', input: writeInput }, workspace, writeFile),
  ];
}
