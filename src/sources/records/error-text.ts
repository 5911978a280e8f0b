import { asFields, type Fields, firstText, isFields } from './log-record.ts';

const MAX_CAUSES = 8;

/** An error field of any logger, written out as its language would print it. */
export function errorText(value: unknown, depth = 0): string | undefined {
  if (Array.isArray(value)) return listText(value);
  if (!isFields(value) || depth > MAX_CAUSES) return firstText(value);
  const type = firstText(value.type, value.name, value.class, value.kind, value.errorType, value.exception_class);
  const message = firstText(value.message, value.msg, value.errorMessage, value.exception_message);
  const stack = errorText(
    value.stack ?? value.stack_trace ?? value.stacktrace ?? value.stackTrace ?? value.extendedStackTrace,
    depth + 1,
  );
  const place = firstText(value.file);
  const head = [type, message].filter(Boolean).join(': ') + (place ? ` in ${place}` : '');
  // pino adds the causes' messages to the error's own, each behind a colon.
  const isWhole = stack?.includes(message?.split(': ', 1)[0] ?? type ?? '');
  const own = [isWhole ? '' : head, stack, ...(stack ? propertiesOf(value) : [])].filter(Boolean).join('\n');
  const cause = errorText(value.cause ?? value.previous, depth + 1);
  return firstText(cause && !own.includes(cause) ? `${own}\nCaused by: ${cause}` : own);
}

/** The properties that say which failure it was, as Node prints them below a stack. */
function propertiesOf({ status, statusCode, code }: Fields): string[] {
  const number = status ?? statusCode;
  return [typeof number === 'number' ? `  status: ${number}` : '', typeof code === 'string' ? `  code: '${code}'` : ''];
}

/** Lambda lists a stack's lines; structlog lists exceptions, the outermost first; zerolog and log4j list frames. */
function listText(items: unknown[]): string | undefined {
  if (items.some((item) => isFields(item) && 'exc_type' in item)) {
    return items
      .map(asFields)
      .map(pythonTraceback)
      .reverse()
      .join('\n\nThe above exception was the direct cause of the following exception:\n\n');
  }
  return firstText(
    items.flatMap((item) => (isFields(item) ? frameText(item) : firstText(item)?.trimEnd()) ?? []).join('\n'),
  );
}

const scalar = (value: unknown): string => (typeof value === 'object' ? '' : String(value ?? ''));

function frameText({ func, source, class: owner, method, file, line }: Fields): string | undefined {
  if (func !== undefined) return `${scalar(func)}\n\t${scalar(source)}:${scalar(line)}`;
  if (method !== undefined) return `\tat ${scalar(owner)}.${scalar(method)}(${scalar(file)}:${scalar(line)})`;
  return undefined;
}

function pythonTraceback({ exc_type: type, exc_value: message, frames }: Fields): string {
  const lines = (Array.isArray(frames) ? frames : [])
    .map(asFields)
    .map(({ filename, lineno, name }) => `  File "${scalar(filename)}", line ${scalar(lineno)}, in ${scalar(name)}`);
  return ['Traceback (most recent call last):', ...lines, `${scalar(type)}: ${scalar(message)}`].join('\n');
}
