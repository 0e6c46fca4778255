import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { text } from 'node:stream/consumers';
import * as v2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const about = { name: 'test', version: '1' };

async function connected(client, Transport, url, token) {
  await client.connect(new Transport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }));
  return client;
}

/** The official clients, each as a function of the endpoint's URL and a token. */
export const CLIENTS = {
  'SDK v1': (url, token) => connected(new Client(about), StreamableHTTPClientTransport, url, token),
  'SDK v2': (url, token) => connected(new v2.Client(about), v2.StreamableHTTPClientTransport, url, token),
  'SDK v2 on 2026-07-28': (url, token) => {
    const client = new v2.Client(about, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    return connected(client, v2.StreamableHTTPClientTransport, url, token);
  },
};

export const toolOf = (name) => `test_run_${name}_v1`;

/** Sends one message by hand, in the form that `version` asks for. `id: null` makes it a notification. */
export function rpc(dev, method, params = {}, { version = '2025-11-25', id = 1, query = '', headers, ...init } = {}) {
  const modern = version === '2026-07-28';
  const _meta = {
    ...(modern && {
      'io.modelcontextprotocol/protocolVersion': version,
      'io.modelcontextprotocol/clientCapabilities': {},
    }),
    ...params._meta,
  };
  const routing = modern && { 'mcp-method': method, ...(params.name && { 'mcp-name': params.name }) };
  return dev.send(`/mcp${query}`, {
    method: 'POST',
    body: JSON.stringify({ jsonrpc: '2.0', id: id ?? undefined, method, params: { ...params, _meta } }),
    headers: { 'mcp-protocol-version': version, ...routing, ...headers },
    ...init,
  });
}

const same = (value) => value;

/** Passes each request to the origin that `pick` returns, with `headers` added, and text changed on each way. */
export async function startRelay(pick, { headers = {}, inward = same, outward = same } = {}) {
  const server = createServer(async (request, response) => {
    const { 'content-length': _sent, ...sent } = JSON.parse(inward(JSON.stringify(request.headers)));
    const options = { method: request.method, headers: { ...sent, ...headers }, agent: false };
    try {
      const body = inward(await text(request));
      const [reply] = await once(forward(pick() + request.url, options).end(body), 'response');
      const { 'content-length': _answered, ...answered } = reply.headers;
      response.writeHead(reply.statusCode, answered).end(outward(await text(reply)));
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
