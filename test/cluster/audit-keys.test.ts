import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, expect, test } from 'vitest';
import { OBJECTS } from '../../src/api/names.ts';
import { secretValues, TYPES } from '../../src/kube/objects.ts';
import { generateKeyFiles, Keyring } from '../../src/ledger/keyring.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { openStore } from '../../src/store/store.ts';
import { commitAll, ledgerOn, someCalls } from '../ledger/records.ts';
import { adminClient, allow, createNamespace, serviceAccount } from '../support/cluster.ts';
import { skillgate } from '../support/dev.ts';

const admin = await adminClient();
const namespace = await createNamespace(admin, 'audit');
const name = OBJECTS.signingSecret;
const firstKeys = generateKeyFiles();
await admin.create({ ...TYPES.Secret, metadata: { namespace, name }, stringData: { ...firstKeys, note: 'kept' } });
const dataDir = mkdtempSync(join(tmpdir(), 'skillgate-audit-'));
const store = await openStore({ dataDir, log: pino({ level: 'silent' }) });
afterAll(async () => {
  await Promise.all([admin.close(), store.close()]);
  rmSync(dataDir, { recursive: true });
});

/** Runs `audit` commands with these rights to the signing Secret, and no others. */
async function userWho(...verbs) {
  const account = await serviceAccount(admin, namespace, verbs.join('-'));
  await allow(admin, account, [{ apiGroups: [''], resources: ['secrets'], resourceNames: [name], verbs }], namespace);
  const env = { KUBECONFIG: await account.kubeconfig(), SKILLGATE_DATABASE_URL: '' };
  return (...args) => skillgate(['audit', ...args, '--namespace', namespace], { env });
}

const [reader, keeper] = [await userWho('get'), await userWho('get', 'update')];
const secretNow = async () => Object.fromEntries(secretValues(await admin.get(TYPES.Secret, namespace, name)));

test('rotate-key adds a signer to the Secret and keeps the rest, for those who may update it', async () => {
  expect(await reader('rotate-key')).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot update') });
  const { stdout } = await keeper('rotate-key');
  const files = await secretNow();
  expect(files).toMatchObject({ ...firstKeys, note: 'kept' });
  expect(new Keyring(files).jwks().keys).toHaveLength(2);
  expect(stdout).toContain(new Keyring(files).signer.jwk.kid);
});

test("prune signs with the cluster's key", async () => {
  const ledger = await ledgerOn(store, { keyring: new Keyring(firstKeys) });
  await commitAll(ledger, someCalls(2));
  await ledger.close();
  expect(await reader('prune', '--data', dataDir, '--before', '0s')).toMatchObject({ code: 0, stderr: '' });
  const jwks = new Keyring(await secretNow()).jwks();
  expect(await verifyStore(store, jwks)).toMatchObject({ withoutPayloads: 2, faults: [] });
});
