#!/usr/bin/env node
import { createRequire } from 'node:module';
import { fileError } from '../text/files.ts';
import { execute } from './program.ts';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

// `logmend scan big.log | head` closes the pipe early, which is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(0);
  process.stderr.write(`logmend: ${fileError('write', 'the output', error).message}\n`);
  process.exit(1);
});

const status = await execute(process.argv.slice(2), version);
if (status !== 0) process.exitCode = status;

// Some cloud clients ignore their timeouts, and a socket that hangs would keep the process running.
process.stdout.write('', () => setTimeout(() => process.exit(), 2000).unref());
