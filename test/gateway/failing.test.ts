import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { grant, idOf, skill, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

let dev, skills;
const price = { type: 'object', required: ['cents'], properties: { cents: { type: 'integer' } } };
const positive = [{ name: 'positive', type: 'jsonpath', expression: '$.cents > 0' }];
const triesOf = (tag) =>
  Object.values(skills.calls)
    .flat()
    .filter(({ input }) => input.tag === tag).length;

beforeAll(async () => {
  skills = await startSkills({
    flaky: ({ tag, failures }, { response }) => (triesOf(tag) > failures ? { cents: 1 } : void response.destroy()),
    status: ({ status }, { response }) => void response.writeHead(status).end('{}'),
    estimate: ({ cents = 7 }) => ({ cents }),
    hang: () => {},
    held: () => {},
  });
  const down = await deadEndpoint();
  const fallback = { skill: 'estimate' };
  dev = await startDev({
    resources: [
      skill('estimate', { costEstimate: 0.1, ...skills.endpoint('estimate') }),
      skill('read', { retry: { attempts: 3 }, ...skills.endpoint('flaky') }),
      skill('write', { effects: 'write', retry: { attempts: 3 }, fallback, ...skills.endpoint('flaky') }),
      skill('put', { effects: 'idempotent', retry: { attempts: 3 }, ...skills.endpoint('flaky') }),
      skill('down', { outputSchema: price, verificationHooks: positive, fallback, ...down }),
      skill('write-down', { effects: 'write', fallback, ...down }),
      skill('valued', { outputSchema: price, fallback: { value: { cents: 0 } }, ...down }),
      skill('bad-value', { outputSchema: price, fallback: { value: { cents: 'none' } }, ...down }),
      skill('stuck', { timeoutMs: 1000, fallback, ...skills.endpoint('hang') }),
      skill('picky', { fallback: { ...fallback, value: {} }, ...skills.endpoint('status') }),
      skill('routed', {
        verificationHooks: positive,
        routes: [{ when: 'input.cents < 100', skill: 'estimate' }],
        ...down,
      }),
      skill('brittle', skills.endpoint('status')),
      skill('slow', skills.endpoint('hang')),
      skill('narrow', { maxConcurrency: 2, timeoutMs: 60_000, ...skills.endpoint('held') }),
      skill('dear', { costEstimate: 1, fallback, ...skills.endpoint('flaky') }),
      skill('dear-down', { costEstimate: 1, ...down }),
      grant('budget', { subjects: [{ agent: 'thrifty' }], skills: ['*'], budget: { perDay: 2.15 } }),
      grant('rate', { subjects: [{ agent: 'eager' }], skills: ['*'], rateLimit: { perSecond: 0.01, burst: 2 } }),
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

describe('retries', () => {
  test.each(['read', 'put'])('repeat a %s whose connection drops, up to the limit', async (name) => {
    expect((await dev.call(name, { tag: `${name}1`, failures: 2 })).status).toBe(200);
    expect((await dev.call(name, { tag: `${name}2`, failures: 3 })).body).toMatchObject({
      code: 'skill_failed',
      retryable: true,
    });
    expect([triesOf(`${name}1`), triesOf(`${name}2`)]).toEqual([3, 3]);
  });

  test('never repeat a write that may have run, nor fall back', async () => {
    const { body } = await dev.call('write', { tag: 'once', failures: 1 });
    expect(body).toMatchObject({ code: 'skill_failed', executed: 'unknown', retryable: false });
    expect(triesOf('once')).toBe(1);
  });
});

describe('a substitute', () => {
  test.each(['down', 'write-down', 'stuck'])('answers for %s and is named', async (name) => {
    const answer = await dev.call(name);
    expect(answer).toMatchObject({ status: 200, body: { cents: 7 } });
    expect(answer.headers.get('skill-served-by')).toBe(idOf('estimate'));
    expect(await dev.record(answer.id)).toMatchObject({
      servedBy: idOf('estimate'),
      children: [{ via: 'fallback', outcome: 'ok' }],
    });
  });

  test("is held to the first skill's schema and hooks", async () => {
    expect((await dev.call('down', { cents: 'x' })).body.code).toBe('skill_unavailable');
    expect((await dev.call('down', { cents: -1 })).body.code).toBe('skill_unavailable');
    expect((await dev.call('routed', { cents: -1 })).body.code).toBe('verification_failed');
  });

  test("gets no time past the caller's own deadline", async () => {
    expect((await dev.call('stuck', {}, { headers: { 'skill-timeout-ms': '100' } })).body.code).toBe('timeout');
  });

  test("is not used for the caller's mistake", async () => {
    const { body } = await dev.call('picky', { status: 422 });
    expect([body.code, body.fallback]).toEqual(['skill_rejected', undefined]);
  });

  test('takes only the calls that its route matches', async () => {
    expect((await dev.call('routed', { cents: 5 })).headers.get('skill-served-by')).toBe(idOf('estimate'));
    expect((await dev.call('routed', { cents: 500 })).status).toBe(503);
  });
});

test('a fallback value comes inside the error, and one that breaks the schema is refused', async () => {
  expect(await dev.call('valued')).toMatchObject({ status: 503, body: { fallback: { cents: 0 } } });
  expect((await dev.call('bad-value')).status).toBe(404);
  expect(dev.output()).toMatch(/fallback\.value.*breaks outputSchema/);
});

describe('the breaker', () => {
  const times = async (count, call) => {
    for (let index = 0; index < count; index++) await call();
  };

  test("ignores callers' mistakes and impatience", async () => {
    await times(12, () => dev.call('brittle', { status: 422 }));
    await times(12, () => dev.call('slow', {}, { headers: { 'skill-timeout-ms': '20' } }));
    expect((await dev.call('brittle', { status: 200 })).status).toBe(200);
    expect((await dev.call('slow', {}, { headers: { 'skill-timeout-ms': '20' } })).body.code).toBe('timeout');
  });

  test('opens on a run of faults, and closes when the skill is back', async () => {
    const answers = [];
    await times(20, async () => answers.push(await dev.call('brittle', { status: 500 })));
    expect(answers.slice(0, 10).map(({ status }) => status)).toEqual(Array(10).fill(502));
    const paused = answers.find(({ status }) => status === 503);
    expect([paused.body.executed, Number(paused.headers.get('retry-after')) > 0]).toEqual(['no', true]);
    await expect.poll(async () => (await dev.call('brittle', { status: 200 })).status, { timeout: 20_000 }).toBe(200);
    expect((await dev.call('brittle', { status: 200 })).status).toBe(200);
  });
});

test('a noisy caller fills only its own share of a bounded queue, and other skills go on', async () => {
  const refused = [];
  const noisy = Array.from({ length: 60 }, () =>
    dev.call('narrow', { who: 'noisy' }).then((answer) => answer.status === 200 || refused.push(answer.body.code)),
  );
  await expect.poll(() => refused.length, { timeout: 20_000 }).toBe(60 - 2 - 32);
  const quiet = dev.call('narrow', { who: 'quiet' }, { token: await dev.token('quiet') });
  await expect.poll(() => refused.length, { timeout: 20_000 }).toBe(60 - 2 - 31);
  expect((await dev.call('estimate')).status).toBe(200);
  expect(skills.calls.held).toHaveLength(2);

  for (let next = 0; next < 34; next++) {
    while (!skills.calls.held[next]) await sleep(2);
    skills.calls.held[next].response.end('{}');
  }
  await Promise.all(noisy);
  expect((await quiet).status).toBe(200);
  expect(skills.calls.held.findIndex(({ input }) => input.who === 'quiet')).toBeLessThan(5);
  expect(new Set(refused)).toEqual(new Set(['overloaded']));
});

test('a budget is not charged for a call that never ran, then gives way to a cheaper fallback, then to 429', async () => {
  const options = { token: await dev.token('thrifty') };
  expect((await dev.call('dear-down', {}, options)).status).toBe(503);
  const served = [];
  for (let index = 0; index < 4; index++) {
    const { headers, body } = await dev.call('dear', { tag: 'dear', failures: 0 }, options);
    served.push(headers.get('skill-served-by') ?? body.code);
  }
  expect(served).toEqual([idOf('dear'), idOf('dear'), idOf('estimate'), 'budget_exceeded']);
});

test('a flood past a rate limit is refused, and counted rather than stored', async () => {
  const options = { token: await dev.token('eager') };
  const answers = await Promise.all(Array.from({ length: 300 }, () => dev.call('estimate', {}, options)));
  const limited = answers.filter(({ body }) => body.code === 'rate_limited');
  expect(limited).toHaveLength(298);
  expect(Number(limited[0].headers.get('retry-after'))).toBeGreaterThan(0);
  const stored = await dev.records('agent=agent:eager&outcome=rate_limited');
  expect(stored).toHaveLength(limited.filter(({ receipt }) => receipt).length);
  expect(stored.length).toBeLessThan(250);
});
