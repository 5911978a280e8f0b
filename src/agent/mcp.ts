import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Tool as OfferedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { Refusal } from '../code/workspace.ts';
import { SECOND } from '../config/durations.ts';
import type { Config } from '../config/schema.ts';
import { requireSecret, secretVariable } from '../config/secrets.ts';
import type { Logger } from '../platform/logger.ts';
import { withTimeout } from '../platform/retry.ts';
import { truncate } from '../text/clip.ts';
import { messageOf } from '../text/errors.ts';
import { redact, redactProse } from '../text/redact.ts';
import { portableSchema } from './mcp-schema.ts';
import type { Tool } from './tool.ts';
import { untrusted } from './untrusted.ts';

type Server = Config['mcp'][number];

interface McpTools {
  tools: Tool[];
  /** A line for each server or listed tool that cannot be used. */
  failures: string[];
  close(): Promise<void>;
}

const TIMEOUT = 15 * SECOND;
const MAX_RESULT_CHARS = 6000;
const MAX_DESCRIPTION_CHARS = 500;
const MAX_PAGES = 20;
const OWN_TOOLS = ['list_dir', 'read_file', 'grep', 'edit_file', 'write_file', 'submit_triage'];

const textual = z.object({ text: z.string().optional() });
const resultSchema = z.object({
  content: z.array(textual.extend({ resource: textual.optional() })).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

/** A tool keeps its name unless that is taken. Only the configuration decides, so an outage renames nothing. */
function nameOf(tool: string, server: Server, servers: readonly Server[]): string {
  const taken = OWN_TOOLS.includes(tool) || servers.some((other) => other !== server && other.tools.includes(tool));
  return (taken ? `${server.name}_${tool}` : tool).replace(/[^\w-]|^[\d-]/g, '_').slice(0, 64);
}

async function callTool(client: Client, name: string, input: unknown): Promise<string> {
  const request = { name, arguments: z.looseObject({}).parse(input ?? {}) };
  const result = resultSchema.parse(await client.callTool(request, undefined, { timeout: TIMEOUT }));
  const texts = result.content.flatMap(({ text, resource }) => text ?? resource?.text ?? []);
  const text = texts.join('\n') || JSON.stringify(result.structuredContent ?? 'The result holds no text.');
  if (result.isError) throw new Error(text);
  return text;
}

async function listTools(client: Client, cursor?: string, page = 1): Promise<OfferedTool[]> {
  const { tools, nextCursor } = await client.listTools({ cursor }, { timeout: TIMEOUT });
  return nextCursor && page < MAX_PAGES ? [...tools, ...(await listTools(client, nextCursor, page + 1))] : tools;
}

async function connect(client: Client, server: Server): Promise<OfferedTool[]> {
  const { StreamableHTTPClientTransport } = await import('@modelcontextprotocol/sdk/client/streamableHttp.js');
  const headers = new Headers();
  if (server.token) headers.set('authorization', `Bearer ${requireSecret(secretVariable('mcp', server.name))}`);
  const transport = new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } });
  await withTimeout('Connecting', client.connect(transport), TIMEOUT);
  return listTools(client);
}

function bridge(client: Client, offered: OfferedTool, name: string): Tool | undefined {
  const portable = portableSchema(offered.inputSchema);
  if (!portable) return undefined;
  const description = truncate(redactProse(offered.description ?? name), MAX_DESCRIPTION_CHARS);
  const run: Tool['run'] = async (input) => {
    const text = await callTool(client, offered.name, portable.restore(input)).catch((error: unknown) => {
      throw new Refusal(untrusted(messageOf(error), MAX_DESCRIPTION_CHARS));
    });
    return { text: untrusted(text, MAX_RESULT_CHARS, redactProse) };
  };
  return { name, description, inputSchema: portable.schema, run };
}

async function openServer(server: Server, servers: readonly Server[]): Promise<McpTools> {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const client = new Client({ name: 'logmend', version: '1' });
  const opened: McpTools = { tools: [], failures: [], close: () => client.close() };
  try {
    const offered = await connect(client, server);
    for (const wanted of new Set(server.tools)) {
      const found = offered.find(({ name }) => name === wanted);
      const tool = found && bridge(client, found, nameOf(wanted, server, servers));
      if (tool) opened.tools.push(tool);
      else opened.failures.push(`${server.name}: ${wanted} ${found ? 'has too large a schema' : 'is not offered'}`);
    }
  } catch (error) {
    opened.failures.push(`${server.name}: ${truncate(redact(messageOf(error)), MAX_DESCRIPTION_CHARS)}`);
  }
  return opened;
}

/** The allowlisted tools of every server that answers, in the configuration's order. It never throws for a server. */
export async function connectMcp(servers: Config['mcp'], log: Logger): Promise<McpTools> {
  const opened = await Promise.all(servers.map((server) => openServer(server, servers)));
  const failures = opened.flatMap((server) => server.failures);
  for (const failure of failures) log.warn('MCP tools unavailable', { failure });
  return {
    tools: opened.flatMap((server) => server.tools),
    failures,
    close: async () => {
      await Promise.allSettled(opened.map((server) => server.close()));
    },
  };
}
