import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { EVERYTHING } from '../../src/ledger/filter.ts';
import { findInvocation, listInvocations } from '../../src/ledger/query.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { onBothStores } from '../support/postgres.ts';
import { callRecord, commitAll, keyring, ledgerOn, stamp } from './records.ts';

const STAMPS = [
  stamp('a:get:x:v1', 'red'),
  stamp('a:get:x:v1.2', 'red'),
  stamp('a:get:x:v10', 'red'),
  stamp('b:get:x:v1', 'blue'),
];
const AGENTS = ['ann', "o'%_\\", 'nul\0é'];
const SESSIONS = ['s1', 'x'.repeat(3000), `${'x'.repeat(3000)}y`];
const MATCHED_BY = { 'a:get:x': [0, 1, 2], 'a:get:x:v1': [0, 1], 'a:get:x:v1.2': [1], 'b:get:x:v1': [3] };
const START = 1_800_000_000_000;
const maybe = (...values) => fc.option(fc.constantFrom(...values), { nil: undefined, freq: 2 });

onBothStores('queries', ({ open }) => {
  const shapes = fc.record({
    stamp: maybe(...STAMPS),
    agent: maybe(...AGENTS),
    session: maybe(...SESSIONS),
    outcome: fc.constantFrom('ok', 'timeout'),
  });
  let store, calls;

  beforeAll(async () => {
    const sample = await fc.sample(shapes, { seed: 1, numRuns: 500 });
    calls = sample.map((shape, n) => callRecord({ ...shape, startedAt: START + 3 * n }));
    store = await open();
    const ledgers = [await ledgerOn(store), await ledgerOn(store)];
    // Out of order and on two chains, as slow calls on two replicas end.
    for (let turn = 0; turn < 20; turn++)
      await commitAll(
        ledgers[turn % 2],
        calls.filter((_, n) => n % 20 === turn),
      );
    await Promise.all(ledgers.map((ledger) => ledger.close()));
  });

  test('pages hold exactly the calls that match the filter and the view, newest first', () => {
    const filters = fc.record(
      {
        skill: maybe(...Object.keys(MATCHED_BY)),
        agent: maybe(...AGENTS),
        session: maybe(...SESSIONS),
        outcome: maybe('ok', 'timeout'),
        since: maybe(START + 300),
        until: maybe(START + 1200),
      },
      { requiredKeys: [] },
    );
    const views = fc.record({
      agent: maybe(...AGENTS),
      audited: fc.subarray(['red', 'blue', undefined]),
      hidden: fc.subarray(['red']),
    });
    const property = fc.asyncProperty(filters, views, async (filter, { audited, ...view }) => {
      const expected = calls.filter(
        (call) =>
          !view.hidden.includes(call.stamp?.namespace) &&
          ((view.agent && view.agent === call.agent) ||
            audited.includes(undefined) ||
            audited.includes(call.stamp?.namespace)) &&
          ['agent', 'session', 'outcome'].every((name) => !filter[name] || filter[name] === call[name]) &&
          (!filter.skill || MATCHED_BY[filter.skill].includes(STAMPS.indexOf(call.stamp))) &&
          call.startedAt >= (filter.since ?? 0) &&
          call.startedAt < (filter.until ?? Infinity),
      );
      const scopes = audited.map((namespace) => ({ namespace, patterns: ['*'] }));
      const listed = [];
      let cursor;
      do {
        const page = await listInvocations(store, { ...view, scopes }, filter, { limit: 70, cursor });
        listed.push(...page.invocations.map(({ id }) => id));
        ({ cursor } = page);
      } while (cursor);
      expect(listed).toEqual(expected.map(({ id }) => id).reverse());
    });
    return fc.assert(property, { seed: 2, numRuns: 60 });
  });

  test('a hidden namespace is not found by id, even by its own caller', async () => {
    const { id, input } = calls.find((call) => call.stamp === STAMPS[0] && call.agent === 'ann');
    expect(await findInvocation(store, { agent: 'ann', scopes: [] }, id)).toMatchObject({ input: input.bytes });
    expect(await findInvocation(store, { ...EVERYTHING, agent: 'ann', hidden: ['red'] }, id)).toBeUndefined();
  });

  test('a log with such text verifies', async () => {
    expect(await verifyStore(store, keyring.jwks())).toMatchObject({ calls: calls.length, faults: [] });
  });

  test('a write whose gateway died gets one record, from whichever replica comes next', async () => {
    const shared = await open();
    const [first, call] = [await ledgerOn(shared), callRecord({ outcome: 'internal_error', output: undefined })];
    await first.intend(call, Date.now() - 60_000);
    const others = await Promise.all([ledgerOn(shared), ledgerOn(shared)]);
    // The first gateway was only frozen, and its caller must not get a second, different receipt.
    await expect(first.commit({ ...call, outcome: 'ok' }, [])).rejects.toMatchObject({ code: 'audit_unavailable' });
    await Promise.all([first, ...others].map((ledger) => ledger.close()));
    const { invocations } = await listInvocations(shared, EVERYTHING, {}, { limit: 10 });
    expect(invocations).toMatchObject([{ id: call.id, abandoned: true, executed: 'unknown' }]);
    expect(await verifyStore(shared, keyring.jwks())).toMatchObject({ calls: 1, faults: [] });
  });
});
