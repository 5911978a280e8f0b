// A real MCP server, from the protocol's own SDK, over Streamable HTTP on loopback.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { sendJson, serve } from '../support/http.ts';

/** Serves a new `server()` for each request, as a stateless MCP server does. */
async function serveMcp(server: () => Pick<Server, 'connect' | 'close'>, token?: string) {
  const http = await serve(async (request, response, body) => {
    if (token && request.headers.authorization !== `Bearer ${token}`) return sendJson(response, 401, {});
    if (request.method !== 'POST') return sendJson(response, 405, {});
    const opened = server();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on('close', () => opened.close());
    await opened.connect(transport);
    await transport.handleRequest(request, response, JSON.parse(body.toString()));
  });
  return { url: `${http.url}/mcp`, close: http.close };
}

/** Each tool takes `{query}` and answers with text. One that throws answers with an error. */
export async function startMcp(
  tools: Record<string, (query: string) => string | Promise<string>>,
  { token }: { token?: string } = {},
) {
  const calls: { name: string; query: string }[] = [];
  const http = await serveMcp(() => {
    const server = new McpServer({ name: 'docs', version: '1.0.0' });
    for (const [name, answer] of Object.entries(tools)) {
      server.registerTool(
        name,
        { description: `The ${name} tool.`, inputSchema: { query: z.string() } },
        async ({ query }) => {
          calls.push({ name, query });
          return { content: [{ type: 'text', text: await answer(query) }] };
        },
      );
    }
    return server;
  }, token);
  return { ...http, calls };
}

/** Offers one tool, `search`, whose schema is as given, valid or not. */
export async function startMcpWithSchema(schema: object) {
  const inputs: unknown[] = [];
  const http = await serveMcp(() => {
    const server = new Server({ name: 'docs', version: '1.0.0' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: [{ name: 'search', inputSchema: { ...schema, type: 'object' as const } }],
    }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      inputs.push(params.arguments);
      return { content: [{ type: 'text', text: 'Found.' }] };
    });
    return server;
  });
  return { ...http, inputs };
}
