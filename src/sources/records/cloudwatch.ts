import { asFields, type Fields, firstText, isFields, jsonText, type LogRecord } from './log-record.ts';
import { timeOf } from './time.ts';

export function isCloudWatchEvent(fields: Fields): boolean {
  return (fields['@message'] ?? fields.ingestionTime ?? fields.logStreamName) !== undefined;
}

/** A row of `get-query-results`, which lists `{field, value}` pairs, as one object. */
export function insightsRow(cells: unknown[]): Fields {
  return Object.fromEntries(cells.map(asFields).map(({ field, value }) => [firstText(field), value]));
}

/** An event of the CloudWatch Logs API, or a row of Logs Insights. */
export function readCloudWatchEvent(event: Fields): LogRecord | undefined {
  const message = event['@message'] ?? event.message;
  const text = isFields(message) ? jsonText(message) : message;
  if (typeof text !== 'string') return undefined;
  const group = firstText(event['@log'], event.logGroupName, event.logGroup);
  const instance = firstText(event['@logStream'], event.logStreamName, event.logStream);
  return {
    // Lambda ends every event with a newline, and writes the newlines inside it as carriage returns.
    text: text.replace(/\r\n?/g, '\n').trimEnd(),
    service: group && serviceOfLogGroup(group.replace(/^\d{12}:/, '')),
    at: timeOf(event['@timestamp'] ?? event.timestamp),
    isPrinted: true,
    context: { instance, requestId: firstText(event['@requestId']) },
    id: firstText(event.eventId, event['@ptr']),
    stream: [group, instance].join(' '),
  };
}

/** The last part of a group's name, but for the platforms that put something after the service. */
export function serviceOfLogGroup(name: string): string {
  return /^\/aws\/(?:apprunner|elasticbeanstalk)\/([^/]+)/.exec(name)?.[1] ?? name.split('/').findLast(Boolean) ?? name;
}
