// Fills each kind of store through the real ledger, then times what auditors do with it.
import { pino } from 'pino';
import { EXPORTS } from '../../src/ledger/export.ts';
import { EVERYTHING, type Filter, type View } from '../../src/ledger/filter.ts';
import { generateKeyFiles, Keyring } from '../../src/ledger/keyring.ts';
import { openLedger } from '../../src/ledger/ledger.ts';
import { findInvocation, listInvocations } from '../../src/ledger/query.ts';
import type { CallRecord } from '../../src/ledger/record.ts';
import { verifyStore } from '../../src/ledger/verify-store.ts';
import { openStore, type Store } from '../../src/store/store.ts';
import { startPostgres } from '../../test/support/postgres.ts';
import { ownCpuMsFor } from '../support/machine.ts';
import { callNumber } from '../support/records.ts';
import type { Run } from '../support/run.ts';
import { elapsedMs, inParallel, median, timesMs } from '../support/samples.ts';
import { printTable, transposed, type Row } from '../support/table.ts';

const CALLERS = 50;
const SAMPLES = 200;

const log = pino({ level: 'warn' });

async function fill(store: Store, records: number) {
  const ledger = await openLedger({ store, keyring: new Keyring(generateKeyFiles()), log });
  const samples: CallRecord[] = [];
  let receiptBytes = 0;
  const cpuMs = await ownCpuMsFor(() =>
    inParallel(CALLERS, Array(records).keys(), async (number) => {
      const call = callNumber(number);
      if (number % (records / SAMPLES) === 0) samples.push(call);
      // Measuring flattens the receipt's text, as writing the header would.
      const size = Buffer.byteLength(await ledger.commit(call, []));
      receiptBytes = Math.max(receiptBytes, size);
    }),
  );
  await ledger.close();
  const figures = {
    'CPU µs a record, without a database server': (cpuMs * 1000) / records,
    'records in a group': records / ledger.stats().groups,
    'bytes stored for a call': (await store.usage()).storeBytes / records,
    'bytes in the longest receipt': receiptBytes,
  };
  return { figures, samples, jwks: ledger.jwks() };
}

async function queries(store: Store, samples: readonly CallRecord[]): Promise<Row> {
  const { agent, startedAt } = samples[SAMPLES / 2];
  const pages: Record<string, [Filter, View?]> = {
    all: [{}],
    'by skill': [{ skill: 'logistics:quote:parcel0:v1' }],
    'by agent': [{ agent }],
    'by session': [{ session: 'session-1' }],
    'by a rare outcome': [{ outcome: 'timeout' }],
    'by time': [{ until: startedAt }],
    'by a skill and agent that never meet': [{ skill: 'logistics:quote:parcel1', agent: agent!.replace(/\d$/, '0') }],
    "for one namespace's auditor": [{}, { agent: 'nobody', scopes: [{ namespace: 'team-1', patterns: ['*'] }] }],
    'for an auditor who may see nothing': [{}, { scopes: [{ namespace: 'team-1', patterns: ['mail:*'] }] }],
  };
  const find = async (index: number) => (await findInvocation(store, EVERYTHING, samples[index].id))!.receipt;
  const figures: Row = { 'find by id, ms': median(await timesMs(SAMPLES, find)) };
  for (const [name, [filter, view = EVERYTHING]] of Object.entries(pages)) {
    const times = await timesMs(21, () => listInvocations(store, view, filter, { limit: 50 }));
    figures[`page of 50 ${name}, ms`] = median(times);
  }
  return figures;
}

/** A job that reads the whole log should need no more memory at its end than halfway. */
async function streaming(name: string, job: () => Promise<void>): Promise<Row> {
  const sizes: number[] = [];
  const sampler = setInterval(() => sizes.push(process.memoryUsage.rss() / 2 ** 20), 20);
  const ms = await elapsedMs(job).finally(() => clearInterval(sampler));
  return {
    [`${name}, s`]: ms / 1000,
    [`${name}, MB halfway`]: sizes[sizes.length >> 1],
    [`${name}, MB at the end`]: sizes.at(-1),
  };
}

async function measure(run: Run, records: number, databaseUrl?: string): Promise<Row> {
  const store = await openStore({ dataDir: run.folder(), databaseUrl, log });
  run.defer(() => store.close());
  const { figures, samples, jwks } = await fill(store, records);
  return {
    ...figures,
    ...(await queries(store, samples)),
    ...(await streaming('export', async () => {
      let lines = 0;
      for await (const _ of EXPORTS.bundle(store, {})) lines++;
      if (lines < records) throw new Error(`only ${lines} lines were exported`);
    })),
    ...(await streaming('verify', async () => {
      const { calls, faults } = await verifyStore(store, jwks);
      if (calls !== records || faults.length > 0) throw new Error(`${calls} records, ${JSON.stringify(faults)}`);
    })),
  };
}

export default async function audit(run: Run): Promise<void> {
  const records = run.quick ? 20_000 : 1_000_000;
  const postgres = await startPostgres('127.0.0.1', { durable: true });
  run.defer(() => postgres.close());
  const stores = { SQLite: await measure(run, records), PostgreSQL: await measure(run, records, postgres.url) };
  printTable(`${records.toLocaleString('en')} records`, transposed(stores));
}
