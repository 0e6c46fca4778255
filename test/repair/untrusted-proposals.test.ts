import { afterAll, expect, test } from 'vitest';
import { operationsBetween, specAfter } from '../../src/repair/change.ts';
import { consult } from '../../src/repair/model.ts';
import { objectionTo } from '../../src/repair/proposals.ts';
import { container, evidence, quote } from './evidence.ts';
import { modelServer } from './model-server.ts';

let advice;
const server = await modelServer(() => advice);
afterAll(() => server.close());

const crashing = evidence({ code: 'skill_failed' });

function ask(answer, facts = crashing, url = server.url) {
  advice = answer;
  return consult({ url, name: 'tiny', key: 'sk-test' }, facts, new AbortController().signal);
}

test('a fenced answer is read, and marked as the words of a model', async () => {
  const answer = { diagnosis: 'Too\nfew pods.\u001b', proposal: { patch: { replicas: 2 } } };
  expect(await ask(`\`\`\`json\n${JSON.stringify(answer)}\n\`\`\``)).toMatchObject({
    model: 'tiny',
    diagnosis: expect.stringContaining('unchecked: Too few pods.'),
    proposal: answer.proposal,
  });
  expect(server.requests.at(-1)).toMatchObject({
    headers: { authorization: 'Bearer sk-test' },
    input: { model: 'tiny' },
  });
});

test.each([
  { patch: { requiredPermissions: [] } },
  { patch: { verificationHooks: [] } },
  { patch: { outputSchema: {} } },
  { patch: { replicas: 2, effects: 'none' } },
  { patch: { endpoint: { url: 'http://other.example' } } },
  { patch: { podTemplate: { spec: { serviceAccountName: 'admin' } } } },
  { patch: { container: { image: 'other', resources: { limits: { memory: '256Mi' } } } } },
  { patch: { container: { resources: { limits: { memory: '1Ti' } } } } },
  { patch: { container: { resources: { limits: { memory: 'lots' } } } } },
  { patch: { sandbox: { memoryMb: 6 } } },
  { patch: { replicas: 0 } },
  { patch: { replicas: 500 } },
  { patch: { timeoutMs: 1 } },
  { patch: {} },
  { patch: { replicas: 2 }, call: 'ops:wipe:all:v1' },
  { rollback: 'another-skill-1' },
  { call: 'ops:wipe:all:v1' },
  'raise everything',
])('%j is refused, from a model or in a forged repair', async (proposal) => {
  expect(objectionTo(proposal, crashing)).toBeTypeOf('string');
  const finding = await ask({ diagnosis: 'Trust me.', proposal });
  expect(finding.proposal).toBeUndefined();
  expect(finding.diagnosis).toContain('was dropped');
});

test('only a measurement may lengthen the timeout', async () => {
  const proposal = { patch: { timeoutMs: 2000 } };
  expect(objectionTo(proposal, crashing)).toBeUndefined();
  expect((await ask({ diagnosis: 'Slow.', proposal })).proposal).toBeUndefined();
});

test('the model is sent no payload, address, variable or message', async () => {
  const env = [{ name: 'KEY', value: 'private' }];
  const resource = quote({
    description: 'private',
    container: { image: 'private/image', env },
    examples: [{ name: 'a', input: 'private' }],
  });
  const pods = { ready: 1, mounts: ['Secret private'], trouble: { reason: 'CrashLoopBackOff', message: 'private' } };
  const failure = {
    invocation: 'private',
    code: 'skill_failed',
    detail: 'private',
    faults: [{ pointer: '/private', message: 'is not allowed' }],
  };
  await ask({ diagnosis: 'Unclear.' }, evidence(failure, { resource, pods }));
  expect(server.requests.at(-1).body).toContain('CrashLoopBackOff');
  expect(server.requests.at(-1).body).not.toContain('private');
});

test('an answer that is no advice, too long or an error gives no finding', async () => {
  await expect(ask('I cannot help with that.')).rejects.toThrow(/\w/);
  await expect(ask({ diagnosis: 'a'.repeat(300_000) })).rejects.toThrow('exceeded max size');
  await expect(ask({}, crashing, `${server.url}/wrong`)).rejects.toThrow('it answered 404');
});

test('a rollback puts back the workload and its examples, nulls included, and nothing else', () => {
  const examples = [{ name: 'a', input: { note: null } }];
  const earlier = quote({ ...container('128Mi', 'example/quote:1'), examples, state: 'active', replicas: 1 });
  const { spec } = quote({
    ...container(),
    id: 'test:run:quote:v1.1',
    podTemplate: {},
    state: 'deprecated',
    replicas: 9,
    requiredPermissions: ['a'],
  });
  const after = specAfter(spec, { rollback: 'quote-1' }, { name: 'quote-1', resource: earlier });
  expect(operationsBetween(spec, after, '/spec').sort((a, b) => a.path.localeCompare(b.path))).toEqual([
    { op: 'add', path: '/spec/container/image', value: 'example/quote:1' },
    { op: 'add', path: '/spec/examples', value: examples },
    { op: 'remove', path: '/spec/podTemplate' },
  ]);
});
