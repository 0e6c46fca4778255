import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { chain, idOf, skill } from '../support/dev.ts';
import { entryFor, revisionFor, startReplica } from '../support/replica.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

const skills = await startSkills({
  echo: (_input, { body }) => body,
  estimate: () => ({ cents: 7 }),
  held: () => {},
  hang: () => {},
  send: () => ({}),
  invoke: () => ({}),
});
const echo = skills.endpoint('echo');
const small = [{ name: 'small', expression: '$.cents < 100' }];
const withPin = { type: 'object', properties: { cents: { type: 'integer' }, pin: { writeOnly: true } } };
const sent = (tag) => skills.calls.send.filter(({ input }) => input.tag === tag);
const tries = (image, effects) => skill('tries', { effects, container: { image } });
const canary = revisionFor(tries('new', 'write'));

const gateway = await startReplica([
  ...[
    skill('estimate', skills.endpoint('estimate')),
    skill('echo', echo),
    skill('held', { effects: 'write', timeoutMs: 20_000, ...skills.endpoint('held') }),
    skill('send', { effects: 'write', ...skills.endpoint('send') }),
    skill('narrow', { maxConcurrency: 1, timeoutMs: 1000, ...skills.endpoint('hang') }),
    skill('quote', { outputSchema: withPin, verificationHooks: small, fallback: { skill: 'estimate' }, ...echo }),
    skill('hopeless', {
      verificationHooks: [{ name: 'huge', expression: '$.cents > 999' }],
      fallback: { skill: 'estimate' },
      ...echo,
    }),
    skill('decide', { actions: { pay: 'send' }, ...echo }),
    skill('forward', { routes: [{ when: 'true', skill: 'decide' }], ...echo }),
    skill('routed', { verificationHooks: small, routes: [{ when: 'true', skill: 'forward' }], ...echo }),
    skill('backed', { verificationHooks: small, fallback: { skill: 'decide' }, ...(await deadEndpoint()) }),
    skill('down', await deadEndpoint()),
    skill('admin', { requiredPermissions: ['admin'], ...echo }),
    chain('inner', { steps: [{ skill: 'admin', input: {} }] }),
    chain('outer', {
      steps: [
        { skill: 'send', input: { tag: 'outer' } },
        { skill: 'inner', input: {} },
      ],
    }),
    chain('persistent', {
      retry: { attempts: 3 },
      steps: [
        { skill: 'tries', input: {}, outputAs: 'a' },
        { skill: 'down', input: '{{a}}' },
      ],
    }),
  ].map((resource) => entryFor(resource)),
  entryFor(tries('old', 'none'), {
    candidate: canary,
    rollout: { revision: canary.name, state: 'progressing', weight: 100 },
  }),
]);
afterAll(() => Promise.all([gateway.stop(), skills.close()]));

test('a repeat that gets no answer never says that nothing ran', async () => {
  const repeat = () => gateway.call('held', {}, { headers: { 'idempotency-key': 'k' } });
  const first = repeat();
  await expect.poll(() => skills.calls.held, { timeout: 20_000 }).toHaveLength(1);
  expect((await repeat()).body).toMatchObject({ code: 'in_progress', executed: 'unknown', retryable: true });

  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  expect((await repeat()).body).toMatchObject({ code: 'skill_failed', executed: 'unknown', retryable: false });
  skills.calls.held[0].response.end('{}');
  expect((await first).status).toBe(200);
  expect(skills.calls.held).toHaveLength(1);
});

test('an auditor, and not the caller, sees what a fallback replaced', async () => {
  const { id, body } = await gateway.call('quote', { cents: 500, pin: 'hush' });
  expect(body).toEqual({ cents: 7 });
  const record = await gateway.record(id);
  expect(record.notes.fellBackFrom).toMatchObject({
    code: 'verification_failed',
    hook: 'small',
    output: { cents: 500 },
  });
  expect(JSON.stringify(record)).not.toContain('hush');
  expect((await gateway.send(`/invocations/${id}`)).body.notes).toBeUndefined();

  const broken = await gateway.record((await gateway.call('quote', { cents: 'many' })).id);
  expect(broken.notes.fellBackFrom).toMatchObject({ code: 'invalid_output', errors: [{ pointer: '/cents' }] });
});

test("when the fallback fails too, the record keeps the skill's own output", async () => {
  const { id } = await gateway.call('hopeless', { cents: 500 });
  expect(await gateway.record(id)).toMatchObject({ output: { cents: 500 }, children: [{ output: { cents: 7 } }] });
});

test.each(['routed', 'backed'])("a substitute acts only on an output that passes the %s skill's hooks", async (tag) => {
  expect((await gateway.call(tag, { action: 'pay', cents: 500, tag })).body.executed).toBe('no');
  expect(sent(tag)).toEqual([]);
  const { status, id } = await gateway.call(tag, { action: 'pay', cents: 5, tag });
  expect([status, sent(tag).length]).toEqual([200, 1]);
  expect(await gateway.record(id)).toMatchObject({ output: { cents: 5 }, hooks: [{ name: 'small', passed: true }] });
});

test("the rights for a nested chain's steps are checked before the first write", async () => {
  expect((await gateway.call('outer')).body).toMatchObject({ code: 'forbidden', executed: 'no' });
  expect(sent('outer')).toEqual([]);
});

test('a chain is not repeated after a write by the canary of a pure step', async () => {
  gateway.setPods(canary, [skills.origin]);
  expect((await gateway.call('persistent')).body).toMatchObject({ executed: 'yes', retryable: false });
  expect(skills.calls.invoke).toHaveLength(1);
});

test('calls that spend their time in the queue do not count against the skill', async () => {
  const answers = await Promise.all(Array.from({ length: 20 }, () => gateway.call('narrow')));
  expect(new Set(answers.map(({ body }) => body.code))).toEqual(new Set(['timeout']));
  const { revisions } = await gateway.control.signals({ after: -1, waitMs: 0 });
  expect(revisions.filter(({ key }) => key.endsWith('narrow'))).toEqual([]);
});

test('a caller without the right cannot fill the audit log with its input', async () => {
  const recorded = async (text) => gateway.record((await gateway.call('admin', { text })).id);
  expect((await recorded('let me in')).input).toEqual({ text: 'let me in' });
  const { outcome, input, payloads } = await recorded('x'.repeat(100_000));
  expect([outcome, input, typeof payloads.input.sha256]).toEqual(['forbidden', undefined, 'string']);
});

test('an endpoint is told the name of its client', async () => {
  await gateway.call(idOf('estimate'));
  expect(skills.calls.estimate.at(-1).headers['user-agent']).toBe('skillgate');
});
