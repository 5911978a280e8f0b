// Whether one event is only another's failure told again. Nearness in time is the business of `echoes.ts`.
import type { Identity } from '../../grouping/fingerprint.ts';
import { withoutPrefix } from '../../grouping/prefix.ts';
import { requestIn } from '../../grouping/request-line.ts';
import type { ErrorEntry } from './errors.ts';
import { anyOf, headOf } from './line-kinds.ts';
import { NAMES_EXCEPTION, wordsIn } from './wording.ts';

/** What an event gives someone who has to find the bug, from the least to the most. */
export const EVIDENCE = ['notice', 'status', 'death', 'message', 'exception', 'fragment', 'library', 'app'] as const;
export type Evidence = (typeof EVIDENCE)[number];

const SERVER_ERROR = /Internal Server Error/i;

/** A supervisor's or a platform's word that a process has ended or did not come up. */
const DEATH = anyOf(
  // Worker (pid:9) exited with code 3
  /\b(?:worker|(?<!to )process|container|instance|child|master|runtime|app|application|dyno|pod)\b(?:\([^)]*\)|[^:]){0,60}\b(?:exit|crash|died|kill|terminat|sent sig|not start|fail\w* to (?:boot|start)|start-?up failed)/,
  /\bworker\b.{0,30}\btime(?:d )?out|\bharakiri\b|\b(?:killing|sig(?:kill|term|abrt|segv)|uncaught signal)\b/,
  /(?:^|[,.] )(?:shutting down|exiting)\b|\bexit(?:ed)? (?:with )?(?:code|status)|^npm err|elifecycle/,
  /probe failed|condition status changed|finished with status|to crashed|failed with result|back-off restarting/,
);
/** A death that gives its own reason is a failure like any other. */
const REASON = /memory limit|oomkilled|heap out of memory|: \w+ \w+ .*: \w|no such file|not found|in use/;

/** An error event, with what can be said of it alone. */
export class Report {
  readonly entry: ErrorEntry;
  readonly identity: Identity;
  readonly evidence: Evidence;
  readonly rank: number;
  private ownWords: string[] | undefined;
  private lowerText: string | undefined;

  constructor(entry: ErrorEntry, identity: Identity) {
    this.entry = entry;
    this.identity = identity;
    this.evidence = this.weigh();
    this.rank = EVIDENCE.indexOf(this.evidence);
  }

  get hasTrace(): boolean {
    return this.identity.trace !== 'none';
  }

  /** Its root cause, as it words it. */
  get said(): string {
    return this.identity.title.replace(/ \(in \S+\)$/, '');
  }

  /** The words of its root cause that say something. */
  get words(): string[] {
    this.ownWords ??= wordsIn(this.said);
    return this.ownWords;
  }

  /** All that it says outside its frames, in lower case. */
  get text(): string {
    this.lowerText ??= this.entry.text
      .replace(/^\s*(?:at |File "|#\d+ ).*\n?/gm, '')
      .slice(0, 8000)
      .toLowerCase();
    return this.lowerText;
  }

  /** What its logger said above the error itself, without numbers. */
  get wording(): string {
    return withoutPrefix(headOf(this.entry.text)).replace(/\S*\d\S*/g, '');
  }

  private weigh(): Evidence {
    const { entry, identity } = this;
    if (identity.trace !== 'none') return entry.isFragment ? 'fragment' : identity.trace;
    const { said } = this;
    if (NAMES_EXCEPTION.test(said) && /\w(?:Error|Exception)\b/.test(said) && !/ExitError|SystemExit/.test(said))
      return 'exception';
    const lower = said.toLowerCase();
    if (DEATH.test(lower) && !REASON.test(lower) && !entry.text.includes('\n\n')) return 'death';
    const isRequest = (entry.status ?? requestIn(said)?.status ?? 0) >= 500;
    const isBare = this.words.length === 0;
    if (
      isRequest
        ? entry.isPrinted || !givesCause(said)
        : SERVER_ERROR.test(said) && (isBare || /500 Internal/.test(said))
    )
      return 'status';
    return isBare && !/(?<![\w/])\d/.test(said) ? 'notice' : 'message';
  }
}

/** `"Members"`, `order_items`, `PermissionDenied`, `report.pdf`, `('0.0.0.0', 8000)`: no one says these by chance. */
const NAME = /"([^"\n]{4,80})"|'([^'\n]{4,80})'|\b(\w+_\w+|[A-Z]?[a-z]+[A-Z]\w+|[\w-]+\.[\w.-]{2,})/g;

/** Whether `echo` names something that `other` does. The trace's own frames do not count: they name much. */
function sharesName(echo: Report, other: Report): boolean {
  const [first = '', ...rest] = echo.entry.text.slice(0, 1000).split('\n', 4);
  const told = other.said.toLowerCase();
  return [...[withoutPrefix(first), ...rest].join('\n').matchAll(NAME)].some(([, a, b, c]) => {
    const name = (a ?? b ?? c ?? '').toLowerCase();
    return name.length >= 6 && /[a-z]{3}/.test(name) && !/error|exception/.test(name) && told.includes(name);
  });
}

const QUOTE_CHARS = 80;

/** Whether `report` quotes the words, if they are enough to be no chance. */
function quotes(report: Report, words: string, least: number): boolean {
  const quoted = words.toLowerCase().slice(0, QUOTE_CHARS);
  return quoted.length >= 8 && report.text.includes(quoted) && wordsIn(quoted).length >= least;
}

/** Each layer puts its own words before the cause. This many alike at the end are that cause, and no turn of phrase. */
const CAUSE_WORDS = 3;

function sharedEnding(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[a.length - 1 - length] === b[b.length - 1 - length]) length++;
  const ending = a.slice(a.length - length);
  // `name 'a' is not defined` and `name 'b' is not defined` part inside the cause.
  return /^["'`]/.test(ending) ? '' : ending;
}

/** What follows the first colon: `could not save: disk full` gives the cause `disk full`. */
const causeIn = (said: string): string => /: (\S.*)/.exec(said)?.[1] ?? '';

/**
 * Whether `echo`, which has no trace, repeats the words of `other`. Less is enough where `other` belongs to a failure
 * with a trace.
 */
export function repeatsWords(echo: Report, other: Report, isTraced: boolean): boolean {
  if (echo.identity.fingerprint === other.identity.fingerprint) return false;
  const least = isTraced ? 1 : 2;
  if (quotes(echo, other.said.replace(/^[\w.$]+: /, ''), least) || quotes(other, echo.said, least)) return true;
  const numbers = echo.said.match(/\d[\d.]*/g) ?? [];
  const terms = [...echo.words, ...numbers];
  const isSubset = echo.words.length > 0 && terms.length > least && terms.every((term) => other.text.includes(term));
  if (isSubset || wordsIn(sharedEnding(echo.said, other.said)).length >= CAUSE_WORDS) return true;
  if (!isTraced) return false;
  if (quotes(other, causeIn(echo.said), least)) return true;
  const type = other.identity.type?.split(/[.\\:]/).at(-1) ?? '';
  const namesType = type.length > 'Error'.length && type !== 'Exception' && echo.entry.text.includes(type);
  return echo.evidence !== 'exception' && (namesType || sharesName(echo, other));
}

/** Two layers log one exception with other frames. The same error from two functions of the application is two bugs. */
export function sharesCause(echo: Report, other: Report): boolean {
  const [here, there] = [echo.identity, other.identity];
  if (here.fingerprint === there.fingerprint || here.upstream !== there.upstream) return false;
  const isQuoted = echo.words.length > 0 && other.text.includes(echo.said.toLowerCase());
  if (echo.evidence !== 'app') return here.cause === there.cause || isQuoted;
  // One function with two fingerprints for one cause has no name, and serves two routes.
  if (here.function === there.function) return here.cause !== there.cause && isQuoted;
  const name = here.function?.split('.').at(-1) ?? '';
  return here.cause === there.cause && new RegExp(`\\b${name.replace(/\W/g, '.')}\\b ?[(\n']`).test(other.entry.text);
}

/** Whether a message gives a cause of its own, as `could not save: disk full` does. */
export const givesCause = (said: string): boolean => wordsIn(causeIn(said)).length > 0;

/** A framework's own error for a 5xx, made only to be logged: its frames are the logger's. */
export const onlyReportsStatus = ({ identity, entry, said, words }: Report): boolean =>
  identity.trace === 'library' &&
  words.length === 0 &&
  !identity.upstream &&
  ((entry.status ?? 0) >= 500 || /\b5\d\d\b/.test(said));
