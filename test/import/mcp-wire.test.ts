import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { skill, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';

const BIG = '9007199254740993';
const image = { type: 'image', data: 'AA==', mimeType: 'image/png' };
const result = (value) => (id) => ({ jsonrpc: '2.0', id, result: value });
const words = (text) => ({ content: [{ type: 'text', text }] });
const stream =
  (events) =>
  (id, { response }) => {
    response.setHeader('content-type', 'text/event-stream; charset=utf-8');
    return events(id);
  };

/** Sends progress, then the result in two pieces, then the start of another event, and never ends the stream. */
const lingering =
  (eol, last = () => {}) =>
  async (id, { response }) => {
    const event = (message) => `data: ${JSON.stringify(message)}${eol}${eol}`;
    const answer = event(result({ structuredContent: { text: 'déjà' } })(id));
    response.setHeader('content-type', 'text/event-stream');
    response.write(event({ method: 'notifications/progress' }) + answer.slice(0, 30));
    await sleep(60);
    response.write(`${answer.slice(30)}data: {"method":`, () => last(response));
  };

/** How each server answers `tools/call`. */
const ANSWERS = {
  exact: stream(
    (id) =>
      `id: 0\r\ndata:\r\n\r\n: comment\r\ndata: {"jsonrpc":"2.0","id":${id},\r\ndata:"result":{"structuredContent":{"n":${BIG}}}}\r\n\r\n` +
      `data: {"jsonrpc":"2.0","id":${id},"method":"ping"}\r\n\r\n`,
  ),
  'json-text': result(words(`{"n": ${BIG}}`)),
  prose: result(words('Please sign in')),
  picture: result({ content: [{ type: 'text', text: 'A cat' }, image], structuredContent: null }),
  gone: result({ ...words('MCP error -32602: Tool gone not found'), isError: true }),
  broken: (id) => ({ jsonrpc: '2.0', id, error: { code: -32603, message: 'disk full' } }),
  asking: result({ resultType: 'input_required' }),
  silent: stream(() => 'data: {"jsonrpc":"2.0","method":"notifications/progress"}\n\n'),
  dropping: (_id, { response }) => void response.destroy(),
  moved: (_id, { response }) => void response.writeHead(307, { location: '/exact' }).end(),
  muddled: (id, { response }) =>
    void response.writeHead(400).end(JSON.stringify({ id, error: { message: 'The shop says: session expired' } })),
  slow: () => undefined,
  'open-lf': lingering('\n'),
  'open-crlf': lingering('\r\n'),
  'open-cr': lingering('\r'),
  cut: lingering('\n', (response) => response.destroy()),
};

const serve = (answer) => (message, exchange) => {
  if (message.method === 'tools/call') return answer(message.id, exchange);
  if (message.method !== 'initialize') return '';
  exchange.response.setHeader('mcp-session-id', 'one');
  return result({ protocolVersion: '2025-06-18' })(message.id);
};

let servers, dev;
const toolCalls = (name) => servers.calls[name].filter(({ input }) => input.method === 'tools/call');

beforeAll(async () => {
  const handlers = Object.fromEntries(Object.entries(ANSWERS).map(([name, answer]) => [name, serve(answer)]));
  servers = await startSkills({ ...handlers, down: (_message, { response }) => void response.writeHead(503).end() });
  const numbered = { outputSchema: { anyOf: [{ properties: { n: { type: 'integer' } } }, { maxProperties: 0 }] } };
  const extras = { 'json-text': numbered, prose: numbered, slow: { timeoutMs: 1000 } };
  const resources = Object.keys(servers.calls).map((name) =>
    skill(name, {
      effects: 'write',
      retry: { attempts: 3 },
      endpoint: { url: `${servers.origin}/${name}`, mcp: { tool: name } },
      ...extras[name],
    }),
  );
  dev = await startDev({ resources });
});

afterAll(() => Promise.all([dev.stop(), servers.close()]));

test('numbers keep their digits both ways, through an event stream', async () => {
  expect((await dev.call('exact', `{"n":${BIG}}\n`)).text).toBe(`{"n":${BIG}}`);
  const [{ body, headers }] = toolCalls('exact');
  expect(body).toContain(`"arguments":{"n":${BIG}}`);
  expect(headers).toMatchObject({ 'mcp-session-id': 'one', 'mcp-protocol-version': '2025-06-18' });
});

test('text is read as JSON where the contract describes data, and must then be JSON', async () => {
  expect((await dev.call('json-text')).text).toBe(`{"n": ${BIG}}`);
  expect((await dev.call('prose')).body).toMatchObject({ code: 'invalid_output' });
});

test.each(['open-lf', 'open-crlf', 'open-cr', 'cut'])('a result counts though its stream is %s', async (name) => {
  expect((await dev.call(name)).body).toEqual({ text: 'déjà' });
  await expect.poll(() => toolCalls(name)[0].response.destroyed, { timeout: 20_000 }).toBe(true);
});

test('content other than text is kept', async () => {
  expect((await dev.call('picture')).body).toEqual({
    text: 'A cat',
    content: [{ type: 'text', text: 'A cat' }, image],
  });
});

test.each([
  ['gone', 'skill_failed'],
  ['broken', 'skill_failed'],
  ['asking', 'skill_failed'],
  ['silent', 'skill_failed'],
  ['dropping', 'skill_failed'],
  ['moved', 'skill_failed'],
  ['muddled', 'skill_failed'],
  ['slow', 'timeout'],
])('a write to the %s server gives %s, and is sent once', async (name, code) => {
  expect((await dev.call(name)).body).toMatchObject({ code, executed: 'unknown' });
  expect(toolCalls(name)).toHaveLength(1);
});

test('a failed handshake has run nothing, so even a write is tried again', async () => {
  expect((await dev.call('down')).body).toMatchObject({ code: 'skill_unavailable', executed: 'no' });
  expect(servers.calls.down.filter(({ input }) => input.method === 'initialize')).toHaveLength(3);
});

test('an input that is no object is refused', async () => {
  expect((await dev.call('exact', '["}"]')).body).toMatchObject({ code: 'invalid_input', executed: 'no' });
});
