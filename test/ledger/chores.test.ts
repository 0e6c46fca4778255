import { expect, onTestFinished, test, vi } from 'vitest';
import { EXPORTS } from '../../src/ledger/export.ts';
import { EVERYTHING } from '../../src/ledger/filter.ts';
import { generateKeyFiles, Keyring, rotateKeyFiles } from '../../src/ledger/keyring.ts';
import { findInvocation, listInvocations } from '../../src/ledger/query.ts';
import { verifyBundle } from '../../src/ledger/verify-bundle.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { onBothStores } from '../support/postgres.ts';
import { callRecord, collect, commitAll, keyring, ledgerOn, someCalls } from './records.ts';
import { checkBundle } from './second-verifier.ts';

const DAY = 86_400_000;

onBothStores('chores', ({ open }) => {
  /** Leaves an overdue intent behind, as a gateway that died would. */
  async function abandon(store, options) {
    const [ledger, call] = [await ledgerOn(store, options), callRecord()];
    await ledger.intend(call, 0);
    await ledger.close();
    return call;
  }

  test('an intent from before a key rotation becomes an abandoned record', async () => {
    const [store, files] = [await open(), generateKeyFiles()];
    const { id } = await abandon(store, { keyring: new Keyring(files) });
    const rotated = new Keyring({ ...files, ...rotateKeyFiles(files) });
    await (await ledgerOn(store, { keyring: rotated })).close();
    expect((await findInvocation(store, EVERYTHING, id)).claims).toMatchObject({ abandoned: true, agent: 'tester' });
    expect((await verifyStore(store, rotated.jwks())).faults).toEqual([]);
  });

  test.each([
    ['another agent', '"agent":"other"'],
    ['a prune', '"kind":"pruned","before":9e15'],
  ])('an intent that was edited to claim %s is reported, not signed as true', async (_, members) => {
    const store = await open();
    await abandon(store);
    const { claims } = await store.db.selectFrom('ledger_intents').select('claims').executeTakeFirst();
    const edited = claims.replace('"agent":"tester"', members);
    await store.db.updateTable('ledger_intents').set({ claims: edited }).execute();
    await (await ledgerOn(store)).close();
    expect(await listInvocations(store, EVERYTHING, {}, { limit: 9 })).toEqual({ invocations: [] });
    const { faults } = await verifyStore(store, keyring.jwks());
    expect(faults).toMatchObject([{ chain: 2, message: expect.stringContaining('an intent that was changed') }]);
  });

  test('retention prunes as soon as the keys arrive, and a bundle proves the prune', async () => {
    const [store, files] = [await open(), generateKeyFiles()];
    const earlier = await ledgerOn(store, { keyring: new Keyring(files) });
    vi.setSystemTime(Date.now() - 2 * DAY);
    const [old] = await commitAll(earlier, someCalls(1)).finally(() => vi.useRealTimers());
    const [recent] = await commitAll(earlier, someCalls(1));
    await earlier.close();

    const late = new Keyring();
    const ledger = await ledgerOn(store, { keyring: late, retainPayloadDays: 1 });
    onTestFinished(() => ledger.close());
    late.replace(files);
    const isPruned = async ({ id }) => (await findInvocation(store, EVERYTHING, id)).pruned;
    await expect.poll(() => isPruned(old), { timeout: 20_000 }).toBe(true);
    expect(await isPruned(recent)).toBe(false);

    const [bundle, jwks] = [await collect(EXPORTS.bundle(store, {})), late.jwks()];
    const whole = { calls: 2, withoutPayloads: 1, faults: [] };
    expect([await verifyStore(store, jwks), await verifyBundle(bundle, jwks)]).toMatchObject([whole, whole]);
    expect(checkBundle(bundle, jwks)).toBe(2);
    const unproven = bundle.filter((line) => !line.startsWith('{"type":"prune"'));
    expect((await verifyBundle(unproven, jwks)).faults).toMatchObject([{ id: old.id }]);
  });
});
