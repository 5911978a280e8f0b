import { hash } from 'node:crypto';
import type { EventContext } from './context.ts';
import { maskMessage, wordsOf } from './masking/mask.ts';
import { withoutPlainNumbers } from './masking/numbers.ts';
import { applyServerMasks } from './server-masks.ts';
import { type RootCause, rootCauseOf } from './trace.ts';

/** Raised whenever a change gives a known event another fingerprint. */
export const FINGERPRINT_VERSION = 1;

/** What makes an event the bug that it is. No field is redacted. */
export interface Identity {
  fingerprint: string;
  service: string;
  /** The root cause as this event words it, on one line. */
  title: string;
  type?: string;
  function?: string;
  /** The root cause's message, with its variable parts masked. */
  message: string;
  /** Whether the event has a frame of the application, only other frames, or none. */
  trace: 'app' | 'library' | 'none';
  /** The file of the blamed frame, as the trace prints it. */
  path?: string;
  /** The host that a failed call went to, from the event's context or else its text. */
  upstream?: string;
  /** A hash of type, function and message: the fingerprint without the service. */
  signature: string;
  /** A hash of type and message alone, which two layers share when they log one root cause with other frames. */
  cause: string;
}

export interface IdentityOptions {
  /** If there are any, only frames that hold one of these texts are the application's. */
  appFrames?: readonly string[];
  context?: EventContext;
}

type Bug = Omit<Identity, 'title' | 'trace' | 'path' | 'upstream'>;

/** How much of a message counts. It also bounds the work of masking. */
const MESSAGE_CHARS = 1500;
const CACHE_ENTRIES = 4096;
/** A message that is masked as a whole. */
const ANY_VALUE = '0';

export function fingerprintOf(...parts: string[]): string {
  return hash('sha256', parts.join('\0')).slice(0, 10);
}

/** A missing key is part of the bug when it is a setting or the code spells it out, and else data. */
function isMissingData({ type, message, frame }: RootCause): boolean {
  if (type !== 'KeyError' || !frame?.source || !/^'(?![A-Z]+_[A-Z_]+').*'$/.test(message)) return false;
  return !applyServerMasks(frame.source).replaceAll('"', "'").includes(applyServerMasks(message));
}

/** The server's masks come first, so that texts which are equal under them get the same name. */
function functionOf({ frame, language }: RootCause): string | undefined {
  if (!frame) return undefined;
  const [path, name] = [frame.path, frame.function].map((part) => part && applyServerMasks(part));
  return language?.nameOf({ ...frame, path, function: name });
}

/** Cuts between words: half a word would count as a word, and half a secret would escape redaction. */
function shortened(text: string): string {
  if (text.length <= MESSAGE_CHARS) return text;
  const space = text.lastIndexOf(' ', MESSAGE_CHARS);
  return `${text.slice(0, space < 0 ? MESSAGE_CHARS : space)} …`;
}

/** Remembers recent results. The strings of a key must be copies: a slice would keep its whole event in memory. */
function recall<T>(cache: Map<string, T>, key: string, compute: () => T): T {
  let value = cache.get(key);
  if (value === undefined) {
    if (cache.size === CACHE_ENTRIES) cache.clear();
    value = compute();
    if (key.length <= 2 * MESSAGE_CHARS) cache.set(key, value);
  }
  return value;
}

function titleOf({ type, message }: RootCause, name: string | undefined): string {
  const said = shortened(message);
  const shortType = type?.slice(Math.max(type.lastIndexOf('.'), type.lastIndexOf('\\')) + 1);
  const error = shortType && said ? `${shortType}: ${said}` : shortType || said || 'Error without a message';
  const place = name && `(in ${name.slice(name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1)})`;
  return [error, place].join(' ').trimEnd();
}

function bugOf(key: string): Bug {
  const [service = '', type = '', name = '', isPinned, ...said] = key.split('\0');
  const message = maskMessage(said.join(' '), isPinned === 'true');
  // Loggers print or drop a plain `Error: ` as they please.
  const [kind, words] = [type === 'Error' ? '' : type, wordsOf(message)];
  return {
    fingerprint: fingerprintOf(service, kind, name, words),
    service,
    type: type || undefined,
    function: name || undefined,
    message,
    signature: fingerprintOf(kind, name, words),
    cause: fingerprintOf(kind, words),
  };
}

const byWording = new Map<string, Identity>();
const byMaskedWording = new Map<string, Bug>();

/** The identity of one event. */
export function identityOf(service: string, text: string, options: IdentityOptions = {}): Readonly<Identity> {
  const { appFrames, context } = options;
  const cause = rootCauseOf(text, appFrames);
  const { type = '', frame } = cause;
  const isPinned = frame?.inApp ? 'true' : 'false';
  const isData = cause.isBadInput || isMissingData(cause);
  const wording = [
    service,
    type,
    frame?.path,
    frame?.function,
    isPinned,
    isData,
    context?.upstream,
    cause.message,
  ].join('\0');
  return recall(byWording, wording, () => {
    const name = functionOf(cause);
    const parts = applyServerMasks([type, name ?? '', isPinned, isData ? ANY_VALUE : cause.message].join('\0'));
    const key = [service, withoutPlainNumbers(shortened(parts))].join('\0');
    const bug = recall(byMaskedWording, key, () => bugOf(key));
    const trace = frame ? (frame.inApp ? 'app' : 'library') : 'none';
    return { ...bug, title: titleOf(cause, name), trace, path: frame?.path, upstream: context?.upstream };
  });
}
