import { whereIsConfig } from '../../config/defaults.ts';
import type { Route } from '../../config/schema.ts';
import type { Identity } from '../../grouping/fingerprint.ts';
import { createIdentify } from '../../grouping/identify.ts';
import { checkFiles } from '../../sources/files/input.ts';
import { DEFAULT_SERVICE, isError, readLogFile, type Unreadable } from '../../sources/files/log-file.ts';
import { truncate } from '../../text/clip.ts';
import { plural } from '../../text/numbers.ts';
import { forTerminal } from '../../text/render.ts';
import { progressBar } from '../output/progress-bar.ts';

export interface LogOptions {
  config?: string;
  json?: boolean;
}

export interface LoggedError {
  identity: Identity;
  at: number | undefined;
}

/** What the files held besides the errors. */
export interface Skipped {
  belowError: number;
  /** By a route's `grouping.ignore`. */
  ignored: number;
  unreadable: number;
}

/** Hands the files' errors to `take`, in order and a batch at a time, and warns of lines that cannot be read. */
export async function readErrors(
  files: string[],
  options: LogOptions & { showProgress: boolean },
  take: (errors: LoggedError[]) => void | Promise<void>,
): Promise<Skipped> {
  const progress = progressBar(checkFiles(files), options.showProgress);
  const identify = createIdentify(await configuredRoutes(options.config), 'keep');
  const skipped: Skipped = { belowError: 0, ignored: 0, unreadable: 0 };
  const onUnreadable = (unreadable: Unreadable): void => {
    skipped.unreadable += unreadable.count;
    progress.clear();
    warnOf(unreadable);
  };
  try {
    for (const file of files) {
      for await (const events of readLogFile(file, { onBytes: progress.advance, onUnreadable })) {
        const errors: LoggedError[] = [];
        for (const event of events) {
          const counts = isError(event);
          const identity = counts ? identify(event.service ?? DEFAULT_SERVICE, event.text) : undefined;
          if (identity) errors.push({ identity, at: event.at });
          else skipped[counts ? 'ignored' : 'belowError']++;
        }
        await take(errors);
      }
    }
  } finally {
    progress.clear();
  }
  return skipped;
}

/** The YAML parser and the schema take longer to load than a small scan takes, so they wait for a configuration. */
async function configuredRoutes(file: string | undefined): Promise<Route[]> {
  if (!whereIsConfig(file)) return [];
  return (await import('../../config/load.ts')).loadConfig(file).routes;
}

function warnOf({ file, count, first }: Unreadable): void {
  const example = truncate(forTerminal(first).replace(/\s+/g, ' '), 60);
  process.stderr.write(
    `logmend: ${forTerminal(file)}: ${plural(count, 'unreadable line')} skipped, first: ${example}\n`,
  );
}
