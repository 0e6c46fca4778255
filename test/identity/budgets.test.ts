import { afterEach, expect, it, vi } from 'vitest';
import { agent, countOutcomes, outcomeOf, setUp } from './access.ts';
import { twoHandles } from './replicas.ts';
import { onBothStores } from '../support/postgres.ts';

afterEach(() => vi.useRealTimers());

onBothStores('a budget', (harness) => {
  const stores = twoHandles(harness);
  const many = (count, call) => countOutcomes(Array.from({ length: count }, (_, index) => call(index)));

  it.each([{ perDay: 3 }, { perDay: 3, perSession: 5 }])(
    'of %j is spent exactly by concurrent replicas',
    async (budget) => {
      const { call, grant } = setUp(stores);
      grant('bank/a', { budget });
      grant('bank/unlimited');
      const outcomes = await many(100, (index) => call({ cost: 0.1, session: `s${index % 3}`, replica: index % 2 }));
      expect(outcomes).toEqual({ ok: 30, budget_exceeded: 70 });
    },
  );

  it('is charged together with the others or not at all', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { budget: { perSession: 1, perDay: 8 } });
    for (let session = 0; session < 8; session++) {
      expect(await many(3, () => call({ cost: 1, session: `s${session}` }))).toEqual({ ok: 1, budget_exceeded: 2 });
    }
    await expect(call({ cost: 1, session: 'new' })).rejects.toThrow(/one UTC day/);
  });

  it('counts calls without a session as one session, for each caller', async () => {
    const { call, grant, caller } = setUp(stores);
    const other = agent();
    grant('bank/a', { subjects: [{ agent: caller.name }, { agent: other.name }], budget: { perSession: 1 } });
    await call({ cost: 1 });
    await expect(call({ cost: 1, session: '' })).rejects.toThrow(/without an X-Session-ID/);
    await call({ cost: 1, as: other });
  });

  it('takes a refund once, and admits a cheaper call that fits', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { budget: { perDay: 1, perSession: 1 } });
    expect(await outcomeOf(call({ cost: 1.5 }))).toBe('budget_exceeded');
    const charge = await call({ cost: 0.7 });
    await charge.refund();
    await charge.refund();
    await call({ cost: 0.7 });
    expect(await outcomeOf(call({ cost: 0.7 }))).toBe('budget_exceeded');
    await call({ cost: 0.3 });
    expect(await outcomeOf(call({ cost: 1e-9 }))).toBe('budget_exceeded');
  });

  it('holds the largest amounts', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { budget: { perDay: 1e9 } });
    expect(await many(3, () => call({ cost: 5e8 }))).toEqual({ ok: 2, budget_exceeded: 1 });
  });

  it('starts anew at midnight UTC, and old accounts are swept', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { budget: { perDay: 1 } });
    vi.setSystemTime('2100-01-01T23:59:00Z');
    await call({ cost: 1 });
    await expect(call({ cost: 1 })).rejects.toMatchObject({ options: { retryAfterSeconds: 60 } });
    vi.setSystemTime('2100-01-02T00:00:00Z');
    await call({ cost: 1 });
    await expect.poll(() => stores[0].db.selectFrom('budget_accounts').select('id').execute()).toHaveLength(2);
  });

  it('refuses calls when the store fails', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { budget: { perDay: 1 } });
    const rename = (from, to) => stores[0].db.schema.alterTable(from).renameTo(to).execute();
    await rename('budget_accounts', 'elsewhere');
    expect(await outcomeOf(call({ cost: 1 }))).toBe('audit_unavailable');
    await rename('elsewhere', 'budget_accounts');
    await call({ cost: 1 });
  });
});
