import type { Identity } from '../grouping/fingerprint.ts';
import { forTerminal } from '../text/render.ts';
import { print, styled } from './output/terminal.ts';
import { type LogOptions, readErrors } from './scan/log-errors.ts';

type Printed = Pick<Identity, 'fingerprint' | 'service' | 'title' | 'type' | 'function' | 'message'>;

export async function fingerprint(files: string[], options: LogOptions): Promise<void> {
  const describe = options.json ? (identity: Printed): string => `${JSON.stringify(identity)}\n` : explain;
  let events = 0;
  // On a terminal the results show the progress themselves.
  await readErrors(files, { ...options, showProgress: !process.stdout.isTTY }, (errors) => {
    events += errors.length;
    return print(errors.map(({ identity }) => describe(printable(identity))).join(''));
  });
  if (events === 0 && !options.json) await print('No errors.\n');
}

const MOST_REMEMBERED = 10_000;
const remembered = new Map<string, string>();

/** Redaction is most of this command's work, and all but the title repeat from event to event. */
function printablePart(part: string): string {
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  const printed = remembered.get(part) ?? forTerminal(part);
  remembered.set(part, printed);
  return printed;
}

function printable(identity: Identity): Printed {
  return {
    fingerprint: identity.fingerprint,
    service: printablePart(identity.service),
    title: forTerminal(identity.title),
    type: identity.type && printablePart(identity.type),
    function: identity.function && printablePart(identity.function),
    message: printablePart(identity.message),
  };
}

/** The event's title, and under it the parts that its fingerprint is a hash of. */
function explain(identity: Printed): string {
  const parts = (['service', 'type', 'function', 'message'] as const).flatMap((part) =>
    identity[part] ? `  ${styled('dim', part.padEnd(8))}  ${identity[part]}\n` : [],
  );
  return `${styled('cyan', identity.fingerprint)}  ${styled('bold', identity.title)}\n${parts.join('')}\n`;
}
