// One tool schema that a provider refuses fails every triage, and MCP servers write theirs in many dialects.
// So a model is shown a schema rebuilt from the keywords that all providers take. The server checks the rest.
import { z } from 'zod';
import { redactProse, redactSource } from '../text/redact.ts';

type Schema = Record<string, unknown>;

interface PortableSchema {
  schema: Schema;
  /** A model's input, under the server's own names. */
  restore(input: unknown): unknown;
}

const MAX_CHARS = 6000;
/** More than fit in those characters. It stops references that multiply. */
const MAX_PARTS = 1000;
/** The names that Claude takes: `page.size`, but not `$filter` or `ids[]`. */
const PLAIN_NAME = /^[\w.-]{1,64}$/;

const lenient = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const distinct = <T>(items: T[]): T[] => [...new Set(items)];
const record = z.record(z.string(), z.unknown());
const list = z.array(z.unknown()).min(1);
const size = z.int().min(0);
const typeName = z.enum(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
const scalar = z.union([z.string().transform((text) => redactSource(text)), z.number(), z.boolean(), z.null()]);

/** A keyword whose value is of another dialect is left out, like any keyword that is not here. */
const partSchema = z.object({
  type: lenient(z.union([typeName, z.array(typeName).min(1).transform(distinct)])),
  description: lenient(z.string().transform((text) => redactProse(text))),
  enum: lenient(z.array(scalar).min(1).transform(distinct)),
  const: lenient(scalar),
  default: lenient(scalar),
  format: lenient(z.string().regex(/^[\w-]+$/)),
  minimum: lenient(z.number()),
  maximum: lenient(z.number()),
  maxLength: lenient(size),
  minItems: lenient(size),
  maxItems: lenient(size),
  required: lenient(z.array(z.string())),
  properties: lenient(record),
  additionalProperties: lenient(record),
  items: lenient(z.union([record, list.transform((tuple) => ({ anyOf: tuple }))])),
  anyOf: lenient(list),
  oneOf: lenient(list),
  allOf: lenient(list),
  $ref: lenient(z.string()),
});

interface Built extends Schema {
  properties?: Record<string, Built>;
  required?: string[];
  anyOf?: Built[];
}

/** All of `parts` at once. Where two give one keyword, the later stands. */
function merge(parts: Built[]): Built {
  const properties = parts.flatMap((part) => Object.entries(part.properties ?? {}));
  const required = distinct(parts.flatMap((part) => part.required ?? []));
  return {
    ...Object.fromEntries(parts.flatMap(Object.entries).filter(([, value]) => value !== undefined)),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required }),
  };
}

/** What `#/$defs/Page` names in `root`. */
function resolve(root: unknown, reference: string): unknown {
  const [origin, ...path] = reference.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return origin === '#' ? path.reduce((at, key) => Object(at)[key], root) : undefined;
}

function renameKeys(value: unknown, names: Map<string, string>): unknown {
  if (Array.isArray(value)) return value.map((item) => renameKeys(item, names));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, at]) => [names.get(key) ?? key, renameKeys(at, names)]));
}

/** Undefined where the schema is too large to send at every step. */
export function portableSchema(offered: Schema): PortableSchema | undefined {
  const written = JSON.stringify(offered);
  const originals = new Map<string, string>();
  let parts = 0;

  /** `$filter` becomes `_filter`, or `_filter_2` where the schema has that name already. */
  function plainName(name: string): string {
    if (PLAIN_NAME.test(name)) return name;
    const stem = name.replace(/[^\w.-]|^$/g, '_').slice(0, 58);
    const isTaken = (alias: string): boolean =>
      written.includes(`"${alias}":`) || (originals.get(alias) ?? name) !== name;
    let alias = stem;
    for (let count = 2; isTaken(alias); count++) alias = `${stem}_${count}`;
    originals.set(alias, name);
    return alias;
  }

  /** References are written out. One that is among those being `followed` would never end, and takes anything. */
  function build(part: unknown, followed: string[]): Built {
    if (++parts > MAX_PARTS) return {};
    const keywords = partSchema.parse(record.safeParse(part).data ?? {});
    const { $ref, allOf = [], anyOf, oneOf, items, properties, additionalProperties, ...own } = keywords;
    const below = (inner: unknown): Built => build(inner, followed);
    const named = Object.entries(properties ?? {}).map(([name, inner]) => [plainName(name), below(inner)]);
    return merge([
      $ref && !followed.includes($ref) ? build(resolve(offered, $ref), [...followed, $ref]) : {},
      ...allOf.map(below),
      {
        ...own,
        required: own.required?.map(plainName),
        properties: properties && Object.fromEntries(named),
        additionalProperties: additionalProperties && below(additionalProperties),
        items: items && below(items),
        anyOf: (anyOf ?? oneOf)?.map(below),
      },
    ]);
  }

  // Claude takes no union at the top, so there each choice's inputs become optional ones.
  const { anyOf: choices = [], ...top } = build(offered, ['#']);
  const schema = merge([{ type: 'object' }, ...choices.map(({ properties }) => ({ properties })), top]);
  if (parts > MAX_PARTS || JSON.stringify(schema).length > MAX_CHARS) return undefined;
  return { schema, restore: (input) => renameKeys(input, originals) };
}
