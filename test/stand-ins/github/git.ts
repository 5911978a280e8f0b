import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/process.ts';
import type { User } from './state.ts';

/** `null` deletes a file. */
export type Files = Record<string, string | Buffer | null | { content: string; mode: string }>;
export type TreeEntry = { path: string; mode: string; sha: string | null };

/** The committer of what is made through GitHub's pages and API. */
export const WEB_FLOW: User = { id: 19864447, login: 'web-flow', type: 'User' };

function identity(role: string, user: User, at: number) {
  return {
    [`GIT_${role}_NAME`]: user === WEB_FLOW ? 'GitHub' : user.login,
    [`GIT_${role}_EMAIL`]: `${user.id}@users.example.com`,
    [`GIT_${role}_DATE`]: `${Math.floor(at / 1000)} +0000`,
  };
}

/** A real bare repository. A fork shares its parent's objects, as on GitHub. */
export class Git {
  dir = scratch();
  env = { PATH: process.env.PATH, GIT_DIR: this.dir, GIT_CONFIG_NOSYSTEM: '1' };

  constructor(defaultBranch: string, parent?: Git) {
    this.run(['init', '--quiet', '--bare', '--template=', `--initial-branch=${defaultBranch}`]);
    if (!parent) return;
    rmSync(join(this.dir, 'objects'), { recursive: true });
    symlinkSync(join(parent.dir, 'objects'), join(this.dir, 'objects'));
  }

  bytes(args: string[], input?: string | Buffer, env = {}) {
    return execFileSync('git', args, { env: { ...this.env, ...env }, input, stdio: 'pipe', maxBuffer: 1 << 28 });
  }

  run(args: string[], input?: string | Buffer, env = {}) {
    return this.bytes(args, input, env).toString().trim();
  }

  /** Undefined where git fails. */
  attempt(args: string[]) {
    try {
      return this.run(args);
    } catch {
      return undefined;
    }
  }

  resolve(ref: string) {
    return this.attempt(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  }

  tip(branch: string) {
    return this.resolve(`refs/heads/${branch}`);
  }

  branches() {
    return this.run(['for-each-ref', '--format=%(refname:short)', 'refs/heads']).split('\n').filter(Boolean);
  }

  isAncestor(ancestor: string, commit: string) {
    return this.attempt(['merge-base', '--is-ancestor', ancestor, commit]) !== undefined;
  }

  blob(content: string | Buffer) {
    return this.run(['hash-object', '-w', '--stdin'], content);
  }

  tree(base: string | undefined, entries: TreeEntry[]) {
    const index = { GIT_INDEX_FILE: join(this.dir, 'scratch-index') };
    this.run(['read-tree', base ?? '--empty'], undefined, index);
    const lines = entries.map(({ path, mode, sha }) => `${sha ? `${mode} ${sha}` : `0 ${'0'.repeat(40)}`}\t${path}\0`);
    this.run(['update-index', '-z', '--index-info'], lines.join(''), index);
    return this.run(['write-tree'], undefined, index);
  }

  treeWith(base: string | undefined, files: Files) {
    const entries = Object.entries(files).map(([path, file]) => {
      const plain = file === null || typeof file === 'string' || Buffer.isBuffer(file);
      const { content, mode } = plain ? { content: file, mode: '100644' } : file;
      return { path, mode, sha: content === null ? null : this.blob(content) };
    });
    return this.tree(base, entries);
  }

  commit(tree: string, parents: string[], message: string, by: { author: User; committer: User; at: number }) {
    const env = { ...identity('AUTHOR', by.author, by.at), ...identity('COMMITTER', by.committer, by.at) };
    return this.run(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], message, env);
  }

  /** Oldest first. */
  log(...range: string[]) {
    const records = this.run([
      'log',
      '--reverse',
      '--format=%H%x1f%T%x1f%ae%x1f%ce%x1f%cn%x1f%ct%x1f%P%x1f%B%x1e',
      ...range,
    ]);
    return records
      .split('\x1e')
      .slice(0, -1)
      .map((record) => {
        const [sha, tree, author, committer, committerName, time, parents, message] = record.trim().split('\x1f');
        const [authorId, committerId] = [author, committer].map((email) => Number.parseInt(email, 10));
        return {
          sha,
          tree,
          authorId,
          committerId,
          committerName,
          at: Number(time) * 1000,
          parents: parents.split(' '),
          message,
        };
      });
  }
}
