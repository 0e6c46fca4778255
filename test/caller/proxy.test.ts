import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { request } from 'undici';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startMiddle } from '../sdk/middle.ts';
import { CLI, grant, idOf, skill, skillgate, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';

const PATIENTLY = { timeout: 10_000 };
let dev, skills, middle, tokenFile, keyFile, url;
const children = [];

async function startProxy(gateway) {
  const args = ['proxy', '--port=0', `--url=${gateway}`, `--token-file=${tokenFile}`, `--signing-key=${keyFile}`];
  const child = spawn(process.execPath, [CLI, ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  children.push(child);
  return /REST +(\S+)\/skills/.exec(String(await once(child.stdout, 'data')))[1];
}

async function post(path, body, options = {}) {
  const response = await request(url + path, { method: 'POST', body, ...options });
  return { status: response.statusCode, headers: response.headers, text: await response.body.text() };
}
const call = (name, body = '{}', options) => post(`/skills/${idOf(name)}/invoke`, body, options);
const callTool = (name, input) =>
  post('/mcp', JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }));

beforeAll(async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const publicKeys = [publicKey.export({ type: 'spki', format: 'pem' })];
  skills = await startSkills({ echo: (_input, { body }) => body, hang: () => {} });
  const [object, list] = [{ type: 'object' }, { type: 'array' }];
  dev = await startDev({
    resources: [
      skill('echo', { inputSchema: object, outputSchema: object, ...skills.endpoint('echo') }),
      skill('twin', { inputSchema: object, outputSchema: object, ...skills.endpoint('echo') }),
      skill('list', { id: 'test:run:list:v1.2', inputSchema: list, outputSchema: list, ...skills.endpoint('echo') }),
      skill('strict', { inputSchema: { ...object, required: ['n'] }, ...skills.endpoint('echo') }),
      skill('hang', { timeoutMs: 60_000, ...skills.endpoint('hang') }),
      grant('signed', { subjects: [{ agent: 'tester' }], skills: ['*'], publicKeys }),
    ],
  });
  [tokenFile, keyFile] = [join(dev.data, 'token'), join(dev.data, 'agent.key')];
  writeFileSync(tokenFile, dev.tester);
  writeFileSync(keyFile, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  middle = await startMiddle(dev.url);
  url = await startProxy(middle.url);
});
afterEach(() => Object.assign(middle, { onRequest: undefined, onReply: undefined, paths: [] }));
afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
  return Promise.all([dev.stop(), skills.close(), middle.close()]);
});

describe('REST', () => {
  test('a call without a token is signed and answered byte for byte', async () => {
    expect((await dev.call('echo')).status).toBe(401);
    const { status, headers, text } = await call('echo', '{"id": 9007199254740993}', {
      headers: { 'x-session-id': 's' },
    });
    expect({ status, text }).toEqual({ status: 200, text: '{"id": 9007199254740993}' });
    expect(await dev.record(headers['skill-invocation-id'])).toMatchObject({ agent: 'agent:tester', session: 's' });
  });

  test('problems and reads pass, the OpenAPI document names the proxy, and other routes stop', async () => {
    expect(await call('strict')).toMatchObject({ status: 400, text: expect.stringContaining('invalid_input') });
    expect((await (await fetch(`${url}/skills?limit=2`)).json()).skills).toHaveLength(2);
    expect((await (await fetch(`${url}/openapi.json`)).json()).servers).toEqual([{ url }]);
    expect((await post('/market/packages', '{}')).text).toContain('the proxy does not serve');
  });

  test('a changed answer is a 502 that holds nothing of it', async () => {
    middle.onReply = (reply) => (reply.body = '{"forged":true}');
    const { status, text } = await call('echo');
    expect({ status, ...JSON.parse(text) }).toMatchObject({ status: 502, code: 'bad_receipt', executed: 'unknown' });
    expect(text).not.toContain('forged');
  });

  test('a caller that hangs up cancels its call', async () => {
    const direct = await startProxy(dev.url);
    const caller = new AbortController();
    const options = { method: 'POST', body: '{}', signal: caller.signal };
    const calling = fetch(`${direct}/skills/${idOf('hang')}/invoke`, options).catch(() => {});
    await expect.poll(() => skills.calls.hang, PATIENTLY).toHaveLength(1);
    caller.abort();
    await calling;
    await expect.poll(() => dev.records('outcome=cancelled'), PATIENTLY).toHaveLength(1);
  });
});

test.each([
  { origin: 'https://page.example' },
  { origin: 'http://localhost:3000' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { host: 'rebound.example' },
  { host: 'localhost.rebound.example:8090' },
])('a request with %j reaches no gateway', async (headers) => {
  expect((await call('echo', '{}', { headers })).status).toBe(403);
  expect(middle.paths).toEqual([]);
});

test('it does not start without a usable token', async () => {
  const { code, stderr } = await skillgate(['proxy', '--port=0', `--url=${dev.url}`, `--token-file=${keyFile}`]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('must hold one bearer token') });
});

describe('MCP', () => {
  async function connect(path) {
    const client = new Client({ name: 'agent', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(url + path)));
    onTestFinished(() => client.close());
    return client;
  }

  test('the official client lists and calls tools', async () => {
    const client = await connect('/mcp');
    expect((await client.listTools()).tools).toHaveLength(5);
    const use = (name, input) => client.callTool({ name: `test_run_${name}_v1`, arguments: input });
    expect((await use('echo', { text: '价格' })).structuredContent).toEqual({ text: '价格' });
    expect((await use('list', { input: [1] })).content[0].text).toBe('[1]');
    expect((await use('strict', {})).isError).toBe(true);
    await expect(use('absent', {})).rejects.toThrow('there is no tool');
  });

  test('and finds and calls them in search mode', async () => {
    const client = await connect('/mcp?mode=search');
    const found = await client.callTool({ name: 'find_skills', arguments: { query: 'twin' } });
    expect(found.content[0].text).toContain(idOf('twin'));
    const result = await client.callTool({ name: 'call_skill', arguments: { id: idOf('list'), input: [2] } });
    expect(result.content[0].text).toBe('[2]');
  });

  const onResult = (change) => ({
    onReply(reply) {
      const answer = JSON.parse(reply.body);
      change(answer.result, answer);
      reply.body = JSON.stringify(answer);
    },
  });
  const changes = {
    'changed text': onResult((result) => (result.content[0].text = '{"n":2}')),
    'added content': onResult((result) => result.content.push({ type: 'text', text: 'more' })),
    'changed structured content': onResult((result) => (result.structuredContent.n = 2)),
    'no receipt': onResult((result) => delete result._meta),
    'the id of another request': onResult((_result, answer) => (answer.id = 2)),
  };
  test.each(Object.keys(changes))('a result with %s is withheld', async (name) => {
    Object.assign(middle, changes[name]);
    const answer = await callTool('test_run_echo_v1', { n: 1 });
    expect(answer).toMatchObject({ status: 502, text: expect.stringContaining('bad_receipt') });
  });

  test.each([
    ['other arguments', 'test_run_echo_v1', { n: 2 }],
    ['another tool', 'test_run_twin_v1', { n: 1 }],
  ])('a true answer for %s is withheld', async (_name, tool, input) => {
    const earlier = await callTool(tool, input);
    expect(earlier.status).toBe(200);
    middle.onReply = (reply) => (reply.body = earlier.text);
    expect((await callTool('test_run_echo_v1', { n: 1 })).status).toBe(502);
  });
});
