import { compileRe2 } from '../google/filter.ts';

export interface LogEvent {
  message: string;
  at: number;
  receivedAt: number;
  stream?: string;
}

const LIKE = String.raw`@message like /((?:[^/\\\n]|\\.)*)/`;
const COMMAND = new RegExp(
  String.raw`(?:fields @timestamp, @message, @logStream, @requestId|filter toMillis\(@timestamp\) < (?<before>\d+)|(?<filter>filter ${LIKE}(?: or ${LIKE})*)|(?<sort>sort @timestamp asc)|limit (?<limit>\d+)|(?<pattern>pattern @message$))(?: \| |$)`,
  'y',
);

/** Like the real command, this makes one pattern of events that differ only in words with digits. */
function patterns(events: LogEvent[], samples: number) {
  const found = new Map<string, LogEvent[]>();
  for (const event of events) {
    const pattern = event.message.replace(/[\w.:-]*\d[\w.:-]*/g, '<*>');
    if (!found.get(pattern)?.push(event)) found.set(pattern, [event]);
  }
  return [...found].map(([pattern, own]) => {
    const raw = own.slice(0, samples).map(({ message, at }) => ({ logEvent: message, logTimestamp: at }));
    const row = { '@pattern': pattern, '@sampleCount': String(own.length) };
    return samples > 0 ? { ...row, '@logSamples': JSON.stringify(raw) } : row;
  });
}

/** A simulation of the few Logs Insights commands in use. Anything else is a malformed query. */
export function runQuery(query: string, all: LogEvent[], samples: number) {
  let events = all;
  let most = 10_000;
  for (let position = 0; position < query.length; position = COMMAND.lastIndex) {
    COMMAND.lastIndex = position;
    const command = COMMAND.exec(query)?.groups;
    if (!command) throw Object.assign(new Error(query.slice(position)), { name: 'MalformedQueryException' });
    const { before, filter, sort, limit, pattern } = command;
    if (pattern) return { rows: patterns(events, samples), matched: events.length };
    if (before) events = events.filter(({ at }) => at < Number(before));
    if (sort) events = events.toSorted((a, b) => a.at - b.at);
    if (limit) most = Number(limit);
    if (filter) {
      const regexes = [...filter.matchAll(new RegExp(LIKE, 'g'))].map((like) => compileRe2(like[1] as string));
      events = events.filter(({ message }) => regexes.some((regex) => regex.test(message)));
    }
  }
  const rows = events.slice(0, most).map(({ message, at, stream = 'stream' }) => ({
    '@logStream': stream,
    '@timestamp': new Date(at).toISOString().replace('T', ' ').replace('Z', ''),
    '@message': message,
  }));
  return { rows, matched: events.length };
}
