import { withoutPrefix } from '../prefix.ts';
import { type Cause, type Language, sections } from './language.ts';
import { moduleOf } from './place.ts';

const FRAME = /(?<![^\s"[])((?:\w:)?[^\s:"[]+|<internal:\w+>):(\d+):in [`']([^']{1,200})'(: )?/;
const LIBRARY = /\/gems\/|\/lib\/ruby\/|\/vendor_ruby\/|\/rubygems|^<internal:|^\/var\/runtime\//;
/** The method that a template is compiled to at each boot: `_app_views_rooms_show_html_erb__1843920011_47200`, `__tilt_8240`. */
const TEMPLATE_METHOD = /__\d+_\d+$|__tilt_\d+$/;
/** The code and the suggestions that Ruby appends to a message. */
const HINTS = /\n\n.*\n *\^+|\nDid you mean\?[ \w?!@:]*(?:\n {15}[\w?!@:]+)*(?<![ :])/g;
/** The ways in which the interpreter, `inspect` and loggers join a class and a message, the surest first. */
const HEADERS = [
  /^(?<message>.*) \((?<type>[A-Z]\w*(?:::\w+)+|[A-Z][a-z]+[A-Z]\w*|[A-Z]+Error)\)$/,
  /(?<![\w:])(?<type>(?:[A-Z]\w*::){0,9}[A-Z]\w*(?:Error|Exception))(?:: | \(| - )(?<message>.*)/,
  /(?<![\w:])(?<type>[A-Z]\w*(?:::\w+){1,9}|[A-Z][a-z]+[A-Z]\w*)(?:: | \(| - )(?<message>.*)/,
  /^(?<message>.*) \((?<type>[A-Z][a-z]+)\)$/,
  /(?<=^|: |- )(?<type>[A-Z][a-z]+)(?:: | \(| - )(?<message>.*)/,
];

function causeOf(header: string[], stack: string[]): Cause {
  const text = header.join('\n');
  const lines = (/\^|Did you/.test(text) ? text.replace(HINTS, '').split('\n') : header).filter(
    (line) => line.trim() !== '',
  );
  for (const pattern of HEADERS) {
    const { type, message = '' } = lines.map((line) => pattern.exec(line)).findLast(Boolean)?.groups ?? {};
    if (type) return { type, message: withoutPrefix(message).replace(/\)?:$/, ''), stack };
  }
  return { message: withoutPrefix(lines.at(-1) ?? ''), stack };
}

function causeIn(section: string[]): Cause {
  const found = section.findIndex((line) => FRAME.test(line));
  const first = found < 0 ? section.length : found;
  const frame = FRAME.exec(section[first] ?? '');
  const stack = section.slice(first).filter((line) => line.includes(':in '));
  if (!frame?.[4]) return causeOf([...section.slice(0, first), frame?.input.slice(0, frame.index) ?? ''], stack);
  // The interpreter puts the message behind the first frame.
  return causeOf([frame.input.slice(frame.index + frame[0].length)], stack);
}

function causesIn(lines: string[], marked: number): Cause[] {
  const startsCause = (line: string): boolean =>
    line.startsWith('Caused by') || (line.includes("': ") && FRAME.test(line));
  const [first = [], ...causes] = sections(lines.slice(marked), startsCause);
  return [[...lines.slice(0, marked), ...first], ...causes].map(causeIn).reverse();
}

export const ruby: Language = {
  marker: /:\d+:in [`'][^']{1,200}'/,

  causes(lines, marked) {
    // On a terminal, and on request, the error comes last.
    if (/^\s*\d+: from /.test(lines[marked] ?? '')) return causesIn(lines.slice(marked).reverse(), 0);
    return causesIn(lines, marked);
  },

  frameAt(stack, index) {
    const [, path, line, name = ''] = FRAME.exec(stack[index] ?? '') ?? [];
    if (!path) return undefined;
    // A method written in C is printed with the place of its caller.
    const isNative = !name.includes(' in ') && stack[index + 1]?.includes(`${path}:${line}:in `);
    return { path, line: Number(line), function: name, inApp: !isNative && !LIBRARY.test(path) };
  },

  nameOf({ path, function: name = '' }) {
    return TEMPLATE_METHOD.test(name) ? moduleOf(path) : `${moduleOf(path)}.${name.replace(/^.* in /, '')}`;
  },

  isNameless: ({ function: name = '' }) => /^block .{0,20}in </.test(name),
};
