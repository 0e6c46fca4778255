import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { EXPORTS } from '../../src/ledger/export.ts';
import { positionOf } from '../../src/ledger/group.ts';
import { generateKeyFiles, Keyring } from '../../src/ledger/keyring.ts';
import { ReceiptError, verifyReceipt } from '../../src/ledger/receipt.ts';
import { Trust } from '../../src/ledger/trust.ts';
import { verifyBundle } from '../../src/ledger/verify-bundle.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { onBothStores } from '../support/postgres.ts';
import { callRecord, collect, commitAll, keyring, ledgerOn, payload, someCalls } from './records.ts';
import { checkBundle, checkChains, checkReceipt } from './second-verifier.ts';

const jwks = keyring.jwks();
// One for all cases, so that a head that it remembers must not let a changed receipt through.
const trust = new Trust(jwks);
const anyPlace = fc.noBias(fc.nat());
/** Checks a property of three arbitrary whole numbers. */
const forAll = (numRuns, property) =>
  fc.assert(fc.asyncProperty(anyPlace, anyPlace, anyPlace, property), { seed: 3, numRuns, endOnFailure: true });
const pick = (items, n) => items[n % items.length];

function changeText(text, n, choice, alphabet = 'ABQgw019-_.x') {
  const at = n % text.length;
  return text.slice(0, at) + pick(alphabet.replace(text[at], ''), choice) + text.slice(at + 1);
}

function flipBit(bytes, n) {
  const copy = Buffer.from(bytes);
  copy[(n >> 3) % copy.length] ^= 1 << (n % 8);
  return copy;
}

const evidenceOf = ({ input, output }) => ({ input: input.bytes, output: output.bytes });

onBothStores('tampering', ({ open }) => {
  const calls = [];
  let store, groups, bundle;

  beforeAll(async () => {
    store = await open();
    for (const sizes of [
      [1, 2, 3],
      [5, 8],
      [13, 7],
    ]) {
      const ledger = await ledgerOn(store);
      for (const size of sizes) calls.push(...(await commitAll(ledger, someCalls(size))));
      const input = { ...payload({ pin: '1234' }), redacted: Buffer.from('{"pin":"[redacted]"}') };
      calls.push(...(await commitAll(ledger, [callRecord({ input })])));
      await ledger.close();
    }
    groups = await rowsOf('ledger_groups');
    bundle = await collect(EXPORTS.bundle(store, {}));
  });

  const rowsOf = (table) => store.db.selectFrom(table).selectAll().orderBy('id').execute();
  const put = (table, row) => store.db.updateTable(table).set(row).where('id', '=', row.id).execute();

  /** Runs `work` in a transaction that is then rolled back. */
  async function undoing(work) {
    const whole = store;
    const db = await whole.db.startTransaction().execute();
    store = { ...whole, db };
    await work().finally(() => db.rollback().execute());
    store = whole;
  }

  async function expectFaultAt(id, anchors = []) {
    expect((await verifyStore(store, jwks, anchors)).faults[0]).toMatchObject(positionOf(id));
  }

  test('both verifiers accept what nobody touched', async () => {
    expect(
      await verifyStore(
        store,
        jwks,
        calls.map(({ receipt }) => receipt),
      ),
    ).toMatchObject({ calls: calls.length, faults: [] });
    checkChains(groups, jwks);
    expect(await verifyBundle(bundle, jwks)).toMatchObject({ calls: calls.length, faults: [] });
    expect(checkBundle(bundle, jwks)).toBe(calls.length);
    for (const call of calls) {
      const { claims } = await verifyReceipt(call.receipt, jwks, evidenceOf(call));
      expect(claims).toMatchObject({ id: call.id, agent: 'tester', revision: 'r1', hooks: call.hooks });
      expect(checkReceipt(call.receipt, jwks, evidenceOf(call))).toEqual(claims);
    }
  });

  const editLines = (edit) => (row, a, b) => {
    const lines = row.claims.split('\n');
    edit(lines, a % lines.length, b);
    return { claims: lines.join('\n') };
  };
  test.each(
    Object.entries({
      'changing a record': (row, a, b) => ({ claims: changeText(row.claims, a, b) }),
      'changing a head': (row, a, b) => ({ head: changeText(row.head, a, b) }),
      'changing a signature': (row, a, b) => ({ signature: changeText(row.signature, a, b) }),
      'removing a record': editLines((lines, at) => lines.splice(at, 1)),
      'repeating a record': editLines((lines, at) => lines.push(lines[at])),
      'moving a record': editLines((lines, at, to) => lines.splice(to % lines.length, 0, ...lines.splice(at, 1))),
      'putting another group in its place': (row, a) => ({ ...pick(groups, a), id: row.id }),
    }),
  )('%s is located', (_, tamper) =>
    forAll(25, async (n, a, b) => {
      const row = pick(groups, n);
      const changed = { ...row, ...tamper(row, a, b) };
      fc.pre(JSON.stringify(changed) !== JSON.stringify(row));
      await undoing(async () => {
        await put('ledger_groups', changed);
        await expectFaultAt(row.id);
        const rows = await rowsOf('ledger_groups');
        expect(() => checkChains(rows, jwks)).toThrow(/./);
      });
    }),
  );

  async function removeCleanly(id) {
    await store.db.deleteFrom('ledger_groups').where('id', '=', id).execute();
    await store.db.deleteFrom('ledger_payloads').where('id', '=', id).execute();
    await store.db.deleteFrom('ledger_index').where('group_id', '=', id).execute();
  }

  test('removing any group is located, the very last by its index rows or a receipt', async () => {
    const { id: last } = groups.at(-1);
    for (const { id } of groups) {
      await undoing(async () => {
        await removeCleanly(id);
        await expectFaultAt(id, id === last ? [calls.at(-1).receipt] : []);
      });
    }
    await undoing(async () => {
      await store.db.deleteFrom('ledger_groups').where('id', '=', last).execute();
      await expectFaultAt(last);
    });
  });

  test('removing a whole chain is located', () =>
    undoing(async () => {
      for (const { id } of groups) if (positionOf(id).chain === 2) await removeCleanly(id);
      expect((await verifyStore(store, jwks)).faults[0]).toEqual({ chain: 2, message: '1 whole chain(s) missing' });
    }));

  test('changing any stored bit of a payload names the invocation', async () => {
    const rows = await rowsOf('ledger_payloads');
    await forAll(40, (n, bit) =>
      undoing(async () => {
        const call = pick(calls, n);
        const stored = pick([call.input.redacted ?? call.input.bytes, call.output.bytes], bit);
        const { id } = groups.find(({ claims }) => claims.includes(call.id));
        const bytes = Buffer.from(rows.find((row) => row.id === id).bytes);
        flipBit(stored, bit).copy(bytes, bytes.indexOf(stored));
        await put('ledger_payloads', { id, bytes });
        expect((await verifyStore(store, jwks)).faults).toMatchObject([{ id: call.id }]);
      }),
    );
  });

  test.each([
    ['no prune accounts', (db) => db.deleteFrom('ledger_payloads')],
    ['queries miss', (db) => db.updateTable('ledger_index').set({ agent: 'other' })],
    ['contract was changed', (db) => db.updateTable('ledger_contracts').set({ contract: '{}' })],
  ])('a change beside the records is reported: %s', (message, change) =>
    undoing(async () => {
      await change(store.db).execute();
      expect((await verifyStore(store, jwks)).faults[0].message).toContain(message);
    }),
  );

  test('a key that was put in the store is neither published nor trusted', async () => {
    const other = await open();
    await (await ledgerOn(other, { keyring: new Keyring(generateKeyFiles()) })).close();
    const ledger = await ledgerOn(other);
    await ledger.close();
    expect(ledger.jwks()).toEqual(jwks);
    expect((await verifyStore(other, jwks)).faults).toMatchObject([
      { chain: 1, message: expect.stringContaining('trusted') },
    ]);
  });

  test('changing any character of a receipt fails with every verifier', () =>
    forAll(400, async (n, at, choice) => {
      const call = pick(calls, n);
      const receipt = changeText(call.receipt, at, choice);
      await expect(verifyReceipt(receipt, jwks, evidenceOf(call))).rejects.toHaveProperty('part');
      expect(trust.check(call.receipt, evidenceOf(call)).claims.id).toBe(call.id);
      expect(() => trust.check(receipt, evidenceOf(call))).toThrow(ReceiptError);
      expect(() => checkReceipt(receipt, jwks, evidenceOf(call))).toThrow(/./);
    }));

  test('a hash whose spare bits are set is refused, though it decodes to the same bytes', () => {
    const { receipt } = calls[1];
    const respelt = receipt.slice(0, -1) + String.fromCharCode(receipt.charCodeAt(receipt.length - 1) + 1);
    expect(() => trust.check(respelt)).toThrow('not a v1 receipt');
  });

  test('changing any claim, or any bit of the input or output, is blamed on that part', () =>
    forAll(100, async (n, a, bit) => {
      const call = pick(calls, n);
      const parts = call.receipt.split('.');
      const claims = checkReceipt(call.receipt, jwks);
      const forged = JSON.stringify({ ...claims, [pick(Object.keys(claims), a)]: bit });
      const receipt = parts.with(3, Buffer.from(forged).toString('base64url')).join('.');
      await expect(verifyReceipt(receipt, jwks)).rejects.toMatchObject({ part: 'claims' });
      expect(() => checkReceipt(receipt, jwks)).toThrow(/./);
      expect((await verifyStore(store, jwks, [receipt])).faultCount).toBe(1);

      const part = pick(['input', 'output'], a);
      const evidence = { [part]: flipBit(call[part].bytes, bit) };
      await expect(verifyReceipt(call.receipt, jwks, evidence)).rejects.toMatchObject({ part });
      expect(() => trust.check(call.receipt, evidence)).toThrow(`the ${part} is not the one`);
      expect(() => checkReceipt(call.receipt, jwks, evidence)).toThrow(/./);
    }));

  test('a changed record in a bundle is located, and a removed one is noticed', () =>
    forAll(30, async (n, a, bit) => {
      const at = bundle.findIndex((line) => line.includes(pick(calls, n).id));
      const record = JSON.parse(bundle[at]);
      const change = pick(
        [
          { claims: { ...record.claims, agent: 'other' } },
          { receipt: changeText(record.receipt, bit, a) },
          { output: undefined },
          { input: undefined, output: undefined },
          { output: flipBit(Buffer.from(record.output, 'base64'), bit).toString('base64') },
        ],
        a,
      );
      const changed = bundle.with(at, JSON.stringify({ ...record, ...change }));
      expect((await verifyBundle(changed, jwks)).faults).toMatchObject([{ line: at + 1, id: record.claims.id }]);
      expect(() => checkBundle(changed, jwks)).toThrow(/./);
      expect((await verifyBundle(bundle.toSpliced(at, 1), jwks)).faultCount).toBe(1);
      expect((await verifyBundle(bundle.slice(0, at), jwks)).faults).toEqual([{ message: 'the bundle was cut short' }]);
    }));
});
