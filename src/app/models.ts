import type { GoogleAuth } from 'google-auth-library';
import type { connectMcp } from '../agent/mcp.ts';
import type { Tool } from '../agent/tool.ts';
import type { Config } from '../config/schema.ts';
import { readSecret } from '../config/secrets.ts';
import { claudeModel } from '../models/claude.ts';
import type { Model } from '../models/model.ts';
import { isClaude, priceOf } from '../models/prices.ts';
import type { Logger } from '../platform/logger.ts';
import { messageOf, UsageError } from '../text/errors.ts';

/** The caller's Google credentials and project. `keyVariable` names the other way to reach the model. */
async function signInToVertex(
  id: string,
  config: Config,
  keyVariable: string,
): Promise<{ googleAuth: GoogleAuth; project: string }> {
  const { GoogleAuth } = await import('google-auth-library');
  const projectId = config.project ?? (isClaude(id) ? process.env.ANTHROPIC_VERTEX_PROJECT_ID : undefined);
  const googleAuth = new GoogleAuth({ projectId, scopes: 'https://www.googleapis.com/auth/cloud-platform' });
  const client = await googleAuth.getClient().catch((error: unknown) => {
    const remedy = `Set ${keyVariable}, or run "gcloud auth application-default login" for Vertex AI.`;
    throw new UsageError(`Cannot sign in to ${id}: ${messageOf(error).split(/\.\s|\n/)[0]}. ${remedy}`);
  });
  const project = await googleAuth.getProjectId().catch(() => client.quotaProjectId);
  if (!project)
    throw new UsageError(`${id} on Vertex AI needs a project. Set GOOGLE_CLOUD_PROJECT, or ${keyVariable}.`);
  return { googleAuth, project };
}

async function gemini(id: string, config: Config): Promise<Model> {
  const { location, prices } = config.models;
  const apiKey = readSecret('GOOGLE_API_KEY') ?? readSecret('GEMINI_API_KEY');
  const price = priceOf(id, prices, !apiKey && location !== 'global');
  const access = apiKey
    ? { enterprise: false, apiKey }
    : { enterprise: true, location, project: (await signInToVertex(id, config, 'GEMINI_API_KEY')).project };
  const [{ GoogleGenAI }, { geminiModel }] = await Promise.all([
    import('@google/genai'),
    import('../models/gemini.ts'),
  ]);
  return geminiModel(new GoogleGenAI({ ...access, httpOptions: { baseUrl: config.endpoints.gemini } }), id, price);
}

async function claude(id: string, config: Config): Promise<Model> {
  const { location, prices } = config.models;
  const baseURL = config.endpoints.claude;
  const apiKey = readSecret('ANTHROPIC_API_KEY');
  const price = priceOf(id, prices, !apiKey && location !== 'global');
  if (apiKey) {
    const { Anthropic } = await import('@anthropic-ai/sdk');
    return claudeModel(new Anthropic({ apiKey, authToken: null, baseURL }), id, price);
  }
  const { googleAuth, project } = await signInToVertex(id, config, 'ANTHROPIC_API_KEY');
  const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
  return claudeModel(new AnthropicVertex({ googleAuth, projectId: project, region: location, baseURL }), id, price);
}

async function bedrockClaude(id: string, config: Config, aws: { region: string; roleArn?: string }): Promise<Model> {
  // Bedrock serves current models only through inference profiles.
  const profile = id.startsWith('claude') ? `global.anthropic.${id}` : id;
  const price = priceOf(id, config.models.prices, !profile.startsWith('global.'));
  const [{ AnthropicBedrock }, { awsCredentials }] = await Promise.all([
    import('@anthropic-ai/bedrock-sdk'),
    import('../platform/aws.ts'),
  ]);
  const credentials = awsCredentials({ ...aws, stsEndpoint: config.endpoints.sts });
  const client = new AnthropicBedrock({
    awsRegion: aws.region,
    baseURL: config.endpoints.claude,
    apiKey: aws.roleArn ? null : readSecret('AWS_BEARER_TOKEN_BEDROCK'),
    providerChainResolver: async () => credentials,
  });
  return claudeModel(client, profile, price);
}

/** Picks the provider by the id, the configuration and the keys at hand, and loads only its SDK. Calls no model. */
export async function createModel(id: string, config: Config): Promise<Model> {
  const { bedrock } = config.models;
  if (!isClaude(id)) return gemini(id, config);
  return bedrock ? bedrockClaude(id, config, bedrock) : claude(id, config);
}

/** The configured MCP servers' tools, connected to only when triage first needs them. */
export function lazyMcpTools(
  servers: Config['mcp'],
  log: Logger,
): { extraTools(): Promise<Tool[]>; close(): Promise<void> } {
  let connection: ReturnType<typeof connectMcp> | undefined;
  return {
    async extraTools() {
      if (servers.length === 0) return [];
      connection ??= import('../agent/mcp.ts').then((mcp) => mcp.connectMcp(servers, log));
      return (await connection).tools;
    },
    close: async () => (await connection)?.close(),
  };
}
