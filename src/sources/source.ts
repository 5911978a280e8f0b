import type { EventContext } from '../grouping/context.ts';
import type { Identity } from '../grouping/fingerprint.ts';

/** Events close together in time: at most ten minutes. `at` is when the last of them happened. */
export interface Tick {
  at: number;
  count: number;
}

/** Another report of the same failures, such as the access log's line. It is not counted among the bug's events. */
export interface Echo {
  fingerprint: string;
  title: string;
  count: number;
}

/** The events of one bug from one service, environment and revision. All text is raw: not yet redacted. */
export interface Cluster {
  /** The name in the logs. `identity.service` is the route's logical name. */
  service: string;
  identity: Identity;
  /** The environment as the source knows it. The route's own, if it has one, wins later. */
  env?: string;
  revision?: string;
  /** The commit that the revision was built from, where the logs show it. */
  commit?: string;
  /** Never empty. */
  ticks: Tick[];
  /** False where the provider did the grouping and its count was shared among samples. */
  exact: boolean;
  /** Whether one of the failures ended its job or process, or was worse than error. */
  isFatal?: boolean;
  sample: string;
  /** The sample's. Its route or upstream may be part of the fingerprint. */
  context?: EventContext;
  /** The most frequent first. */
  echoes?: Echo[];
  /** Where people can see these events. */
  link?: string;
  /** The source's own note for `requestLog` and `linkBack`: a trace, a group. */
  handle?: string;
}

/** Fingerprints an event under its route's rules. Undefined: the service is not routed, or the error is ignored. */
export type Identify = (service: string, text: string, context?: EventContext) => Identity | undefined;

export interface Reading {
  clusters: Cluster[];
  /** Passed to the next `read`, once the clusters are saved. */
  cursor: string;
  /** The errors of the services that were not wanted. The counts may be estimates. */
  unrouted?: { service: string; count: number }[];
  /** There were more errors than could be read, so some counts and bugs come from a sample. */
  sampled?: boolean;
  /** The cursor has not reached the present, so silence proves nothing. */
  isBehind?: boolean;
  /** What went wrong, where there is something to save all the same. */
  failure?: unknown;
}

export interface ReadRequest {
  /** Undefined on the first run, which looks back 65 minutes. */
  cursor: string | undefined;
  now: number;
  /** When a cloud source has to return what it has finished. Default: in five minutes. */
  deadline?: number;
  /** Whether a service's errors are wanted at all, so that a source can skip the others' requests. */
  wants(service: string): boolean;
  identify: Identify;
}

export interface Source {
  /** Stable across runs; it names the cursor. */
  id: string;
  /** Everything from the cursor to the new cursor, with no event counted twice. */
  read(request: ReadRequest): Promise<Reading>;
  /** The other log lines of the sample's request, oldest first. */
  requestLog?(handle: string): Promise<string[]>;
  /** Points the provider's own record of the error at the issue. Safe to repeat. */
  linkBack?(handle: string, issueUrl: string): Promise<void>;
}
