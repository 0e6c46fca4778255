import { pino } from 'pino';
import { newInvocationId } from '../../src/ledger/ids.ts';
import { generateKeyFiles, Keyring } from '../../src/ledger/keyring.ts';
import { openLedger } from '../../src/ledger/ledger.ts';

export const keyring = new Keyring(generateKeyFiles());
export const ledgerOn = (store, options = {}) =>
  openLedger({ store, keyring, log: pino({ level: 'silent' }), ...options });

export const payload = (value) => ({ bytes: Buffer.from(JSON.stringify(value)) });
export const stamp = (id, namespace = 'default') => ({
  id,
  namespace,
  revision: 'r1',
  contract: JSON.stringify({ id }),
});

let made = 0;

/** A successful call whose payloads are like no other's. */
export function callRecord(fields = {}) {
  const { startedAt = Date.now() } = fields;
  return {
    id: newInvocationId(startedAt),
    via: 'rest',
    startedAt,
    durationMs: 1.5,
    agent: 'tester',
    source: '127.0.0.1',
    requested: 'test:run:echo:v1',
    stamp: stamp('test:run:echo:v1'),
    outcome: 'ok',
    executed: 'yes',
    hooks: [{ name: 'plausible', passed: true }],
    input: payload({ asked: ++made }),
    output: payload({ told: `é${made}` }),
    ...fields,
  };
}

/** Commits the calls in one group, and resolves to them with their receipts. */
export const commitAll = (ledger, calls) =>
  Promise.all(calls.map(async (call) => ({ ...call, receipt: await ledger.commit(call, []) })));
export const someCalls = (length) => Array.from({ length }, () => callRecord());

export async function collect(lines) {
  return (await Array.fromAsync(lines)).map((line) => line.trimEnd());
}
