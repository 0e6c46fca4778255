import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mebibytesOf } from '../../src/repair/memory.ts';
import { diagnose } from '../../src/repair/rules.ts';
import { holds } from '../contract/checking.ts';
import { container, evidence, quote } from './evidence.ts';

const TIMEOUT = { code: 'timeout' };
const REFUSED = { code: 'skill_unavailable', symptom: 'unreachable' };
const HOOK = { code: 'verification_failed', hook: 'plausible' };
const killed = (name = 'skill') => ({ pods: { ready: 1, mounts: [], outOfMemory: name } });
const measured = (outcome, ms, more = {}) => ({ measurement: { outcome, ms }, ...more });
const after = (spec) => ({ predecessor: { name: 'quote-1', resource: quote(spec) } });
const older = container('128Mi', 'example/quote:1');
const hooks = { verificationHooks: [{ name: 'plausible', expression: '$.cents > 0' }] };

test.each([
  ['a measured latency', TIMEOUT, measured('answered', 1420), 'TimeoutTooShort', { patch: { timeoutMs: 2900 } }],
  [
    'answers just in time',
    TIMEOUT,
    measured('nothing-to-run', 0, { slowestMs: 990 }),
    'TimeoutTooShort',
    { patch: { timeoutMs: 2000 } },
  ],
  ['a hang', TIMEOUT, measured('silent', 10_000, { slowestMs: 990 }), 'Timeout', undefined],
  ['a quick measurement', TIMEOUT, measured('answered', 5), 'Timeout', undefined],
  ['the longest timeout', TIMEOUT, measured('answered', 899_000, { timeoutMs: 900_000 }), 'TimeoutTooShort', undefined],
  [
    'a kill that refuses connections',
    REFUSED,
    killed(),
    'OutOfMemory',
    { patch: { container: { resources: { limits: { memory: '256Mi' } } } } },
  ],
  ["a sidecar's kill", REFUSED, killed('proxy'), 'OutOfMemory', undefined],
  [
    'a kill with no limit',
    REFUSED,
    { ...killed(), resource: quote({ container: { image: 'a' } }) },
    'OutOfMemory',
    undefined,
  ],
  ['a kill beside a failing hook', HOOK, killed(), 'HookFailing', undefined],
  ['no pod', { code: 'skill_unavailable' }, { pods: { ready: 0, mounts: [] } }, 'PodsDown', undefined],
  [
    "a hook's absent checker",
    { ...HOOK, child: { skill: 'a:b:c:v1', code: 'skill_not_found' } },
    after(older),
    'DependencyUnreachable',
    undefined,
  ],
  [
    "a step's bad output",
    { code: 'invalid_output', child: { skill: 'a:b:c:v1', code: 'invalid_output' } },
    {},
    'DependencyFailing',
    undefined,
  ],
  ['a new image', HOOK, after(older), 'HookFailing', { rollback: 'quote-1' }],
  ['an image that has served well', HOOK, { ...after(older), passes: 5000 }, 'HookFailing', undefined],
  ['a new hook', HOOK, { ...after(older), resource: quote({ ...container(), ...hooks }) }, 'HookFailing', undefined],
  ['the same image', HOOK, after({ ...container(), timeoutMs: 5 }), 'HookFailing', undefined],
  ['drift in a new image', { code: 'invalid_output' }, after(older), 'OutputDrift', { rollback: 'quote-1' }],
  ['a crash', { code: 'skill_failed' }, {}, 'Unexplained', undefined],
])('%s', (_, failure, more, reason, proposal) => {
  const finding = diagnose(evidence(failure, more));
  expect([finding.reason, finding.proposal]).toEqual([reason, proposal]);
});

test('a Secret that is mounted as a volume is named', () => {
  const pods = { ready: 0, mounts: ['Secret rates'] };
  expect(diagnose(evidence({ code: 'skill_unavailable' }, { pods })).diagnosis).toContain('Secret rates');
});

test('a key of the output that the schema does not name never reaches a diagnosis', () => {
  const outputSchema = { properties: { users: { additionalProperties: { required: ['age'] } } } };
  const keys = fc.string().map((key) => `@${key.replaceAll('~', '~0').replaceAll('/', '~1')}`);
  const isMasked = (key) => {
    const faults = [{ pointer: `/users/${key}/age`, message: 'is required' }];
    const { diagnosis } = diagnose(evidence({ code: 'invalid_output', faults }, { outputSchema }));
    expect(diagnosis).toContain(': output.users.*.age is required.');
  };
  return holds(fc.property(keys, isMasked));
});

test.each([
  ['1Gi', 1024],
  ['0.5Gi', 512],
  ['2048Ki', 2],
  ['1048.576k', 1],
  [1_048_576, 1],
  ['1048576e0', 1],
  ['100m', NaN],
  ['', NaN],
])('the quantity %j is %d MiB', (quantity, mebibytes) => expect(mebibytesOf(quantity)).toBe(mebibytes));
