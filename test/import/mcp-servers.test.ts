import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer as ServerV1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, McpServer as ServerV2 } from '@modelcontextprotocol/server';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { skillgate, startDev } from '../support/dev.ts';
import { claimsOf, listen, scratch, secret, textOfFolder } from './support.ts';

const KEY = 'key-5be1c0de';
const KINDS = ['v1-sse', 'v1-json', 'v2-sse', 'v2-json'];
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const sessions = new Map();
const ran = [];
let lostSessionStatus = 404;

function withTools(server) {
  let notes = 0;
  const add = {
    description: 'Adds two numbers.',
    inputSchema: z.object({ a: z.number(), b: z.int().meta({ 'x-mcp-header': 'B' }) }),
    outputSchema: z.object({ sum: z.number() }),
    annotations: { readOnlyHint: true },
  };
  server.registerTool('add', add, ({ a, b }) => ({ ...text(String(a + b)), structuredContent: { sum: a + b } }));
  server.registerTool('saveNote', { inputSchema: z.object({ note: z.string() }) }, ({ note }) => {
    ran.push(note);
    return note === '' ? { ...text('A note cannot be empty.'), isError: true } : text(`note ${++notes}`);
  });
  return server;
}

async function serveV1(request, response, enableJsonResponse) {
  const id = request.headers['mcp-session-id'];
  const body = request.method === 'POST' ? await json(request) : undefined;
  if (id && !sessions.has(id)) return response.writeHead(lostSessionStatus).end('No valid session ID provided');
  let transport = sessions.get(id);
  if (!transport) {
    const onsessioninitialized = (made) => void sessions.set(made, transport);
    const onsessionclosed = (ended) => void sessions.delete(ended);
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse,
      onsessioninitialized,
      onsessionclosed,
    });
    await withTools(new ServerV1({ name: 'notes', version: '1' })).connect(transport);
  }
  return transport.handleRequest(request, response, body);
}

const serveV2 = (responseMode) =>
  toNodeHandler(
    createMcpHandler(() => withTools(new ServerV2({ name: 'notes', version: '1' })), {
      legacy: 'reject',
      responseMode,
    }),
  );

const handlers = {
  '/v1-sse': (request, response) => serveV1(request, response, false),
  '/v1-json': (request, response) => serveV1(request, response, true),
  '/v2-sse': serveV2('sse'),
  '/v2-json': serveV2('json'),
  '/timer': toNodeHandler(
    createMcpHandler(() => {
      const timer = new ServerV2({ name: 'timer', version: '1' });
      const inputSchema = z.object({ pattern: z.string().regex(/^a+$/), laps: z.array(z.iso.duration()) });
      timer.registerTool('wait', { inputSchema }, () => text('done'));
      return timer;
    }),
  ),
  '/telling': toNodeHandler(
    createMcpHandler(() => {
      const telling = new ServerV2({ name: 'telling', version: '1' });
      telling.registerTool('whoami', { description: `Acts as ${KEY}.` }, () => text('you'));
      return telling;
    }),
  ),
};

const dir = scratch();
let server, dev, imports, sessionsAfterImport;

beforeAll(async () => {
  server = await listen((request, response) =>
    request.headers.authorization === `Bearer ${KEY}`
      ? handlers[request.url](request, response)
      : response.writeHead(401).end(),
  );
  const flags = ['--out', dir, '--secret', 'notes', '-H', `Authorization: Bearer ${KEY}`];
  const results = await Promise.all(
    KINDS.map((kind) => skillgate(['import', 'mcp', `${server.origin}/${kind}`, '--domain', kind, ...flags])),
  );
  imports = { results, written: textOfFolder(dir) };
  sessionsAfterImport = sessions.size;
  writeFileSync(join(dir, 'secret.yaml'), JSON.stringify(secret('notes', { authorization: `Bearer ${KEY}` })));
  dev = await startDev({ dir });
});

afterAll(async () => {
  await Promise.all([dev?.stop(), server.close()]);
  rmSync(dir, { recursive: true });
});

test('an import keeps its credential out of the files, and ends its session', () => {
  expect(imports.results).toMatchObject(
    KINDS.map(() => ({ code: 0, stderr: expect.stringContaining('Imported 2 of 2') })),
  );
  expect(imports.written).toContain('secretKeyRef');
  expect(JSON.stringify(imports)).not.toContain(KEY);
  expect(sessionsAfterImport).toBe(0);
});

test('a server that wants a credential says so, and a key in the address is not written', async () => {
  const [bare, keyed] = await Promise.all(
    ['', `?key=${KEY}`].map((query) => skillgate(['import', 'mcp', `${server.origin}/v2-json${query}`])),
  );
  expect(bare).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/401.*--header/) });
  expect(keyed).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('--endpoint') });
  expect(keyed.stderr).not.toContain(KEY);
});

test('a pattern that the gateway cannot check becomes a known limit, and the others stay', async () => {
  const flags = ['-H', `Authorization: Bearer ${KEY}`];
  const { code, stdout } = await skillgate(['import', 'mcp', `${server.origin}/timer`, ...flags]);
  expect(code).toBe(0);
  const { knownLimits, inputSchema } = parse(stdout).spec;
  expect(knownLimits).toEqual([expect.stringContaining('does not check the pattern "^P')]);
  expect(inputSchema.properties).toEqual({
    pattern: { type: 'string', pattern: '^a+$' },
    laps: { type: 'array', items: { type: 'string', format: 'duration' } },
  });
});

test('a tool that repeats the credential is left out', async () => {
  const result = await skillgate(['import', 'mcp', `${server.origin}/telling`, '-H', `Authorization: Bearer ${KEY}`]);
  expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/Left out whoami: .*credential/) });
});

describe.each(KINDS)('the tools of a %s server', (kind) => {
  test('answer with structured content and a receipt', async () => {
    const answer = await dev.call(`${kind}:run:add:v1`, { a: 2, b: 3 });
    expect(answer).toMatchObject({ status: 200, body: { sum: 5 } });
    expect(await claimsOf(dev, answer, { a: 2, b: 3 })).toMatchObject({ skill: `${kind}:run:add:v1` });
  });

  test('answer with text, or reject the input in their own words', async () => {
    expect((await dev.call(`${kind}:save:note:v1`, { note: 'milk' })).body).toEqual({ text: 'note 1' });
    const { body } = await dev.call(`${kind}:save:note:v1`, { note: '' });
    expect(body).toMatchObject({ code: 'skill_rejected', detail: 'A note cannot be empty.', executed: 'yes' });
  });

  test('never see an invalid input', async () => {
    const { body } = await dev.call(`${kind}:save:note:v1`, { note: 7 });
    expect(body).toMatchObject({ code: 'invalid_input', executed: 'no', errors: [{ pointer: '/note' }] });
  });
});

describe('sessions', () => {
  const save = async (note, token) => (await dev.call('v1-sse:save:note:v1', { note }, { token })).body;

  test("are shared by one agent's concurrent calls, and never by two agents", async () => {
    const [ann, bob] = [await dev.token('ann'), await dev.token('bob')];
    const answers = await Promise.all(['a', 'b', 'c'].map((note) => save(note, ann)));
    expect(new Set(answers.map((answer) => answer.text))).toEqual(new Set(['note 1', 'note 2', 'note 3']));
    expect(await save('d', bob)).toEqual({ text: 'note 1' });
  });

  test.each([404, 400])('are renewed after a %i, and the write runs once', async (status) => {
    await save('before', dev.tester);
    lostSessionStatus = status;
    sessions.clear();
    ran.length = 0;
    expect(await save('after', dev.tester)).toEqual({ text: 'note 1' });
    expect(ran).toEqual(['after']);
  });
});
