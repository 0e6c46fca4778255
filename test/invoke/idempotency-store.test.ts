import { randomBytes, randomUUID } from 'node:crypto';
import { afterEach, expect, it, vi } from 'vitest';
import { Idempotency } from '../../src/invoke/idempotency.ts';
import { twoHandles } from '../identity/replicas.ts';
import { onBothStores } from '../support/postgres.ts';

const HOUR = 3_600_000;
const UNKNOWN = { code: 'skill_failed', executed: 'unknown', retryable: false };
const answer = {
  status: 200,
  body: Buffer.from('{\n"id": 9007199254740993, "text": "private 名"}'),
  invocationId: 'first',
  servedBy: 'a:b:c:v1',
  receipt: 'private receipt',
};

afterEach(() => vi.useRealTimers());

onBothStores('an idempotency key', (harness) => {
  const stores = twoHandles(harness);

  function setUp() {
    const secrets = [randomBytes(32)];
    const replicas = stores.map((store) => new Idempotency(store, () => secrets));
    const call = { caller: randomUUID(), skill: 'a:b:c:v1', key: 'private-key', input: Buffer.from('"private"') };
    const reserve = (change = {}, replica = 0) =>
      replicas[replica].reserve({ ...call, invocationId: randomUUID(), deadline: Date.now() + HOUR, ...change });
    const finish = async (change = {}) => (await reserve(change)).reservation.complete(answer);
    return { secrets, reserve, finish };
  }

  it('is reserved by one of 100 concurrent calls, whose answer the others then get', async () => {
    const { reserve } = setUp();
    const results = await Promise.allSettled(Array.from({ length: 100 }, (_, index) => reserve({}, index % 2)));
    const winners = results.filter(({ value }) => value);
    expect(winners).toHaveLength(1);
    expect(results.filter(({ reason }) => reason?.code === 'in_progress')).toHaveLength(99);
    await winners[0].value.reservation.complete(answer);
    expect([await reserve({}, 0), await reserve({}, 1)]).toEqual([{ answer }, { answer }]);
  });

  it('is freed once the store is back, if it was down when the call gave the key up', async () => {
    const { reserve } = setUp();
    const rename = (from, to) => stores[0].db.schema.alterTable(from).renameTo(to).execute();
    const { reservation } = await reserve();
    await rename('idempotency_keys', 'away');
    await expect(reservation.release()).rejects.toMatchObject({ code: 'audit_unavailable' });
    await rename('away', 'idempotency_keys');
    await expect.poll(() => reserve({}, 1), { timeout: 20_000 }).toHaveProperty('reservation');
  });

  it('is bound to its input, and scoped to caller and skill', async () => {
    const { reserve } = setUp();
    await reserve();
    await expect(reserve({ input: Buffer.from('2') })).rejects.toMatchObject({ code: 'idempotency_conflict' });
    for (const change of [{ caller: randomUUID() }, { skill: 'a:b:c:v2' }, { key: 'other' }]) {
      expect(await reserve(change)).toHaveProperty('reservation');
    }
  });

  it('is the same quoted or bare, and refused if empty, long or unprintable', async () => {
    const { reserve, finish } = setUp();
    await finish({ key: String.raw`"a\"b"` });
    expect(await reserve({ key: 'a"b' })).toEqual({ answer });
    for (const key of ['', '""', 'k'.repeat(256), 'clé']) {
      await expect(reserve({ key })).rejects.toMatchObject({ code: 'invalid_input' });
    }
  });

  it('is freed by a release, which touches no later holder and no answer', async () => {
    const { reserve } = setUp();
    const { reservation: first } = await reserve();
    await first.release();
    const { reservation: second } = await reserve({}, 1);
    await first.release();
    await first.complete({ ...answer, status: 500 });
    await second.complete(answer);
    await second.release();
    expect(await reserve()).toEqual({ answer });
  });

  it('reports an unknown outcome when abandoned, until a late answer arrives', async () => {
    const { reserve } = setUp();
    const { reservation } = await reserve({ deadline: Date.now() - 0.5 - HOUR });
    for (const replica of [0, 1]) await expect(reserve({}, replica)).rejects.toMatchObject(UNKNOWN);
    await reservation.complete(answer);
    expect(await reserve()).toEqual({ answer });
  });

  it('survives a rotation, and never runs twice when the old secret is gone', async () => {
    const { reserve, finish, secrets } = setUp();
    await finish();
    secrets.unshift(randomBytes(32));
    expect(await reserve()).toEqual({ answer });
    secrets.pop();
    await expect(reserve()).rejects.toMatchObject(UNKNOWN);
  });

  it('leaves no key, input or answer readable in the store', async () => {
    await setUp().finish();
    const rows = await stores[0].db.selectFrom('idempotency_keys').selectAll().execute();
    const stored = rows
      .flatMap(Object.values)
      .map((value) => (value instanceof Uint8Array ? Buffer.from(value) : value));
    expect(stored.some((value) => Buffer.isBuffer(value))).toBe(true);
    expect(stored.join()).not.toContain('private');
  });

  it('lasts 24 hours, and is then swept', async () => {
    const { reserve, finish } = setUp();
    const start = Date.now();
    vi.setSystemTime(start);
    await finish();
    vi.setSystemTime(start + 24 * HOUR - 1);
    expect(await reserve()).toEqual({ answer });
    vi.setSystemTime(start + 25 * HOUR);
    expect(await reserve({ input: Buffer.from('2') })).toHaveProperty('reservation');
    await expect
      .poll(() => stores[0].db.selectFrom('idempotency_keys').select('answer').execute())
      .toEqual([{ answer: null }]);
  });
});
