import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestProject } from 'vitest/node';
import { startPostgres } from '../../support/postgres.ts';
import { run, setting } from './kubectl.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** Test files run in other processes than the database's owner, and ask for a restart here. */
    databaseRestartUrl?: string;
  }
}

const DOWN_MS = 3000;

/** The user's PostgreSQL, or else one of the suite's own. */
export async function startDatabase(project: TestProject): Promise<{ url: string; close(): Promise<void> }> {
  const url = process.env.SKILLGATE_E2E_DATABASE_URL;
  if (url) {
    setting('SKILLGATE_E2E_DATABASE_RESTART');
    return { url, close: async () => {} };
  }

  const postgres = await startPostgres(setting('SKILLGATE_E2E_DATABASE_HOST'));
  const restarter = createServer(async (_request, response) => {
    await postgres.stop();
    await sleep(DOWN_MS);
    await postgres.start();
    response.end();
  });
  await once(restarter.listen(0, '127.0.0.1'), 'listening');
  project.provide('databaseRestartUrl', `http://127.0.0.1:${(restarter.address() as AddressInfo).port}`);
  return {
    url: postgres.url,
    close() {
      restarter.close();
      return postgres.close();
    },
  };
}

/** Takes what `startDatabase` provided, and resolves when the database is back. */
export async function restartDatabase(restartUrl: string | undefined): Promise<void> {
  if (restartUrl) await fetch(restartUrl, { method: 'POST' });
  else await run('sh', ['-c', setting('SKILLGATE_E2E_DATABASE_RESTART')]);
}
