// Two ways to run a command. Loading the cloud SDKs takes a second, so most tests load them once, in their own process.
import { AsyncLocalStorage } from 'node:async_hooks';
import { execute } from '../../src/cli/program.ts';
import { startLogmend } from '../support/process.ts';

interface Output {
  stdout: string;
  stderr: string;
}

export type Start = (
  args: string[],
  env: Record<string, string>,
) => { output: Output; done: Promise<Output & { status: number | null }>; terminate(): void };

export const asProcess: Start = (args, env) => {
  const clock = `--import=${new URL('./shifted-clock.mjs', import.meta.url)}`;
  const { child, output, done } = startLogmend(args, {
    env: { ...env, NODE_OPTIONS: `${process.env.NODE_OPTIONS} ${clock}` },
  });
  return { output, done, terminate: () => child.kill('SIGTERM') };
};

// Each command listens for SIGTERM for as long as its process lives.
process.setMaxListeners(0);

const running = new AsyncLocalStorage<Output>();
for (const name of ['stdout', 'stderr'] as const) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text, ...rest) => {
    const output = running.getStore();
    if (!output) return write(text, ...rest);
    output[name] += text;
    rest.find((argument) => typeof argument === 'function')?.();
    return true;
  };
}

export const inThisProcess: Start = (args, env) => {
  Object.assign(process.env, env);
  const output = { stdout: '', stderr: '' };
  const others = process.listeners('SIGTERM');
  const terminate = () => {
    for (const listener of process.listeners('SIGTERM').filter((each) => !others.includes(each))) {
      process.off('SIGTERM', listener);
      listener('SIGTERM');
    }
  };
  const done = running.run(output, () => execute(args, '0.0.0')).then((status) => ({ ...output, status }));
  return { output, done, terminate };
};
