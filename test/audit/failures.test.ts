import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { EVERYTHING } from '../../src/ledger/filter.ts';
import { scan } from '../../src/ledger/scan.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { checkChains } from '../ledger/second-verifier.ts';
import { skill } from '../support/dev.ts';
import { onBothStores } from '../support/postgres.ts';
import { startSkills } from '../support/skill-server.ts';
import { gateways, PATIENTLY } from './scene.ts';

const KILLS = 20;
const CALLERS = 8;

onBothStores('failures', ({ engine, place, open, postgres }) => {
  const start = gateways();
  let skills, resources;
  beforeAll(async () => {
    skills = await startSkills({ read: (input) => input, write: (input) => input, held: () => {} });
    const write = (name) => skill(name, { effects: 'write', ...skills.endpoint(name) });
    resources = [skill('read', skills.endpoint('read')), write('write'), write('held')];
    // Only a process that ends in good order fills the compile cache.
    await (await start(await place(), resources)).kill('SIGTERM');
  });
  afterAll(() => skills.close());

  const idsIn = async (store) => (await Array.fromAsync(scan(store, EVERYTHING, {}))).map(({ claims }) => claims.id);

  test(
    `after ${KILLS} kills under load, every answered call is in a log that verifies`,
    { timeout: 240_000 },
    async () => {
      const where = await place();
      const answers = [];
      let jwks;
      for (let round = 0; round < KILLS; round++) {
        const dev = await start(where, resources);
        jwks ??= (await dev.send('/.well-known/jwks.json')).body;
        const killAt = answers.length + 10 + round;
        async function caller(_, n) {
          for (let answer; (answer = await dev.call(n % 2 ? 'read' : 'write', { n }).catch(() => undefined));) {
            if (answers.push(answer) === killAt) await dev.kill();
          }
        }
        await Promise.all(Array.from({ length: CALLERS }, caller));
        expect(answers.length).toBeGreaterThanOrEqual(killAt);
      }

      const store = await open(where);
      const recorded = await idsIn(store);
      const intended = (await store.db.selectFrom('ledger_intents').select('id').execute()).map(({ id }) => id);
      const known = new Set([...recorded, ...intended]);
      expect(answers.filter(({ status, id }) => status !== 200 || !recorded.includes(id))).toEqual([]);
      expect(known.size).toBe(recorded.length + intended.length);
      expect(skills.calls.write.filter(({ headers }) => !known.has(headers['skill-invocation-id']))).toEqual([]);
      expect(
        (
          await verifyStore(
            store,
            jwks,
            answers.map(({ receipt }) => receipt),
          )
        ).faults,
      ).toEqual([]);
      checkChains(await store.db.selectFrom('ledger_groups').selectAll().orderBy('id').execute(), jwks);
    },
  );

  // A full volume takes privileges to make. A file size limit on the gateway fails the same writes in the kernel.
  const limitFiles = ({ pid }, bytes) => execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);
  const outage = {
    sqlite: {
      name: 'the disk takes no more',
      begin: (dev) => limitFiles(dev, 0),
      end: (dev) => limitFiles(dev, 'unlimited'),
    },
    postgres: { name: 'the server is stopped', begin: () => postgres().stop(), end: () => postgres().start() },
  }[engine];

  test(
    `while ${outage.name}, calls are refused and no write runs; then service resumes`,
    { timeout: 90_000 },
    async () => {
      const where = await place();
      const dev = await start(where, resources);
      const answers = [];
      const call = async (name, options) => {
        const answer = await dev.call(name, {}, options);
        answers.push(answer);
        return answer;
      };
      expect((await call('write')).status).toBe(200);
      const running = call('held');
      await expect.poll(() => skills.calls.held, PATIENTLY).toHaveLength(1);
      const writes = skills.calls.write.length;

      await outage.begin(dev);
      const refusals = await Promise.all([call('write'), call('write', { headers: { 'idempotency-key': 'k' } })]);
      refusals.push(await call('read'), await call('write'));
      for (const { status, body, receipt } of refusals) {
        expect([status, body.code, body.executed, receipt]).toEqual([503, 'audit_unavailable', 'no', null]);
      }
      skills.calls.held[0].response.end('{}');
      const undelivered = await running;
      expect(undelivered.body).toMatchObject({ code: 'audit_unavailable', executed: 'yes', retryable: false });
      expect(skills.calls.write).toHaveLength(writes);

      await outage.end(dev);
      await expect.poll(async () => (await call('write')).status, PATIENTLY).toBe(200);
      const store = await open(where);
      expect(await idsIn(store)).toEqual(answers.map(({ id }) => id).sort((a, b) => (a < b ? 1 : -1)));
      expect(await dev.record(undelivered.id)).toMatchObject({ outcome: 'audit_unavailable', undelivered: 'ok' });
      expect((await verifyStore(store, (await dev.send('/.well-known/jwks.json')).body)).faults).toEqual([]);
    },
  );
});
