import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, globSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { pino } from 'pino';
import { afterAll, beforeAll, describe } from 'vitest';
import { openStore } from '../../src/store/store.ts';

function binFolder() {
  const folders = [...process.env.PATH.split(delimiter), ...globSync('/usr/lib/postgresql/*/bin')];
  const found = folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
  if (!found) throw new Error('These tests need PostgreSQL: install it, and put initdb and postgres on PATH.');
  return found;
}

/** PostgreSQL refuses to run as root. */
function owner() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return process.getuid() === 0 ? { uid: id('-u'), gid: id('-g') } : undefined;
}

async function freePort(host) {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real server in a temporary folder. It admits anyone on the network of `host`. */
export async function startPostgres(host = '127.0.0.1', { durable = false } = {}) {
  const [bin, user, port] = [binFolder(), owner(), await freePort(host)];
  const folder = mkdtempSync(join(tmpdir(), 'skillgate-postgres-'));
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const initdb = ['-D', folder, '-U', 'skillgate', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  await promisify(execFile)(join(bin, 'initdb'), initdb, options);
  appendFileSync(join(folder, 'pg_hba.conf'), 'host all all samenet trust\n');

  const urlOf = (database) => `postgres://skillgate@${host}:${port}/${database}`;
  let server;
  let databases = 0;

  async function admin(sql) {
    const client = new pg.Client(urlOf('postgres')).on('error', () => {});
    await client.connect();
    return client.query(sql).finally(() => client.end());
  }

  async function start() {
    // Tests end the server, never the machine, so only benchmarks need the disk's flush.
    const flags = ['-D', folder, '-p', String(port), '-h', host, '-k', '', ...(durable ? [] : ['-F'])];
    server = spawn(join(bin, 'postgres'), flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let output = '';
    server.stderr.on('data', (chunk) => (output = (output + chunk).slice(-2000)));
    while (!(await admin('select 1').catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start: ${output}`);
      await sleep(25);
    }
  }

  /** As abrupt as a crash: the next start recovers from the write-ahead log. */
  async function stop() {
    if (server.exitCode === null && server.kill('SIGQUIT')) await once(server, 'exit');
  }

  await start();
  return {
    url: urlOf('postgres'),
    start,
    stop,
    /** Resolves to the URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await admin(`create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/**
 * Runs one suite on SQLite and on PostgreSQL. It is given `engine`; `place()`, which resolves to the
 * `{ dataDir, databaseUrl }` of a new, empty store; `open(place?)`, whose stores are closed for it; and `postgres()`.
 */
export function onBothStores(title, suite) {
  describe.each(['sqlite', 'postgres'])(`${title} on %s`, (engine) => {
    const stores = [];
    let root, postgres;
    beforeAll(async () => {
      root = mkdtempSync(join(tmpdir(), 'skillgate-store-'));
      if (engine === 'postgres') postgres = await startPostgres();
    });
    afterAll(async () => {
      await Promise.allSettled(stores.map((store) => store.close()));
      await postgres?.close();
      rmSync(root, { recursive: true, force: true });
    });
    const place = async () => ({
      dataDir: mkdtempSync(join(root, 'data-')),
      databaseUrl: await postgres?.createDatabase(),
    });
    async function open(where) {
      const store = await openStore({ ...(where ?? (await place())), log: pino({ level: 'silent' }) });
      stores.push(store);
      return store;
    }
    suite({ engine, place, open, postgres: () => postgres });
  });
}
