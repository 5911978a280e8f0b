// What Kubernetes itself says of a pod. Its events name the pod or the node, and carry none of the pod's labels.
import { type Fields, firstText } from './log-record.ts';

/** Kubernetes makes up names from these characters only. */
const MADE_UP = '[bcdfghjklmnpqrstvwxz2456789]';
/** A Deployment's `-7d9c5b6f4d-x2x8k`, a CronJob's `-29345670-x2x8k`, a DaemonSet's `-x2x8k`, a StatefulSet's `-0` */
const POD_SUFFIX = new RegExp(`(?:(?:-(?:${MADE_UP}{7,10}|\\d{8}))?-${MADE_UP}{5}|-\\d+)$`);

export const workloadOf = (pod: string): string => pod.replace(POD_SUFFIX, '');

export const CRASH_LOOP = 'Back-off restarting failed container';
export const OOM_KILL = 'OOMKilled: a container ran out of memory';
export const OOM_REASONS = ['OOMKilling', 'OOMKilled'];

/** One wording for each way in which a container dies, with no pod or process in it. Undefined for other events. */
export function deathIn({ reason, message }: Fields): string | undefined {
  if (OOM_REASONS.includes(firstText(reason) ?? '')) return OOM_KILL;
  return reason === 'BackOff' && firstText(message)?.startsWith(CRASH_LOOP) ? CRASH_LOOP : undefined;
}
