// The Messages API of Anthropic, Vertex AI and Bedrock, with current models' refusals and the cache's accounting.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Ajv2020 } from 'ajv/dist/2020.js';
import {
  ACCESS_TOKEN,
  API_KEY,
  outputOf,
  type Provider,
  Refused,
  type Script,
  type Scripted,
  serveModel,
  stageOf,
  tokensOf,
} from './model-script.ts';

interface Block {
  type?: string;
  name?: string;
  text?: string;
  content?: string;
  id?: string;
  tool_use_id?: string;
  signature?: string;
  input_schema?: { properties?: object };
  cache_control?: unknown;
}

interface Body {
  model?: string;
  anthropic_version?: string;
  max_tokens: number;
  tool_choice?: { type: string };
  tools: Block[];
  system: Block[];
  messages: { role: string; content: Block[] }[];
}

const MIN_CACHED_TOKENS = 512;
const LOOK_BACK_BLOCKS = 20;

const hash = (text: string) => createHash('sha256').update(text).digest('base64');
const unmarked = ({ cache_control, ...block }: Block) => JSON.stringify(block);
const textOf = (block: Block) => (block.type === 'thinking' ? '' : (block.text ?? block.content ?? unmarked(block)));

function blocksOf({ tools, system, messages }: Body, turns = messages.length) {
  return [...tools, ...system, ...messages.slice(0, turns).flatMap(({ content }) => content)];
}

/** Thinking is signed together with all that came before it. */
const signatureAt = (body: Body, turn: number) => hash(blocksOf(body, turn).map(unmarked).join());

function authenticate({ url = '', headers }: IncomingMessage, body: Body) {
  const vertex = /\/projects\/[\w-]+\/locations\/[\w-]+\/publishers\/anthropic\/models\/[^/]+:rawPredict$/.test(url);
  const bedrock = /^\/model\/[^/]+\/invoke$/.test(url);
  if (!vertex && !bedrock && url !== '/v1/messages') throw new Refused(`No such path: ${url}`, 404);
  const signedIn = bedrock
    ? /^AWS4-HMAC-SHA256 Credential=\w+\/\d+\/[\w-]+\/bedrock\//.test(headers.authorization ?? '')
    : headers.authorization === `Bearer ${vertex ? ACCESS_TOKEN : API_KEY}`;
  if (!signedIn) throw new Refused('Invalid credentials.', 401);
  if ((vertex || bedrock) && (body.model || !body.anthropic_version)) throw new Refused('model: not permitted here');
  if (url.startsWith('/model/anthropic.')) throw new Refused('Retry with the ID of an inference profile.');
}

const validSchemas = new Set<string>();

/** Draft 2020-12 with no keyword of another dialect, no union at the top, and plain names. */
export function checkSchema(schema: NonNullable<Block['input_schema']>) {
  const text = JSON.stringify(schema);
  if (validSchemas.has(text)) return;
  try {
    new Ajv2020({ validateFormats: false, strictTypes: false, strictTuples: false }).compile(schema);
    if (/"nullable":(true|false)/.test(text)) throw new Error('nullable');
  } catch {
    throw new Refused('input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12');
  }
  if (['anyOf', 'oneOf', 'allOf'].some((union) => union in schema)) throw new Refused('input_schema: union at the top');
  if (Object.keys(schema.properties ?? {}).some((name) => !/^[\w.-]{1,64}$/.test(name))) {
    throw new Refused('input_schema.properties: Property keys should match pattern');
  }
  validSchemas.add(text);
}

const refuse: Provider<Body>['refuse'] = ({ message, retrySeconds }) => [
  { type: 'error', error: { type: 'api_error', message } },
  retrySeconds ? { 'retry-after': retrySeconds } : {},
];

function checkSettings(body: Body) {
  const extra = ['temperature', 'top_p', 'top_k', 'thinking', 'cache_control'].find((name) => name in body);
  if (extra) throw new Refused(`${extra}: not supported by this model`);
  if (body.tool_choice && body.tool_choice.type !== 'auto') throw new Refused('tool_choice: forcing is not supported');
  if (body.tools.some((tool) => 'strict' in tool)) throw new Refused('tools: strict is not allowed');
  for (const { input_schema = {} } of body.tools) checkSchema(input_schema);
  if (body.tools.some(({ name = '' }) => !/^[\w-]{1,64}$/.test(name))) throw new Refused('tools: bad name');
  if (blocksOf(body).filter((block) => block.cache_control).length > 4) throw new Refused('At most 4 breakpoints');
}

function checkHistory(body: Body) {
  if (body.messages.at(-1)?.role !== 'user') throw new Refused('This model does not support prefill');
  for (const [at, { role, content }] of body.messages.entries()) {
    if (content.length === 0 || content.some(({ text }) => text?.trim() === '')) throw new Refused('Empty content');
    if (content.some((block) => /\p{Surrogate}/u.test(textOf(block)))) throw new Refused('Lone surrogate');
    if (role === 'assistant' && content[0]?.signature !== signatureAt(body, at)) {
      throw new Refused(`messages.${at}: thinking is missing, or what came before it was changed`);
    }
    if (content.at(-1)?.type === 'thinking') {
      throw new Refused(`messages.${at}: The final block in an assistant message cannot be thinking`);
    }
    const calls = body.messages[at - 1]?.content.flatMap(({ id }) => id ?? []) ?? [];
    const answers = content.filter((block, index) => block.type === 'tool_result' || index < calls.length);
    if (answers.map((block) => block.tool_use_id).join() !== calls.join()) {
      throw new Refused(`messages.${at}: each tool_use needs a tool_result at the start of the next message`);
    }
  }
}

/** Each breakpoint writes its prefix, and reads the longest written one that ends within 20 blocks before it. */
function account(body: Body, cache: Set<string>) {
  let [key, tokens] = ['', 0];
  const prefixes = blocksOf(body).map((block) => {
    key = hash(key + unmarked(block));
    tokens += tokensOf(textOf(block));
    return { key, tokens, marked: block.cache_control !== undefined && tokens >= MIN_CACHED_TOKENS };
  });
  const inReach = (at: number) => prefixes.slice(at, at + LOOK_BACK_BLOCKS).some(({ marked }) => marked);
  const cacheRead = prefixes.findLast((prefix, at) => cache.has(prefix.key) && inReach(at))?.tokens ?? 0;
  const written = prefixes.filter(({ marked }) => marked);
  for (const prefix of written) cache.add(prefix.key);
  const cached = written.at(-1)?.tokens ?? 0;
  return { input: tokens - cached, cacheRead, cacheWrite: cached - cacheRead };
}

function read(request: IncomingMessage, body: Body) {
  authenticate(request, body);
  checkSettings(body);
  checkHistory(body);
  return {
    stage: stageOf(body.tools.map(({ name = '' }) => name)),
    step: body.messages.filter(({ role }) => role === 'assistant').length,
    sent: body.messages.filter(({ role }) => role === 'user').map(({ content }) => content.map(textOf).join('\n')),
    maxOutput: body.max_tokens,
  };
}

/** `env` reaches it with an API key, `vertexEnv` with Google credentials and `bedrockEnv` with AWS ones. */
export async function startClaude(script: Script) {
  const cache = new Set<string>();

  function answer(body: Body, scripted: Scripted) {
    const { output, cutOff } = outputOf(scripted, body.max_tokens);
    const usage = scripted.usage ?? { ...account(body, cache), output };
    const turn = body.messages.length;
    const calls = (scripted.calls ?? []).map((call, at) => ({ type: 'tool_use', id: `toolu_${turn}_${at}`, ...call }));
    return {
      type: 'message',
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: '', signature: signatureAt(body, turn) },
        ...(scripted.text === undefined ? [] : [{ type: 'text', text: scripted.text }]),
        ...calls,
      ],
      stop_reason: scripted.stopReason ?? (cutOff ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn'),
      usage: {
        input_tokens: usage.input,
        cache_read_input_tokens: usage.cacheRead,
        cache_creation_input_tokens: usage.cacheWrite,
        output_tokens: usage.output,
      },
    };
  }

  const server = await serveModel({ read, answer, refuse }, script);
  return {
    ...server,
    env: { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: server.url },
    vertexEnv: { ...server.googleEnv, ANTHROPIC_VERTEX_BASE_URL: `${server.url}/v1` },
    bedrockEnv: {
      AWS_ACCESS_KEY_ID: 'standin',
      AWS_SECRET_ACCESS_KEY: 'unused',
      ANTHROPIC_BEDROCK_BASE_URL: server.url,
    },
  };
}
