import { expect, test } from 'vitest';
import { sleepOf } from '../../src/controller/sleep/sleep.ts';

const policy = { idleSeconds: 300, wakeSeconds: 60 };
const RUNNING = { wanted: 2, ready: 2 };
const STOPPED = { wanted: 0, ready: 0 };
const STARTING = { wanted: 2, ready: 0 };
const CRASHING = { ...STARTING, trouble: { reason: 'CrashLoopBackOff', message: '' } };
const IDLE = { idleMs: 300_000 };

test.each([
  [
    'looks again when the idle time could be over',
    RUNNING,
    { idleMs: 1000 },
    {},
    { state: 'awake', recheckMs: 299_000 },
  ],
  ['sleeps once every replica finds it idle', RUNNING, IDLE, {}, { state: 'asleep' }],
  ['stays awake while a replica is unheard', RUNNING, {}, {}, { state: 'awake' }],
  ['stays awake while its pods are needed', RUNNING, IDLE, { needed: true }, { state: 'awake' }],
  ['stays asleep while a replica is unheard', STOPPED, {}, {}, { state: 'asleep' }],
  ['stays asleep when a gateway restarts', STOPPED, { idleMs: 5 }, {}, { state: 'asleep' }],
  ['wakes on the word of one replica', STOPPED, { waiting: 1 }, {}, { state: 'waking' }],
  ['wakes before its pods have gone', { wanted: 0, ready: 2 }, { waiting: 1 }, {}, { state: 'waking' }],
  ['finishes waking though the caller left', STARTING, IDLE, { awakeMs: 1000 }, { state: 'waking', recheckMs: 59_000 }],
  ['is no longer waking after its time', STARTING, IDLE, { awakeMs: 60_000 }, { state: 'awake' }],
  ['hides no fault of its pods', CRASHING, IDLE, { awakeMs: 1000 }, { state: 'awake' }],
])('a skill %s', (_, pods, reading, more, expected) => {
  const facts = { policy, pods, reading: { waiting: 0, ...reading }, needed: false, awakeMs: Infinity, ...more };
  expect(sleepOf(facts)).toEqual(expected);
});
