import { Decimal } from 'decimal.js';
import type { Kysely } from 'kysely';
import { Problem } from '../api/problem.ts';
import type { Store } from '../store/store.ts';
import type { Charge } from './caller.ts';
import { type ExpiringRow, ExpiringTable, rowIdOf } from './expiring-table.ts';
import type { Grant } from './grants.ts';

/** Sums are kept as whole millionths, so that ten calls at 0.1 cost exactly 1. */
const MICROS = 1e6;
const DAY_MS = 86_400_000;
const SESSION_MEMORY_MS = 30 * DAY_MS;

interface Tables {
  budget_accounts: ExpiringRow & { spent: number };
}

interface Account {
  readonly id: string;
  readonly limit: number;
  readonly expiresAt: number;
  refusal(): Problem;
}

function accountsOf({ name, spec }: Grant, caller: string, session: string | undefined): Account[] {
  const { perDay, perSession } = spec.budget ?? {};
  const now = Date.now();
  const accounts: Account[] = [];
  const refusal = (amount: number, period: string, retryAfterSeconds?: number): Problem => {
    const detail = `This call's cost does not fit what is left of the ${amount} that the grant ${name} allows for ${period}.`;
    return new Problem('budget_exceeded', detail, { retryAfterSeconds });
  };
  if (perDay !== undefined) {
    const midnight = (Math.floor(now / DAY_MS) + 1) * DAY_MS;
    accounts.push({
      id: rowIdOf(name, caller, 'day', String(midnight)),
      limit: Decimal.mul(perDay, MICROS).floor().toNumber(),
      // A replica whose clock is behind may still be charging this day.
      expiresAt: midnight + DAY_MS,
      refusal: () => refusal(perDay, 'one UTC day', Math.ceil((midnight - now) / 1000)),
    });
  }
  if (perSession !== undefined) {
    accounts.push({
      id: rowIdOf(name, caller, 'session', session ?? ''),
      limit: Decimal.mul(perSession, MICROS).floor().toNumber(),
      expiresAt: now + SESSION_MEMORY_MS,
      refusal: () => refusal(perSession, session ? 'one session' : 'all calls without an X-Session-ID'),
    });
  }
  return accounts;
}

/** The database tests the limit and adds the cost in one statement, so no two replicas can both take the last of it. */
async function debit(db: Kysely<Tables>, account: Account, amount: number): Promise<void> {
  const debited = await db
    .insertInto('budget_accounts')
    .values({ id: account.id, spent: amount, expires_at: account.expiresAt })
    .onConflict((conflict) =>
      conflict
        .column('id')
        .doUpdateSet((row) => ({ spent: row('budget_accounts.spent', '+', amount), expires_at: account.expiresAt }))
        .where('budget_accounts.spent', '<=', account.limit - amount),
    )
    .returning('id')
    .executeTakeFirst();
  if (!debited) throw account.refusal();
}

async function credit(db: Kysely<Tables>, account: Account, amount: number): Promise<void> {
  await db
    .updateTable('budget_accounts')
    .set((row) => ({ spent: row('spent', '-', amount) }))
    .where('id', '=', account.id)
    .execute();
}

/** What each caller has spent under each grant, shared by all replicas. */
export class Budgets {
  readonly #table: ExpiringTable<Tables>;

  constructor(store: Store) {
    this.#table = new ExpiringTable<Tables>(store, 'budget_accounts');
  }

  /** Takes `cost` from every budget of the grants, or from none. */
  async charge(grants: readonly Grant[], caller: string, session: string | undefined, cost: number): Promise<Charge> {
    const amount = Decimal.mul(cost, MICROS).ceil().toNumber();
    // Rows are locked in one order everywhere, so that transactions cannot deadlock.
    const accounts = grants
      .flatMap((grant) => accountsOf(grant, caller, session))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    const tooSmall = accounts.find(({ limit }) => limit < amount);
    if (tooSmall) throw tooSmall.refusal().with({ retryAfterSeconds: undefined });

    const forAll = (change: typeof debit): Promise<void> =>
      this.#table.use((db) => {
        const apply = async (connection: Kysely<Tables>): Promise<void> => {
          for (const account of accounts) await change(connection, account, amount);
        };
        return accounts.length > 1 ? db.transaction().execute(apply) : apply(db);
      });
    await forAll(debit);
    let refunded: Promise<void> | undefined;
    return { refund: () => (refunded ??= forAll(credit)) };
  }
}
