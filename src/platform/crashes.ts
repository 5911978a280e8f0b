import { ErrorReporting } from '@google-cloud/error-reporting';
import { SECOND } from '../config/durations.ts';
import { clip } from '../text/clip.ts';
import { messageOf } from '../text/errors.ts';
import { redact } from '../text/redact.ts';
import { withTimeout } from './retry.ts';

/** Cloud Run kills a process ten seconds after it asks it to stop. */
const REPORT_TIMEOUT = 8 * SECOND;
const MAX_CHARACTERS = 20_000;

const framesOf = (error: unknown): string | undefined =>
  error instanceof Error ? /\n {4}at .*/s.exec(error.stack ?? '')?.[0] : undefined;

/**
 * The error's own words, with the frames of its innermost cause, which is where it happened. Error Reporting refuses a
 * message with no stack, so a thrown value without frames gets the ones from here.
 */
function stackOf(error: unknown): string {
  let root = error;
  while (root instanceof Error && framesOf(root.cause)) root = root.cause;
  const name = root instanceof Error ? root.name : 'Error';
  return `${name}: ${messageOf(error)}${framesOf(root) ?? framesOf(new Error())}`;
}

/** Sends logmend's own failure to Error Reporting. Rejects if that fails or takes too long. */
export async function reportCrash(
  error: unknown,
  options: { project: string; service: string; endpoint?: string },
): Promise<void> {
  const reporter = new ErrorReporting({
    projectId: options.project,
    serviceContext: { service: options.service, version: process.env.K_REVISION },
    reportMode: 'always',
    // The client would print a failed request unredacted. It takes 0 for "unset", and anything below for silence.
    logLevel: -1 as 0,
  });
  // The client has no option for its address.
  if (options.endpoint) Object.assign(Reflect.get(reporter, '_client'), { baseUrl: `${options.endpoint}/v1beta1` });
  const stack = clip(redact(stackOf(error)), MAX_CHARACTERS);
  const sent = new Promise<void>((resolve, reject) => {
    reporter.report({ stack }, undefined, undefined, (failure) => (failure ? reject(failure) : resolve()));
  });
  await withTimeout('Error Reporting', sent, REPORT_TIMEOUT);
}
