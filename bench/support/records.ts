import { newInvocationId } from '../../src/ledger/ids.ts';
import type { CallRecord } from '../../src/ledger/record.ts';

const SKILLS = 20;

const stamps = Array.from({ length: SKILLS }, (_, index) => ({
  id: `logistics:quote:parcel${index}:v1.2`,
  namespace: `team-${index % 5}`,
  revision: `parcel${index}-5f6d7c8b9a`,
  contract: JSON.stringify({ index }),
}));
const input = { bytes: Buffer.from('{"grams":1200,"from":"SW1A 1AA","to":"EH1 1YZ"}') };
const output = { bytes: Buffer.from('{"cents":695,"currency":"GBP"}') };
const hooks = [{ name: 'plausible', passed: true }];

/** Skills and agents alternate, and a few calls are rare ones. */
export function callNumber(number: number): CallRecord {
  const startedAt = Date.now();
  const stamp = stamps[number % SKILLS];
  return {
    id: newInvocationId(startedAt),
    parent: undefined,
    via: 'rest',
    startedAt,
    durationMs: 1.234,
    skillMs: 1.1,
    agent: `system:serviceaccount:agents:planner-${number % 4}`,
    claimedAgent: undefined,
    source: '10.244.0.17',
    session: number % 100 === 0 ? `session-${Math.floor(number / 10_000)}` : undefined,
    trace: undefined,
    requested: stamp.id,
    stamp,
    servedBy: undefined,
    outcome: number % 5000 === 0 ? 'timeout' : 'ok',
    executed: 'yes',
    hooks,
    input,
    output,
    notes: undefined,
  };
}
