import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { REQUEST_TIMEOUT } from '../../platform/retry.ts';
import type { RepoApi } from './repo-api.ts';

const LINES_KEPT = 120;
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /;

/** The lines that lead up to the last error. What follows it is the runner cleaning up. */
async function linesBeforeError(log: Readable): Promise<string[]> {
  const recent: string[] = [];
  let atLastError: string[] | undefined;
  for await (const line of createInterface({ input: log, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (recent.push(line.replace(TIMESTAMP, '')) > LINES_KEPT) recent.shift();
    if (line.includes('##[error]')) atLastError = [...recent];
  }
  return atLastError ?? recent;
}

/** The end of an Actions job's log. Logs expire, so one that cannot be had is left out. */
export async function readLogEnd(api: RepoApi, job: number): Promise<string | undefined> {
  try {
    const url = await api.downloadUrl('/actions/jobs/{job}/logs', { job });
    const { ok, status, body } = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT) });
    if (!ok || !body) throw new Error(`The download answered ${status}`);
    return (await linesBeforeError(Readable.from(body))).join('\n');
  } catch (error) {
    api.app.log.warn('CI log could not be read', { job, error });
    return undefined;
  }
}
