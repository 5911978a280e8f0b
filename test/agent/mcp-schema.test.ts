import fc from 'fast-check';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { connectMcp } from '../../src/agent/mcp.ts';
import { portableSchema } from '../../src/agent/mcp-schema.ts';
import { createModel } from '../../src/app/models.ts';
import { checkSchema, startClaude } from '../stand-ins/claude.ts';
import { startMcpWithSchema } from '../stand-ins/mcp.ts';
import { replies } from '../stand-ins/model-script.ts';
import { BUG, call, DEFAULTS, triage } from './jobs.ts';

afterEach(() => void vi.unstubAllEnvs());

const text = { type: 'string' };

/** Claude triages with a tool of this schema, and calls it with `input`. */
async function triageWith(schema: object, input: object) {
  const docs = await startMcpWithSchema(schema);
  const claude = await startClaude(replies([{ calls: [call('search', input)] }, { calls: [BUG] }]));
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const mcp = await connectMcp([{ name: 'docs', url: docs.url, tools: ['search'], token: false }], log);
  onTestFinished(async () => void (await Promise.all([mcp.close(), docs.close(), claude.close()])));
  for (const [name, value] of Object.entries(claude.env)) vi.stubEnv(name, value);
  const run = await triage([], { model: await createModel('claude-haiku-5-5', DEFAULTS), extraTools: mcp.tools });
  expect(claude.refusals).toEqual([]);
  expect(run.end).toBe('submitted');
  return {
    shown: claude.requests[0].body.tools.find(({ name }) => name === 'search')?.input_schema,
    sent: docs.inputs,
  };
}

it.each([
  ["OpenAPI's keywords", { ...text, nullable: true, example: 'a', 'x-order': 1 }, text],
  ['a bound of draft 4', { type: 'number', maximum: 9, exclusiveMaximum: true }, { type: 'number', maximum: 9 }],
  ['a flag of draft 3', { ...text, required: true, description: 'Words.' }, { ...text, description: 'Words.' }],
  ['a tuple of draft 7', { type: 'array', items: [text] }, { type: 'array', items: { anyOf: [text] } }],
  ['a type of Python', { type: 'str', enum: ['a'] }, { enum: ['a'] }],
  ['a reference', { $ref: '#/definitions/Text', description: 'Words.' }, { ...text, description: 'Words.' }],
  ['a reference to nothing', { $ref: 'https://example.com/text.json' }, {}],
  ['a circle', { $ref: '#/definitions/List' }, { type: 'array', items: {} }],
])('mends %s', async (_, query, shown) => {
  const definitions = { Text: text, List: { type: 'array', items: { $ref: '#/definitions/List' } } };
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', properties: { query }, definitions };
  expect((await triageWith(schema, {})).shown).toEqual({ type: 'object', properties: { query: shown } });
});

it('shows odd names as plain ones, and gives the server its own back', async () => {
  const page = { type: 'array', items: { type: 'object', properties: { 'max size': text } } };
  const schema = { properties: { $filter: text, _filter: text, 'page[]': page }, required: ['$filter'] };
  const { shown, sent } = await triageWith(schema, { _filter_2: 'a', _filter: 'b', page__: [{ max_size: 'c' }] });
  expect(shown).toMatchObject({ properties: { _filter_2: text, _filter: text }, required: ['_filter_2'] });
  expect(sent).toEqual([{ $filter: 'a', _filter: 'b', 'page[]': [{ 'max size': 'c' }] }]);
});

it('keeps the inputs of a union at the top', async () => {
  const oneOf = [{ properties: { id: text }, required: ['id'] }, { properties: { title: text } }];
  const { shown } = await triageWith({ oneOf, allOf: [{ properties: { space: text }, required: ['space'] }] }, {});
  expect(shown).toEqual({ type: 'object', properties: { id: text, title: text, space: text }, required: ['space'] });
});

it('makes a schema that Claude takes out of any JSON', () => {
  const words =
    'type properties required items anyOf oneOf allOf enum const default $ref minimum maxLength description';
  const word = fc.constantFrom(
    ...`${words} additionalProperties string object # #/properties a[] __proto__`.split(' '),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(word, tie('value'), { maxKeys: 5 }),
    value: fc.oneof({ maxDepth: 4 }, word, fc.double(), tie('schema'), fc.array(tie('value'), { maxLength: 3 })),
  }));
  fc.assert(
    fc.property(schema, (offered) => {
      const portable = portableSchema(JSON.parse(JSON.stringify(offered)));
      if (portable) checkSchema(JSON.parse(JSON.stringify(portable.schema)));
    }),
  );
});

it('gives up on references that multiply', () => {
  const pair = (at: number) => ({ properties: { a: { $ref: `#/$defs/${at}` }, b: { $ref: `#/$defs/${at}` } } });
  const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [at, pair(at + 1)]));
  expect(portableSchema({ ...pair(0), $defs })).toBeUndefined();
});
