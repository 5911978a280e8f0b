// Records in which a collector passes on what a program printed.
import { levelOf } from '../../grouping/levels.ts';
import { asFields, type Fields, firstText, type LogRecord, type Piece } from './log-record.ts';
import { timeOf } from './time.ts';

/** A record of Docker's json-file driver, or of a Fluent collector that passes one on. */
export function readDockerRecord(fields: Fields): Piece | undefined {
  const { log, stream, time } = fields;
  if (typeof log !== 'string' || fields.message !== undefined) return undefined;
  const pod = asFields(fields.kubernetes);
  const text = log.replace(/\r?\n$/, '');
  const instance = firstText(pod.pod_name, fields.container_id);
  return {
    text,
    isPrinted: true,
    // Docker cuts lines at 16 KiB. Collectors drop the newline of every line, so its absence there means nothing.
    isCut: text === log && fields.kubernetes === undefined && fields.container_id === undefined && stream !== undefined,
    service: firstText(asFields(pod.labels).app, pod.container_name, fields.container_name),
    at: timeOf(time ?? fields['@timestamp'] ?? fields.date),
    context: { instance },
    stream: [instance, firstText(stream, fields.source)].join(' '),
  };
}

/** A record of `journalctl -o json`. */
export function readJournalRecord(fields: Fields): LogRecord | undefined {
  const { MESSAGE: message, __REALTIME_TIMESTAMP: time } = fields;
  if (time === undefined) return undefined;
  // A message with a control character in it, such as a colour, comes as a list of bytes.
  const isBytes = Array.isArray(message) && message.every((byte) => typeof byte === 'number');
  const service = firstText(fields.CONTAINER_NAME, fields.SYSLOG_IDENTIFIER, fields._COMM);
  // All that a service prints gets one priority, which says nothing of a line.
  const isGuess = fields.PRIORITY === '6' || fields.CONTAINER_ID !== undefined;
  return {
    text: isBytes ? Buffer.from(message).toString() : (firstText(message) ?? ''),
    isPrinted: true,
    level: isGuess ? undefined : levelOf(fields.PRIORITY),
    // systemd speaks of a unit that died in its own name.
    service: (service === 'systemd' && firstText(fields.UNIT, fields.USER_UNIT)?.replace(/\.service$/, '')) || service,
    at: timeOf(time),
    context: { instance: firstText(fields._HOSTNAME) },
    id: firstText(fields.__CURSOR),
    stream: [firstText(fields._HOSTNAME), service, firstText(fields._PID)].join(' '),
  };
}
