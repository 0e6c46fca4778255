import { beforeAll, expect, test } from 'vitest';
import { PATIENTLY } from './support/kubectl.ts';
import { container, shape, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('e2e-failed-calls');

const MOODY = 'failures:run:moody:v1';
const UNGRANTED = 'failures:run:ungranted:v1';

const HANDLER = `({ mood }) => {
  if (mood === 'malformed') return { cents: 'many' };
  if (mood === 'implausible') return { cents: -5 };
  if (mood === 'rejecting') return Response.json({ message: 'No such city' }, { status: 422 });
  if (mood === 'crashing') return new Response('Oops', { status: 500 });
  if (mood === 'hanging') return new Promise(() => {});
  if (mood === 'dying') process.kill(process.pid, 'SIGKILL');
  return { cents: 95 };
}`;

beforeAll(() =>
  namespace.publish(
    skill('moody', {
      id: MOODY,
      inputSchema: shape({ mood: 'string' }),
      outputSchema: shape({ cents: 'integer' }),
      verificationHooks: [{ name: 'plausible', expression: '$.cents > 0', errorMessage: 'Implausible price' }],
      examples: [{ name: 'calm', input: { mood: 'calm' }, output: { cents: 95 } }],
      container: container(HANDLER),
      // A container's first process cannot be killed from inside it.
      podTemplate: { spec: { shareProcessNamespace: true } },
    }),
    skill('ungranted', { id: UNGRANTED, sandbox: { source: 'export default () => ({})' } }),
    agent.grant('moody', { skills: [MOODY] }),
  ),
);

test('a skill can be called as soon as it is Ready', async () => {
  expect(await agent.call(MOODY, { mood: 'calm' })).toMatchObject({ status: 200, body: { cents: 95 } });
});

test.each([
  ['no token', MOODY, { mood: 'calm' }, { anonymous: true }, 401, { code: 'unauthenticated' }],
  ['no grant', UNGRANTED, {}, {}, 403, { code: 'forbidden' }],
  ['an unknown skill', 'failures:run:nothing:v1', {}, {}, 404, { code: 'skill_not_found' }],
  ['bad input', MOODY, { mood: 5 }, {}, 400, { code: 'invalid_input', errors: [{ pointer: '/mood' }] }],
  [
    'a refusal',
    MOODY,
    { mood: 'rejecting' },
    {},
    422,
    { code: 'skill_rejected', detail: expect.stringContaining('No such city') },
  ],
  ['a crash', MOODY, { mood: 'crashing' }, {}, 502, { code: 'skill_failed' }],
  ['bad output', MOODY, { mood: 'malformed' }, {}, 502, { code: 'invalid_output' }],
  [
    'a failed hook',
    MOODY,
    { mood: 'implausible' },
    {},
    502,
    { code: 'verification_failed', detail: expect.stringContaining('Implausible price') },
  ],
  ['a timeout', MOODY, { mood: 'hanging' }, { headers: { 'skill-timeout-ms': '300' } }, 504, { code: 'timeout' }],
])('%s is answered with its problem', async (_, id, input, options, status, body) => {
  expect(await agent.call(id, input, options)).toMatchObject({ status, body });
});

test('a killed skill fails its calls within 2 s, and comes back by itself', async () => {
  await expect.poll(async () => (await agent.call(MOODY, { mood: 'calm' })).status, PATIENTLY).toBe(200);

  const inFlight = await agent.call(MOODY, { mood: 'dying' });
  const next = await agent.call(MOODY, { mood: 'calm' });
  console.log(`Killed skill: the call in flight failed in ${inFlight.ms} ms, the next in ${next.ms} ms`);

  expect(inFlight).toMatchObject({ status: 502, body: { code: 'skill_failed', executed: 'unknown' } });
  expect(next).toMatchObject({ status: 503, body: { code: 'skill_unavailable', executed: 'no' } });
  expect(Math.max(inFlight.ms, next.ms)).toBeLessThan(2000);
  await expect.poll(async () => (await agent.call(MOODY, { mood: 'calm' })).status, PATIENTLY).toBe(200);
});
