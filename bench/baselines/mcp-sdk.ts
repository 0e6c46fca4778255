// A stateless server on the official MCP SDK, with one tool that forwards to the skill through undici.
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { request } from 'undici';
import { z } from 'zod';
import { serveGuarded, SKILL_URL } from './guarded-app.ts';

const inputSchema = z.object({ grams: z.int().positive(), from: z.string(), to: z.string() });

async function quote(parcel: z.output<typeof inputSchema>) {
  const headers = { 'content-type': 'application/json' };
  const { body } = await request(SKILL_URL, { method: 'POST', headers, body: JSON.stringify(parcel) });
  const text = await body.text();
  return { structuredContent: JSON.parse(text), content: [{ type: 'text' as const, text }] };
}

function createServer(): McpServer {
  const server = new McpServer({ name: 'quotes', version: '1.0.0' });
  server.registerTool('quote', { inputSchema }, quote);
  return server;
}

const handle = toNodeHandler(createMcpHandler(createServer));
await serveGuarded((app) => app.post('/mcp', (incoming, response) => handle(incoming, response, incoming.body)));
