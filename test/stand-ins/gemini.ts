// generateContent of the Gemini API and of Vertex AI, with their refusals and their implicit cache.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Content, GenerateContentConfig, Part, Tool } from '@google/genai';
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

interface Body extends Pick<GenerateContentConfig, 'toolConfig'> {
  systemInstruction: Content;
  tools: Tool[];
  contents: { role: string; parts: Part[] }[];
  generationConfig: GenerateContentConfig;
}

const MIN_CACHED_TOKENS = 4096;

const hash = (text: string) => createHash('sha256').update(text).digest('base64');

function textOf({ text, functionCall, functionResponse }: Part) {
  if (functionCall) return JSON.stringify(functionCall);
  return text ?? Object.values(functionResponse?.response ?? {}).join('\n');
}

function authenticate({ url = '', headers }: IncomingMessage) {
  const vertex =
    /^\/v1beta1\/projects\/[\w-]+\/locations\/[\w-]+\/publishers\/google\/models\/[\w.-]+:generateContent$/;
  if (vertex.test(url)) {
    if (headers.authorization !== `Bearer ${ACCESS_TOKEN}`) throw new Refused('Invalid credentials.', 401);
  } else if (!/^\/v1beta\/models\/[\w.-]+:generateContent$/.test(url)) throw new Refused(`No such path: ${url}`, 404);
  else if (headers['x-goog-api-key'] !== API_KEY) throw new Refused('API key not valid. Please pass a valid API key.');
}

function check({ contents, generationConfig }: Body, signatures: Set<string>) {
  const sampling = ['temperature', 'topP', 'topK'].find((name) => name in generationConfig);
  if (sampling) throw new Refused(`${sampling} is not supported by this model.`);
  if (contents.at(-1)?.role !== 'user') throw new Refused('The last turn must be from the user.');
  for (const [at, { parts }] of contents.entries()) {
    if (parts.length === 0) throw new Refused('contents.parts must not be empty.');
    const firstCall = parts.find((part) => part.functionCall);
    if (firstCall && !signatures.has(firstCall.thoughtSignature ?? '')) {
      throw new Refused('Function call is missing a thought_signature.');
    }
    const calls = contents[at - 1]?.parts.flatMap((part) => part.functionCall ?? []) ?? [];
    if (calls.length === 0 && !parts.some((part) => part.functionResponse)) continue;
    const answered = parts.map(({ functionResponse }) => `${functionResponse?.id} ${functionResponse?.name}`);
    if (answered.join() !== calls.map(({ id, name }) => `${id} ${name}`).join()) {
      throw new Refused('The turn must have one function response, with its id and name, for each function call.');
    }
  }
}

/**
 * How much of a prefix that was sent before is read from the cache. Google promises nothing. `patchy` is what one user
 * recorded for gemini-3-flash-preview (googleapis/python-genai#2064): whole blocks, and none from 9,000 to 17,000 tokens.
 */
const CACHES = {
  perfect: (repeated: number) => repeated,
  patchy(repeated: number, prompt: number) {
    const block = prompt < 9000 ? 2048 : 8192;
    return prompt >= 9000 && prompt < 17_000 ? 0 : repeated - (repeated % block);
  },
};
export type Cache = keyof typeof CACHES;

const refuse: Provider<Body>['refuse'] = ({ status, message, retrySeconds }) => {
  const retryInfo = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${retrySeconds}s` };
  return [{ error: { code: status, message, details: retrySeconds && [retryInfo] } }];
};

/** The longest prefix that an earlier request had too can come from the cache, if it is long enough. */
function account({ systemInstruction, tools, toolConfig, contents }: Body, cache: Set<string>, kind: Cache) {
  const opening = JSON.stringify([tools, toolConfig]) + systemInstruction.parts?.map(textOf).join('');
  let [prefix, prompt, repeated] = ['', 0, 0];
  for (const text of [opening, ...contents.flatMap(({ parts }) => parts.map(textOf))]) {
    prefix = hash(prefix + text);
    prompt += tokensOf(text);
    if (cache.has(prefix) && prompt >= MIN_CACHED_TOKENS) repeated = prompt;
    cache.add(prefix);
  }
  const cacheRead = CACHES[kind](repeated, prompt);
  return { input: prompt - cacheRead, cacheRead };
}

/** `env` reaches it with an API key and `vertexEnv` with Google credentials. `url` also suits `endpoints.gemini`. */
export async function startGemini(script: Script, kind: Cache = 'patchy') {
  const cache = new Set<string>();
  const signatures = new Set<string>();

  function answer(body: Body, scripted: Scripted) {
    const { output, cutOff } = outputOf(scripted, body.generationConfig.maxOutputTokens ?? 0);
    const usage = scripted.usage ?? { ...account(body, cache, kind), output };
    const thoughts = Math.min(scripted.thinking ?? 0, usage.output);
    const thoughtSignature = hash(`thought ${signatures.size}`);
    signatures.add(thoughtSignature);
    const calls = (scripted.calls ?? []).map(({ name, input }, at) => ({
      functionCall: { id: `call-${body.contents.length}-${at}`, name, args: input },
      ...(at === 0 && { thoughtSignature }),
    }));
    const parts = [...(scripted.text ? [{ text: scripted.text }] : []), ...calls];
    const finishReason = scripted.stopReason ?? (cutOff ? 'MAX_TOKENS' : 'STOP');
    return {
      candidates: [{ finishReason, ...(parts.length > 0 && { content: { role: 'model', parts } }) }],
      usageMetadata: {
        promptTokenCount: usage.input + usage.cacheRead,
        cachedContentTokenCount: usage.cacheRead || undefined,
        candidatesTokenCount: usage.output - thoughts || undefined,
        thoughtsTokenCount: thoughts || undefined,
      },
    };
  }

  function read(request: IncomingMessage, body: Body) {
    authenticate(request);
    check(body, signatures);
    return {
      stage: stageOf(body.tools.flatMap((tool) => tool.functionDeclarations?.map(({ name = '' }) => name) ?? [])),
      step: body.contents.filter(({ role }) => role === 'model').length,
      sent: body.contents.filter(({ role }) => role === 'user').map(({ parts }) => parts.map(textOf).join('\n')),
      maxOutput: body.generationConfig.maxOutputTokens ?? 0,
    };
  }

  const server = await serveModel({ read, answer, refuse }, script);
  return {
    ...server,
    env: { GEMINI_API_KEY: API_KEY, GOOGLE_GEMINI_BASE_URL: server.url },
    vertexEnv: { ...server.googleEnv, GOOGLE_VERTEX_BASE_URL: server.url },
  };
}
