import { writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, expect, test, vi } from 'vitest';
import { openKeyring } from '../../src/ledger/key-folder.ts';
import { openStore } from '../../src/store/store.ts';
import { commitAll, ledgerOn, someCalls } from '../ledger/records.ts';
import { checkReceipt } from '../ledger/second-verifier.ts';
import { skill, skillgate } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';
import { audit, everythingIn, gateways, PATIENTLY } from './scene.ts';

const log = pino({ level: 'silent' });
const where = { dataDir: await mkdtemp(join(tmpdir(), 'skillgate-settings-')) };
const store = await openStore({ ...where, log });
const skills = await startSkills({
  echo: (_, { body }) => body,
  refuse: (input, { response }) => void response.writeHead(422).end(JSON.stringify(input)),
});
afterAll(async () => {
  await Promise.all([store.close(), skills.close()]);
  await rm(where.dataDir, { recursive: true });
});

const earlier = await ledgerOn(store, { keyring: openKeyring(where.dataDir, log) });
vi.setSystemTime(Date.now() - 3 * 86_400_000);
const [old] = await commitAll(earlier, someCalls(1)).finally(() => vi.useRealTimers());
const [recent] = await commitAll(earlier, someCalls(1));
await earlier.close();

const resources = ['echo', 'refuse'].map((name) => skill(name, { effects: 'write', ...skills.endpoint(name) }));
const dev = await gateways()(where, resources, ['--digests-only', '--retain-payload-days', '2']);

test('--retain-payload-days removes only what is older', async () => {
  await expect.poll(() => dev.record(old.id), PATIENTLY).toMatchObject({ pruned: true, receipt: old.receipt });
  expect(await dev.record(recent.id)).toMatchObject({ pruned: false, input: JSON.parse(recent.input.bytes) });
});

test('--digests-only stores no payload, and the receipt still proves both', async () => {
  const input = '{"message":"not-to-be-kept"}';
  const answer = await dev.call('echo', input, { headers: { 'idempotency-key': 'k' } });
  expect((await dev.call('refuse', input)).text).toContain('not-to-be-kept');
  const jwks = (await dev.send('/.well-known/jwks.json')).body;
  expect(checkReceipt(answer.receipt, jwks, { input, output: answer.text }).outcome).toBe('ok');
  expect((await everythingIn(store, where)) + dev.output()).not.toContain('not-to-be-kept');
});

test("a bundle verifies, though a caller's text holds Unicode's line separators", async () => {
  const { id } = await dev.call(`a:${encodeURIComponent('\u2028\u2029\u0085')}`);
  expect((await dev.record(id)).requested).toContain('\u2028');
  const [{ stdout }, file] = [await audit(where, 'export'), join(where.dataDir, 'bundle')];
  expect(stdout).not.toMatch(/[\u0085\u2028\u2029]/);
  writeFileSync(file, stdout);
  expect((await skillgate(['audit', 'verify', file])).stdout).toMatch(/^Verified: 5 record\(s\), 1 of them without/);
});
