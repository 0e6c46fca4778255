import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { archiveOf } from '../market/packages.ts';
import { startDev } from '../support/dev.ts';
import { launch, openPortal } from './browser.ts';

let dev, browser, portal, page;

beforeAll(async () => {
  [dev, browser] = await Promise.all([startDev(), launch()]);
  const token = await dev.token('publisher', ['market:publish']);
  for (const release of [
    { name: 'units' },
    { name: 'rates', dependencies: { units: '^1.0.0' } },
    { name: 'shipping', description: 'Prices <b>parcels</b>.', dependencies: { rates: '^1.0.0', units: '^1.0.0' } },
    { name: 'customs', dependencies: { units: '^9.0.0' } },
  ]) {
    const published = await dev.send('/market/packages', { method: 'POST', token, body: archiveOf(release) });
    expect(published.status).toBe(201);
  }
  await dev.send('/market/packages/shipping/1.0.0/archive');
  portal = await openPortal(browser, dev.url);
  page = portal.page;
  await portal.signIn(dev.tester);
});
afterEach(() => expect(portal.faults).toEqual([]));
afterAll(() => Promise.all([browser?.close(), dev?.stop()]));

test('a package is found, rated once, and followed to its dependencies', async () => {
  await page.getByRole('link', { name: 'Market' }).click();
  await page.getByLabel('Search packages').fill('parcels');
  const cards = () => page.getByRole('listitem').allInnerTexts();
  await expect.poll(cards).toEqual([expect.stringMatching(/Prices <b>parcels<\/b>.*Not rated · 1 download/s)]);
  await page.getByRole('link', { name: 'shipping' }).click();

  for (const stars of [2, 5]) {
    await page.getByRole('button', { name: `${stars} stars` }).click();
    await expect.poll(() => portal.read('Rating')).toContain(`${stars}.0 from 1 rating`);
  }

  const node = (name) => page.getByLabel('Dependencies').getByRole('link', { name: `${name} 1.0.0` });
  const [shipping, rates, units] = await Promise.all(
    ['shipping', 'rates', 'units'].map((name) => node(name).boundingBox()),
  );
  expect(rates.x).toBeGreaterThan(shipping.x + shipping.width);
  expect(units.x).toBeGreaterThan(rates.x + rates.width);
  await node('rates').click();
  await expect.poll(() => portal.read('Used by')).toContain('shipping 1.0.0');
});

test('a dependency that nothing satisfies is named', async () => {
  await portal.visit('market/customs');
  await expect.poll(() => portal.read('Dependencies')).toMatch(/Cannot be installed.*units\s+\^9\.0\.0 is missing/s);
});
