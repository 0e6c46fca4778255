import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { idOf, skill } from '../support/dev.ts';
import { entryFor, startReplica } from '../support/replica.ts';
import { launch, openPortal } from './browser.ts';

const quote = skill('quote', { container: { image: 'quote:1' } });
const rollout = {
  revision: 'quote-next',
  id: `${idOf('quote')}.1`,
  state: 'progressing',
  weight: 25,
  step: 2,
  steps: [5, 25, 50].map((weight) => ({ weight, minCalls: 50 })),
  maxFailureRate: 0.02,
  startedAt: '2027-01-02T15:04:05Z',
  message: 'step 2 of 3',
};
const repair = {
  name: 'quote-drift',
  revision: 'quote-next',
  state: 'open',
  reason: 'OutputDrift',
  diagnosis: 'The field <i>cents</i> is now a string.',
  proposal: 'Roll back to the last good revision.',
  invocations: ['first', 'second'],
  openedAt: '2027-01-02T15:09:00Z',
};

let gateway, browser, portal;

// Only a controller starts rollouts and repairs, so these are entries as it would publish them.
beforeAll(async () => {
  [gateway, browser] = await Promise.all([startReplica([entryFor(quote, { rollout, repairs: [repair] })]), launch()]);
  portal = await openPortal(browser, gateway.url);
  await portal.signIn(gateway.auditor);
});
afterEach(() => expect(portal.faults).toEqual([]));
afterAll(() => Promise.all([browser?.close(), gateway?.stop()]));

test('a repair shows its diagnosis as text, its evidence, and how to approve it', async () => {
  await portal.visit('repairs');
  expect(await portal.read('default/quote-drift')).toContain(repair.diagnosis);
  expect(await portal.read('approve command')).toBe('skillgate repair approve quote-drift -n default');
  expect(await portal.page.getByRole('link', { name: 'Call 2' }).getAttribute('href')).toBe('#/invocations/second');
});

test('an open page follows a rollout to its abort', async () => {
  await portal.visit('rollouts');
  expect(await portal.page.locator('[aria-current="step"]').innerText()).toContain('25%');
  expect(await portal.read('default/quote')).toContain('takes 75%');
  gateway.registry.put(entryFor(quote, { rollout: { ...rollout, state: 'aborted', weight: 0 } }));
  await expect.poll(() => portal.read('default/quote')).toMatch(/aborted.*takes 100%/s);
});

test('a gateway with no market says so', async () => {
  await portal.visit('market');
  await expect.poll(() => portal.page.getByRole('main').innerText()).toContain('This gateway hosts no market');
});
