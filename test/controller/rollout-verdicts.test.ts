import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseResource } from '../../src/api/parse.ts';
import { judge } from '../../src/controller/rollout/judge.ts';
import { digestOfPlan, progressUnder } from '../../src/controller/rollout/progress.ts';
import { admit } from '../../src/registry/admission.ts';
import { skill } from '../support/dev.ts';

const STEPS = [
  { weight: 10, minCalls: 100 },
  { weight: 50, minCalls: 100 },
];
const PLAN = { steps: STEPS, maxFailureRate: 0.02, deadlineSeconds: 600 };
const at = (seconds) => new Date(seconds * 1000).toISOString();
const ROLLING = { phase: 'rolling', step: 1, startedAt: at(0), baseline: {} } as const;

/** Counters are given for each gateway process as `[calls, failures]`. */
const countsOf = (pairs) =>
  Object.entries(pairs).map(([process, [calls, failures]]: any) => [process, { calls, failures }] as const);

function rule(pairs, { baseline = {}, progress = {}, plan = {}, seconds = 1, staffed = true, ...more }: any = {}) {
  const facts = { plan: { ...PLAN, ...plan }, counters: new Map(countsOf(pairs)), complete: true, paused: false };
  const stored = { ...ROLLING, baseline: Object.fromEntries(countsOf(baseline)), ...progress };
  const ruling = judge({ ...facts, now: seconds * 1000, ...more }, stored, staffed);
  return ruling.name === 'Shift' ? ruling.progress : ruling.name;
}

const step = (number) => expect.objectContaining({ phase: 'rolling', step: number });
const abort = (cause) => expect.objectContaining({ phase: 'aborted', cause: expect.stringContaining(cause) });
const LAST = { progress: { step: 2 } };

describe('a step', () => {
  test.each([
    ['waits for its calls', { a: [99, 0] }, {}, 'Observe'],
    ['adds up the replicas', { a: [50, 1], b: [50, 1] }, {}, step(2)],
    ['promotes if it is the last', { a: [100, 0] }, LAST, 'Promote'],
    ['bears failures that it may yet make up for', { a: [2, 2] }, {}, 'Observe'],
    [
      'aborts once it cannot',
      { a: [2, 2], b: [1, 1] },
      {},
      abort('3 of its 3 calls failed, which is more than 2% of 100'),
    ],
    ['judges calls beyond its minimum by their rate', { a: [1000, 20] }, {}, step(2)],
    ['aborts above that rate', { a: [1000, 21] }, {}, abort('21 of its 1000')],
    ['passes at the very limit', { a: [100, 29] }, { plan: { maxFailureRate: 0.29 } }, step(2)],
    ['leaves out earlier steps', { a: [199, 4] }, { ...LAST, baseline: { a: [100, 2] } }, 'Observe'],
    ['counts all of a new gateway process', { b: [100, 0] }, { ...LAST, baseline: { a: [100, 2] } }, 'Promote'],
    ['counts all of one that began again', { a: [3, 3] }, { ...LAST, baseline: { a: [100, 2] } }, abort('3 of its 3')],
    ['does not move on while a replica is unheard', { a: [500, 0] }, { complete: false }, 'Observe'],
    ['still aborts then', { a: [3, 3] }, { complete: false }, abort('3 of its 3')],
    ['does not move on with too few pods', { a: [500, 0] }, { ...LAST, staffed: false }, 'Observe'],
    ['aborts at the deadline', { a: [7, 0] }, { seconds: 600 }, abort("answered 7 of the step's 100")],
    ['blames a silent replica then', { a: [500, 0] }, { seconds: 600, complete: false }, abort('could not be asked')],
    ['or missing pods', { a: [500, 0] }, { seconds: 600, staffed: false }, abort('too few of its pods')],
    ['pauses with the skill', {}, { paused: true, seconds: 5 }, { ...ROLLING, pausedAt: at(5) }],
    ['has no deadline meanwhile', {}, { paused: true, seconds: 900, progress: { pausedAt: at(5) } }, 'Observe'],
    ['gets that time back', {}, { seconds: 905, progress: { pausedAt: at(5) } }, { ...ROLLING, startedAt: at(900) }],
  ])('%s', (_, counters, options, expected) => expect(rule(counters, options)).toEqual(expected));

  test('is aborted early exactly when nothing but successes from then on would fail it too', async () => {
    const cases = fc.record({ minCalls: fc.integer({ min: 1, max: 200 }), rate: fc.nat(100), failures: fc.nat(200) });
    await fc.assert(
      fc.property(cases, ({ minCalls, rate, failures }) => {
        const plan = { steps: [{ weight: 1, minCalls }], maxFailureRate: rate / 100 };
        const doomed = failures * 100 > rate * Math.max(failures, minCalls);
        expect((rule({ a: [failures, failures] }, { plan }) as any).phase === 'aborted').toBe(doomed);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

test('an edited plan lifts an abort, and keeps a step that it still has', () => {
  const aborted = { phase: 'aborted', step: 2, startedAt: at(0), plan: digestOfPlan(PLAN), cause: '' } as const;
  expect(progressUnder(PLAN, aborted)).toBe(aborted);
  expect(progressUnder({ ...PLAN, maxFailureRate: 0.1 }, aborted)).toBeUndefined();
  expect(progressUnder({ ...PLAN, deadlineSeconds: 900 }, { ...ROLLING, step: 2 })).toEqual(step(2));
  expect(progressUnder({ ...PLAN, steps: STEPS.slice(1) }, { ...ROLLING, step: 2 })).toEqual(step(1));
});

test.each([
  [{ rollout: { steps: [{ weight: 10 }, { weight: 10 }, { weight: 100 }] } }, []],
  [{ rollout: { steps: [{ weight: 50 }, { weight: 10 }] } }, ['spec.rollout.steps.1.weight']],
  [{ scaleToZero: {} }, ['spec.scaleToZero']],
])('admission of an endpoint with %j faults %j', (spec, paths) => {
  const { resource }: any = parseResource(skill('remote', { endpoint: { url: 'http://localhost:1/' }, ...spec }));
  expect(admit(resource).map(({ path }) => path.join('.'))).toEqual(paths);
});
