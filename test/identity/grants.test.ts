import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { matchesPattern } from '../../src/api/id.ts';
import { agent, countOutcomes, OPEN, outcomeOf, PAY, setUp } from './access.ts';

// None of these decisions may touch the store.
const stores = [{}];

describe('a call', () => {
  it('is refused without a grant, and follows the registry at once', async () => {
    const { call, grant, registry, caller } = setUp(stores);
    await expect(call({ skill: OPEN })).rejects.toThrow(`No SkillGrant lets ${caller.id} call ${OPEN.id}.`);
    grant('bank/a');
    expect(await outcomeOf(call({ skill: OPEN }))).toBe('ok');
    expect(await outcomeOf(call({ skill: OPEN, as: agent() }))).toBe('forbidden');
    registry.remove('SkillGrant_bank_a');
    expect(await outcomeOf(call({ skill: OPEN }))).toBe('forbidden');
  });

  it('needs every permission from one grant', async () => {
    const { call, grant, caller } = setUp(stores);
    grant('bank/a', { permissions: ['read'] });
    await expect(call()).rejects.toThrow(/lacks pay for/);
    grant('bank/b', { permissions: ['pay'] });
    expect(await outcomeOf(call())).toBe('forbidden');
    expect(await outcomeOf(call({ as: agent(caller.name, ['pay']) }))).toBe('forbidden');
  });

  it("is reached by grants in the skill's namespace and Skillgate's only", () => {
    const { authorizer, grant, caller } = setUp(stores);
    grant('other/a');
    expect(authorizer.allows(caller, PAY)).toBe(false);
    grant('skillgate/a');
    expect(authorizer.allows(caller, PAY)).toBe(true);
  });

  it.each([
    ['bank:send:money:v1.2', true],
    ['bank:send:money:v1', true],
    ['bank:send:money', true],
    ['*:*:money', true],
    ['bank:*:v1', true],
    ['bank:*', true],
    ['bank:send:money:v1.1', false],
    ['bank:send:money:v2', false],
    ['bank:send:mon', false],
    ['bank:send', false],
  ])('matches %s: %s, in lists and audit scopes alike', (pattern, expected) => {
    const { authorizer, grant, caller } = setUp(stores);
    grant('bank/a', { skills: [pattern] });
    expect(authorizer.allows(caller, PAY)).toBe(expected);
    expect(authorizer.scopesOf(caller, 'read')[0].patterns.some((each) => matchesPattern(each, PAY.id))).toBe(expected);
  });

  it('does not take v10 for v1', () => {
    const { authorizer, grant, caller } = setUp(stores);
    grant('bank/a', { skills: ['bank:send:money:v1'] });
    expect(authorizer.allows(caller, { ...PAY, id: 'bank:send:money:v10' })).toBe(false);
  });

  it('reuses its permit and needs no promise, among 1,000 grants', () => {
    const { authorizer, grant, caller } = setUp(stores);
    for (let index = 0; index < 1000; index++) grant(`bank/g${index}`, { skills: [`bank:get:n${index}`] });
    grant('bank/a', { rateLimit: { perSecond: 5 }, budget: { perDay: 1 } });
    const permit = authorizer.permit(caller, PAY);
    expect(authorizer.permit(caller, PAY)).toBe(permit);
    expect(permit.admit({ input: {}, cost: 0 })).toBeUndefined();
  });
});

describe('a condition', () => {
  const when = 'input.cents <= 100';

  it('must hold, and fails on a missing or mistyped value', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/small', { when });
    grant('bank/weak', { permissions: [] });
    expect(await outcomeOf(call({ input: { cents: 100 } }))).toBe('ok');
    for (const input of [{ cents: 101 }, { cents: '1' }, {}]) {
      await expect(call({ input })).rejects.toThrow(`bank/small (${when})`);
    }
    grant('bank/any');
    expect(await outcomeOf(call({ input: { cents: 101 } }))).toBe('ok');
  });

  it('that does not compile allows nothing and breaks no other grant', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/broken', { when: 'input.(' });
    expect(await outcomeOf(call())).toBe('forbidden');
    grant('bank/any');
    expect(await outcomeOf(call())).toBe('ok');
  });

  it('binds a trusted token, which otherwise needs no grant', async () => {
    const { call, grant, caller } = setUp(stores);
    const as = agent(caller.name, ['pay', 'read']);
    expect(await outcomeOf(call({ as }))).toBe('ok');
    expect(await outcomeOf(call({ as: agent('none', []), skill: OPEN }))).toBe('ok');
    expect(await outcomeOf(call({ as: agent('none', []) }))).toBe('forbidden');
    grant('bank/small', { when, permissions: [] });
    grant('bank/auditor', { permissions: ['audit:read'] });
    expect(await outcomeOf(call({ as, input: { cents: 1 } }))).toBe('ok');
    expect(await outcomeOf(call({ as, input: { cents: 101 } }))).toBe('forbidden');
  });
});

it('lets skills refer across namespaces only by an unconditional grant there', () => {
  const { authorizer, grant } = setUp(stores);
  const subjects = [{ namespace: 'shop' }];
  expect(authorizer.allowsReference('bank', PAY)).toBe(true);
  grant('shop/self', { subjects });
  grant('bank/conditional', { subjects, when: 'input.cents < 5' });
  expect(authorizer.allowsReference('shop', PAY)).toBe(false);
  grant('bank/shop', { subjects, skills: ['bank:send:money'] });
  expect(authorizer.allowsReference('shop', PAY)).toBe(true);
  expect(authorizer.allowsReference('shop', OPEN)).toBe(false);
  expect(authorizer.allowsReference('other', PAY)).toBe(false);
});

it("confines a permission to its grant's namespace", () => {
  const { authorizer, grant, caller } = setUp(stores);
  const permissions = ['audit:read'];
  grant('bank/a', { permissions });
  grant('shop/a');
  grant('mail/a', { permissions, when: 'input.x == 1' });
  grant('skillgate/a', { permissions, skills: ['geo:*'] });
  expect(authorizer.scopesOf(caller, 'audit:read')).toEqual([
    { namespace: 'bank', patterns: ['*'] },
    { patterns: ['geo:*'] },
  ]);
  expect(authorizer.scopesOf(agent('root', permissions), 'audit:read')).toEqual([{ patterns: ['*'] }]);
});

describe('a rate limit', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
  afterEach(() => vi.useRealTimers());

  it('is shared by skills and tokens, survives edits, and says how long to wait', async () => {
    const { call, grant, caller } = setUp(stores);
    const spec = { subjects: [{ agent: caller.name }, { agent: 'bob' }], rateLimit: { perSecond: 0.25, burst: 2 } };
    grant('bank/a', spec);
    await call();
    await call({ skill: OPEN, as: agent(caller.name, []) });
    grant('bank/a', { ...spec, skills: ['bank:*'] });
    grant('bank/unlimited');
    await expect(call()).rejects.toMatchObject({ code: 'rate_limited', options: { retryAfterSeconds: 4 } });
    await call({ as: agent('bob') });
    vi.advanceTimersByTime(4000);
    expect(await countOutcomes([call(), call()])).toEqual({ ok: 1, rate_limited: 1 });
  });

  it('applies where its condition holds, and a refused call uses up no other', async () => {
    const { call, grant } = setUp(stores);
    grant('bank/all', { rateLimit: { perSecond: 3 } });
    grant('bank/large', { when: 'input.cents > 100', rateLimit: { perSecond: 1 } });
    const thrice = (cents) => countOutcomes([1, 2, 3].map(() => call({ input: { cents } })));
    expect(await thrice(500)).toEqual({ ok: 1, rate_limited: 2 });
    expect(await thrice(5)).toEqual({ ok: 2, rate_limited: 1 });
  });

  it('never admits more than the burst and the rate allow', async () => {
    const gaps = fc.array(fc.nat(400), { minLength: 20, maxLength: 60 });
    const property = fc.property(fc.integer({ min: 1, max: 5 }), gaps, async (burst, waits) => {
      const { call, grant } = setUp(stores);
      grant('bank/a', { rateLimit: { perSecond: 2, burst } });
      let [admitted, elapsed] = [0, 0];
      for (const wait of waits) {
        if ((await outcomeOf(call())) === 'ok') admitted++;
        expect(admitted).toBeLessThanOrEqual(burst + elapsed / 500);
        vi.advanceTimersByTime(wait);
        elapsed += wait;
      }
      expect(admitted).toBeGreaterThanOrEqual(burst);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
