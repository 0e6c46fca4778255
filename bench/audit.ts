// Fills a store through the real ledger, then times what auditors do with it.
//   node bench/audit.ts [--records 1000000] [--callers 50] [--skills 20] [--only write]
// SKILLGATE_DATABASE_URL, naming an empty database, selects PostgreSQL. With one caller, every group is one record.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { EXPORTS } from '../src/ledger/export.ts';
import { EVERYTHING, type Filter, type View } from '../src/ledger/filter.ts';
import { newInvocationId } from '../src/ledger/ids.ts';
import { generateKeyFiles, Keyring } from '../src/ledger/keyring.ts';
import { openLedger } from '../src/ledger/ledger.ts';
import { findInvocation, listInvocations } from '../src/ledger/query.ts';
import type { CallRecord } from '../src/ledger/record.ts';
import { verifyStore } from '../src/ledger/verify-store.ts';
import { openStore } from '../src/store/store.ts';

const { values: flags } = parseArgs({
  options: {
    records: { type: 'string', default: '1000000' },
    callers: { type: 'string', default: '50' },
    skills: { type: 'string', default: '20' },
    only: { type: 'string', default: 'write,query,export,verify' },
  },
});
const [records, callers] = [Number(flags.records), Number(flags.callers)];
const stamps = Array.from({ length: Number(flags.skills) }, (_, index) => ({
  id: `logistics:quote:parcel${index}:v1.2`,
  namespace: `team-${index % 5}`,
  revision: `parcel${index}-5f6d7c8b9a`,
  contract: JSON.stringify({ index }),
}));
const input = { bytes: Buffer.from('{"grams":1200,"from":"SW1A 1AA","to":"EH1 1YZ"}') };
const output = { bytes: Buffer.from('{"cents":695,"currency":"GBP"}') };
const hooks = [{ name: 'plausible', passed: true }];

/** With one skill, every call is alike. With more, skills and agents alternate, and a few calls are rare ones. */
function callNumber(number: number): CallRecord {
  const startedAt = Date.now();
  const mixed = stamps.length > 1 ? number : 1;
  const stamp = stamps[mixed % stamps.length]!;
  return {
    id: newInvocationId(startedAt),
    parent: undefined,
    via: 'rest',
    startedAt,
    durationMs: 1.234,
    skillMs: 1.1,
    agent: `system:serviceaccount:agents:planner-${mixed % 4}`,
    claimedAgent: undefined,
    source: '10.244.0.17',
    session: mixed % 100 === 0 ? `session-${Math.floor(number / 10_000)}` : undefined,
    trace: undefined,
    requested: stamp.id,
    stamp,
    servedBy: undefined,
    outcome: mixed % 5000 === 0 ? 'timeout' : 'ok',
    executed: 'yes',
    hooks,
    input,
    output,
    notes: undefined,
  };
}

async function timeEach(name: string, runs: (() => Promise<unknown>)[]): Promise<void> {
  const times: number[] = [];
  for (const run of runs) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): string => times[Math.floor(times.length * share)]!.toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);
}

async function timeStream(name: string, run: () => Promise<unknown>): Promise<void> {
  const sizes: number[] = [];
  const sampler = setInterval(() => sizes.push(Math.round(process.memoryUsage.rss() / 2 ** 20)), 50);
  const start = performance.now();
  await run();
  clearInterval(sampler);
  const quarters = [1, 2, 3, 4].map((quarter) => sizes[Math.ceil((sizes.length * quarter) / 4) - 1]);
  console.log(
    `${name}: ${((performance.now() - start) / 1000).toFixed(1)} s, MB after each quarter ${quarters.join(' ')}`,
  );
}

const dataDir = mkdtempSync(join(tmpdir(), 'skillgate-bench-'));
const log = pino({ level: 'warn' });
const store = await openStore({ dataDir, databaseUrl: process.env.SKILLGATE_DATABASE_URL, log });
try {
  const ledger = await openLedger({ store, keyring: new Keyring(generateKeyFiles()), log });
  const samples: CallRecord[] = [];
  let [made, receiptBytes] = [0, 0];
  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  async function caller(): Promise<void> {
    while (made < records) {
      const call = callNumber(made++);
      if (made % Math.ceil(records / 200) === 0) samples.push(call);
      // Measuring flattens the receipt's text, as writing the header would.
      const size = Buffer.byteLength(await ledger.commit(call, []));
      receiptBytes = Math.max(receiptBytes, size);
    }
  }
  await Promise.all(Array.from({ length: callers }, caller));
  const [elapsed, { user, system }] = [performance.now() - start, process.cpuUsage(cpuBefore)];
  await ledger.close();
  const each = (total: number): string => (total / records).toFixed(1);
  console.log(`${records} records on ${store.engine}, in groups of ${(records / ledger.stats().groups).toFixed(0)}`);
  console.log(`CPU for each record: ${each(user + system)} µs, of which ${each(system)} in the kernel`);
  console.log(`mean wait for a receipt: ${((elapsed * callers) / records).toFixed(2)} ms`);
  console.log(`stored for each call: ${each((await store.usage()).storeBytes)} bytes; longest receipt ${receiptBytes}`);

  if (flags.only.includes('query')) {
    const find = (id: string) => async (): Promise<unknown> => (await findInvocation(store, EVERYTHING, id))!.receipt;
    await timeEach('find by id', samples.map(({ id }) => id).map(find));
    const { agent, startedAt } = samples[samples.length >> 1]!;
    const pages: Record<string, [Filter, View?]> = {
      all: [{}],
      skill: [{ skill: 'logistics:quote:parcel0:v1' }],
      agent: [{ agent }],
      session: [{ session: 'session-1' }],
      'rare outcome': [{ outcome: 'timeout' }],
      time: [{ until: startedAt }],
      'skill and agent that never meet': [{ skill: 'logistics:quote:parcel1', agent: agent!.replace(/\d$/, '0') }],
      "one namespace's auditor": [{}, { agent: 'nobody', scopes: [{ namespace: 'team-1', patterns: ['*'] }] }],
      'an auditor whose pattern matches nothing': [{}, { scopes: [{ namespace: 'team-1', patterns: ['mail:*'] }] }],
    };
    for (const [name, [filter, view = EVERYTHING]] of Object.entries(pages)) {
      const page = (): Promise<unknown> => listInvocations(store, view, filter, { limit: 50 });
      await timeEach(
        `page of 50, ${name}`,
        Array.from({ length: 21 }, () => page),
      );
    }
  }
  if (flags.only.includes('export')) {
    await timeStream('export a bundle', async () => {
      let lines = 0;
      for await (const _ of EXPORTS.bundle(store, {})) lines++;
      if (lines < records) throw new Error(`only ${lines} lines were exported`);
    });
  }
  if (flags.only.includes('verify')) {
    await timeStream('verify', async () => {
      const { calls, faults } = await verifyStore(store, ledger.jwks());
      if (calls !== records || faults.length > 0) throw new Error(`${calls} records, ${JSON.stringify(faults)}`);
    });
  }
} finally {
  await store.close();
  rmSync(dataDir, { recursive: true });
}
