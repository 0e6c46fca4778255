import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chain, idOf, skill, skillgate, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

let dev, skills;
const run = (...args) => skillgate(args, { env: { SKILLGATE_URL: dev.url, SKILLGATE_TOKEN: dev.tester } });
const json = async (...args) => JSON.parse((await run(...args, '-o', 'json')).stdout);

beforeAll(async () => {
  skills = await startSkills({
    echo: (_input, { body }) => body,
    price: ({ grams }) => ({ cents: grams * 2, currency: 'EUR' }),
    dearer: ({ grams }) => ({ cents: grams * 3, currency: 'EUR' }),
    write: () => ({ done: true }),
  });
  const grams = { type: 'object', required: ['grams'], properties: { grams: { type: 'integer' } } };
  const secret = { type: 'object', properties: { pin: { type: 'string', writeOnly: true } } };
  const examples = [{ name: 'letter', input: { grams: 20 } }];
  dev = await startDev({
    resources: [
      skill('echo', { description: 'Repeats \u001b[2Jwhat it hears.', ...skills.endpoint('echo') }),
      skill('price', { description: 'Prices a parcel.', inputSchema: grams, examples, ...skills.endpoint('price') }),
      skill('dearer', { id: 'test:run:price:v2', inputSchema: grams, ...skills.endpoint('dearer') }),
      skill('write', { effects: 'write', ...skills.endpoint('write') }),
      skill('secret', { inputSchema: secret, ...skills.endpoint('write') }),
      skill('guarded', { requiredPermissions: ['pay:out'], ...skills.endpoint('echo') }),
      skill('off', { state: 'disabled', ...skills.endpoint('echo') }),
      skill('down', { knownLimits: ['a | b', '<b>\nc'], fallback: { skill: idOf('echo') }, ...(await deadEndpoint()) }),
      chain('payout', { steps: [{ skill: idOf('guarded'), input: {}, outputAs: 'paid' }] }),
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

test('list shows what the caller may call, with control characters neutralised', async () => {
  const { stdout } = await run('list');
  expect(stdout).toMatch(/^test:run:echo:v1 +none +active +Repeats \\u001b\[2Jwhat it hears\.$/m);
  expect(stdout).not.toContain('guarded');
});

test('list searches', async () => {
  expect((await json('list', 'parcel', '--limit', '1')).skills.map(({ id }) => id)).toEqual([idOf('price')]);
});

test('describe shows the contract and a call to paste', async () => {
  const { stdout } = await run('describe', idOf('price'));
  expect(stdout).toContain('grams:\n      type: integer');
  expect(stdout).toContain(`skillgate invoke test:run:price:v1 '{"grams":20}'`);
});

describe('invoke', () => {
  test('pipes the bytes that its saved receipt proves', async () => {
    const [input, output, receipt, jwks] = ['in', 'out', 'receipt', 'jwks'].map((name) => join(dev.data, name));
    writeFileSync(input, '\ufeff{"id": 9007199254740993}\r\n');
    const { stdout, stderr } = await run('invoke', idOf('echo'), `@${input}`, '--receipt', receipt);
    expect(stdout).toContain('9007199254740993');
    expect(stderr).toContain('receipt verified');
    writeFileSync(output, stdout);
    writeFileSync(jwks, (await dev.send('/.well-known/jwks.json')).text);
    const files = Object.entries({ input, output, receipt, jwks }).map(([name, file]) => `--${name}=${file}`);
    expect((await run('verify', ...files)).code).toBe(0);
  });

  test('names the cause of a failure, and exits 1', async () => {
    const { code, stdout, stderr } = await run('invoke', idOf('price'), '{"grams": "20"}');
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/invalid_input: \/grams: .*\nexecuted: no, invocation /);
  });

  test('prefers a typed token file to the token in the environment, and makes a dry run', async () => {
    const file = join(dev.data, 'token');
    writeFileSync(file, await dev.token('filed'));
    const answer = await json('invoke', idOf('write'), '--dry-run', '--token-file', file);
    expect(answer).toMatchObject({ wouldRun: { skill: idOf('write') }, claims: { agent: 'agent:filed' } });
  });
});

test.each([
  ['echo', 0, /^yes\n$/],
  ['guarded', 1, /^no: agent:tester lacks pay:out/],
  ['payout', 1, /^no: test:run:payout:v1 calls test:run:guarded:v1: agent:tester lacks pay:out/],
  ['off', 1, /^no: .* is disabled/],
])('can-i %s', async (name, code, answer) => {
  expect(await run('can-i', idOf(name))).toMatchObject({ code, stdout: expect.stringMatching(answer) });
});

test("report measures real calls, and keeps authors' text inside its cell", async () => {
  await Promise.all([dev.call('down'), dev.call('down')]);
  const lines = (await run('report', 'test:run:d*')).stdout.trimEnd().split('\n');
  expect(lines).toHaveLength(3);
  expect(lines[2].replace(/\d+\.\d ms/, 'P95')).toBe(
    '| `test:run:down:v1` | 2 | 0 | P95 | 2 | test:run:echo:v1 | a \\| b<br>\\<b\\> c |',
  );
});

test('report takes a list of patterns, as the gateway does', async () => {
  const { skills: rows } = await json('report', 'test:run:down:v1,*:price:v2');
  expect(rows.map(({ id }) => id)).toEqual(['test:run:down:v1', 'test:run:price:v2']);
});

describe('replay', () => {
  test('shows whether the same or another version answers alike', async () => {
    const { id } = await dev.call('price', { grams: 5 });
    expect(await run('replay', id)).toMatchObject({ code: 0, stdout: expect.stringContaining('is the same') });
    const other = await run('replay', id, '--skill', 'test:run:price:v2');
    expect(other).toMatchObject({ code: 1, stdout: expect.stringContaining('~ output.cents: 10 -> 15\nThe answer') });
  });

  test('lets an auditor alone take a child call, whose stored payloads are blinded', async () => {
    const { children } = await dev.record((await dev.call('down', { n: 1 })).id);
    expect((await run('replay', children[0].id)).stderr).toContain('only to those with audit:read');
    expect(await json('replay', children[0].id, '--token', dev.auditor)).toMatchObject({
      same: true,
      after: { output: { n: 1 } },
    });
  });

  test('writes only with --allow-write', async () => {
    const { id } = await dev.call('write');
    const before = skills.calls.write.length;
    expect(await run('replay', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow-write') });
    expect(skills.calls.write).toHaveLength(before);
    expect((await json('replay', id, '--allow-write')).same).toBe(true);
    expect(skills.calls.write).toHaveLength(before + 1);
  });

  test('refuses a redacted or a pruned input, with the cause', async () => {
    const [secret, plain] = [await dev.call('secret', { pin: '1234' }), await dev.call('echo')];
    expect((await run('replay', secret.id)).stderr).toContain('secrets were redacted from its input');
    expect((await run('audit', 'prune', '--data', dev.data, '--before', '0s')).code).toBe(0);
    expect((await run('replay', plain.id)).stderr).toContain('its input was pruned');
  });
});
