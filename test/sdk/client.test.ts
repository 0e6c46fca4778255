import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { generateKeyFiles, Keyring } from '../../src/ledger/keyring.ts';
import { SkillgateClient, SkillgateError } from '../../src/sdk/index.ts';
import { decode, encode } from '../../src/sdk/values.ts';
import { grant, idOf, skill, skillgate, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';
import { startMiddle } from './middle.ts';

const ECHO = idOf('echo');
const { publicKey, privateKey } = generateKeyPairSync('ed25519');
let dev, skills, middle, down;
const clientOf = (options = {}) => new SkillgateClient({ url: middle.url, token: dev.tester, ...options });
const failureOf = (call) => call.then(expect.unreachable, (error) => error);

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body, write: () => ({ done: true }), hang: () => {} });
  down = await deadEndpoint();
  const secret = { type: 'object', properties: { pin: { type: 'string', writeOnly: true } } };
  dev = await startDev({
    resources: [
      skill('echo', skills.endpoint('echo')),
      skill('twin', skills.endpoint('echo')),
      skill('secret', { inputSchema: secret, ...skills.endpoint('write') }),
      skill('strict', { inputSchema: { type: 'object', required: ['n'] }, ...skills.endpoint('echo') }),
      skill('write', { effects: 'write', ...skills.endpoint('write') }),
      skill('hang', skills.endpoint('hang')),
      skill('substituted', { fallback: { skill: 'echo' }, ...down }),
      skill('valued', { fallback: { value: { cents: 0 } }, ...down }),
      grant('signed', {
        subjects: [{ agent: 'signer' }],
        skills: ['*'],
        publicKeys: [publicKey.export({ type: 'spki', format: 'pem' })],
      }),
    ],
  });
  middle = await startMiddle(dev.url);
});
afterEach(() => Object.assign(middle, { onRequest: undefined, onReply: undefined, paths: [] }));
afterAll(() => Promise.all([dev.stop(), skills.close(), middle.close()]));

describe('a call', () => {
  test('gives the output with its proof, and keeps big integers', async () => {
    const input = { id: 9007199254740993n, text: '价格' };
    const result = await clientOf().invoke('test:run:echo', input, { sessionId: 's1' });
    expect(result).toMatchObject({ output: input, servedBy: ECHO, replayed: false });
    expect(result.claims).toMatchObject({ agent: 'agent:tester', session: 's1', outcome: 'ok' });
    expect(skills.calls.echo.at(-1).body).toBe('{"id":9007199254740993,"text":"价格"}');
  });

  test('verifies when the input holds a secret, or a substitute answers', async () => {
    expect((await clientOf().invoke(idOf('secret'), { pin: '1234' })).claims.input.salted).toBe(true);
    expect((await clientOf().invoke(idOf('substituted'), {})).servedBy).toBe(ECHO);
  });

  test('repeated under its key, by another spelling of the skill, runs once', async () => {
    const before = skills.calls.write.length;
    const first = await clientOf().invoke(idOf('write'), {}, { idempotencyKey: 'k' });
    const second = await clientOf().invoke('test:run:write', {}, { idempotencyKey: 'k' });
    expect(second).toMatchObject({ replayed: true, receipt: first.receipt });
    expect(skills.calls.write).toHaveLength(before + 1);
  });

  test('as a dry run gives the plan', async () => {
    const wouldRun = { skill: idOf('write'), input: { n: 1 } };
    expect(await clientOf().dryRun(idOf('write'), { n: 1 })).toEqual({ wouldRun });
  });

  test('is signed, as are reads', async () => {
    const token = await dev.token('signer');
    expect((await failureOf(clientOf({ token }).invoke(ECHO, {}))).code).toBe('unauthenticated');
    const client = clientOf({ token, signingKey: privateKey });
    expect((await client.invoke(ECHO, { a: 1 })).output).toEqual({ a: 1 });
    expect(await client.list({ limit: 3 })).toHaveLength(3);
    expect(() => clientOf({ signingKey: publicKey })).toThrow('Ed25519 private key');
  });

  test('that is aborted ends at the skill too', async () => {
    const caller = new AbortController();
    const failure = failureOf(clientOf({ url: dev.url }).invoke(idOf('hang'), {}, { signal: caller.signal }));
    await expect.poll(() => skills.calls.hang, { timeout: 10_000 }).toHaveLength(1);
    caller.abort();
    expect((await failure).name).toBe('AbortError');
    await expect.poll(() => skills.calls.hang[0].response.destroyed, { timeout: 5000 }).toBe(true);
  });
});

describe('a failure', () => {
  test("carries the gateway's problem", async () => {
    const error = await failureOf(clientOf().invoke(idOf('strict'), {}));
    expect(error).toBeInstanceOf(SkillgateError);
    expect(error).toMatchObject({ code: 'invalid_input', executed: 'no', retryable: false });
    expect(error.errors).toHaveLength(1);
    expect((await dev.record(error.invocationId)).outcome).toBe('invalid_input');
    expect((await failureOf(clientOf().invoke(idOf('valued'), {}))).problem.fallback).toEqual({ cents: 0 });
  });

  test('on the way says whether the skill may have run, and is not retried', async () => {
    const refused = await failureOf(clientOf({ url: new URL(down.endpoint.url).origin }).invoke(ECHO, {}));
    expect(refused).toMatchObject({ code: 'unreachable', executed: 'no', retryable: true });
    middle.onReply = (_reply, response) => response.destroy();
    const dropped = await failureOf(clientOf().invoke(idOf('write'), {}));
    expect(dropped).toMatchObject({ code: 'unreachable', executed: 'unknown', retryable: false });
    expect(middle.paths.filter((path) => path.endsWith('/invoke'))).toHaveLength(1);
  });

  test("of an ingress is told from the gateway's", async () => {
    middle.onReply = (reply) => Object.assign(reply, { status: 502, headers: {}, body: '<h1>Bad Gateway</h1>' });
    expect(await failureOf(clientOf().invoke(ECHO, {}))).toMatchObject({ code: 'bad_response', executed: 'unknown' });
  });

  test('to write the input as JSON sends nothing', async () => {
    expect((await failureOf(clientOf().invoke(ECHO, { n: NaN }))).message).toMatch(/^The input has NaN at "n"/);
    expect(middle.paths).toEqual([]);
  });
});

describe('an answer is withheld', () => {
  const changes = {
    'a changed output': { onReply: (reply) => (reply.body = '{"n":2}') },
    'a changed input': { onRequest: (request) => (request.body = '{"n":1} ') },
    'no receipt': { onReply: (reply) => delete reply.headers['skill-receipt'] },
    'another skill': { onRequest: (request) => (request.path = request.path.replace('echo', 'twin')) },
    'another name for who answered': { onReply: (reply) => (reply.headers['skill-served-by'] = idOf('twin')) },
    'another status': { onReply: (reply) => (reply.status = 201) },
    'a failure passed off as a success': {
      onRequest: (request) => (request.headers['skill-timeout-ms'] = 'soon'),
      onReply: (reply) => (reply.status = 200),
    },
  };
  test.each(Object.keys(changes))('with %s', async (name) => {
    Object.assign(middle, changes[name]);
    expect(await failureOf(clientOf().invoke(ECHO, { n: 1 }))).toMatchObject({ code: 'bad_receipt' });
  });

  test('if its key is not the pinned one', async () => {
    const error = await failureOf(clientOf({ jwks: new Keyring(generateKeyFiles()).jwks() }).invoke(ECHO, {}));
    expect(error.message).toContain('not among the trusted keys');
    expect(middle.paths).toEqual([`/skills/${ECHO}/invoke`]);
  });
});

test('a replaced token file is picked up before any call fails, and an emptied one changes nothing', async () => {
  const tokenFile = join(dev.data, 'token');
  writeFileSync(tokenFile, 'expired');
  const client = clientOf({ token: undefined, tokenFile });
  expect((await failureOf(client.invoke(ECHO, {}))).code).toBe('unauthenticated');
  writeFileSync(tokenFile, `\ufeff${await dev.token('renewed')}\r\n`);
  expect((await client.invoke(ECHO, {})).claims.agent).toBe('agent:renewed');
  writeFileSync(tokenFile, await dev.token('next'));
  await expect.poll(async () => (await client.invoke(ECHO, {})).claims.agent, { timeout: 10_000 }).toBe('agent:next');
  writeFileSync(tokenFile, '');
  await new Promise((resolve) => setTimeout(resolve, 1100));
  expect((await client.invoke(ECHO, {})).claims.agent).toBe('agent:next');
});

test('fetched keys follow a rotation, and a pinned file does once it is updated', async () => {
  const jwks = join(dev.data, 'pinned.json');
  const pin = async () => writeFileSync(jwks, (await dev.send('/.well-known/jwks.json')).text);
  await pin();
  const [fetching, pinned] = [clientOf(), clientOf({ jwks })];
  await Promise.all([fetching.invoke(ECHO, {}), pinned.invoke(ECHO, {})]);

  expect((await skillgate(['audit', 'rotate-key', '--data', dev.data])).code).toBe(0);
  const outcome = () => pinned.invoke(ECHO, {}).catch((error) => error.code);
  await expect.poll(outcome, { timeout: 20_000 }).toBe('bad_receipt');
  expect((await fetching.invoke(ECHO, {})).output).toEqual({});
  await pin();
  expect((await pinned.invoke(ECHO, {})).output).toEqual({});
});

test('no number changes between the bytes and the values', async () => {
  const big = fc.bigInt({ min: 2n ** 53n, max: 10n ** 40n });
  const values = fc.array(
    fc.oneof(
      big,
      big.map((n) => -n),
      fc.integer(),
      fc.string(),
      fc.boolean(),
    ),
  );
  await fc.assert(
    fc.property(values, (value) => {
      expect(decode(encode(value))).toEqual(value);
    }),
    { seed: 1 },
  );
  const precise = '{"pi":3.14159265358979323846}';
  expect(String(encode(decode(Buffer.from(precise))))).toBe(precise);
});
