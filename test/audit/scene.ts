import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { skillgate, startDev } from '../support/dev.ts';

export const PATIENTLY = { timeout: 25_000, interval: 50 };

const envOf = ({ databaseUrl }) => ({ SKILLGATE_DATABASE_URL: databaseUrl ?? '' });

/** Returns a function that starts a gateway on a store. All are stopped when the suite ends. */
export function gateways() {
  const started = [];
  afterAll(() => Promise.all(started.map((dev) => dev.stop())));
  return async (where, resources, args = []) => {
    const dev = await startDev({ resources, args, data: where.dataDir, env: envOf(where) });
    started.push(dev);
    return dev;
  };
}

export const audit = (where, ...args) => skillgate(['audit', ...args, '--data', where.dataDir], { env: envOf(where) });

/** Every value of every table, and every file of a SQLite store with its free pages, as text to search. */
export async function everythingIn(store, { dataDir }) {
  const files = readdirSync(dataDir).filter((name) => name.startsWith('skillgate.db'));
  const values = files.map((name) => readFileSync(join(dataDir, name)));
  for (const { name } of await store.db.introspection.getTables()) {
    values.push(...(await store.db.selectFrom(name).selectAll().execute()).flatMap(Object.values));
  }
  return values
    .map((value) => (value instanceof Uint8Array ? Buffer.from(value).toString() : String(value)))
    .join('\n');
}
