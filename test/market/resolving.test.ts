import * as fc from 'fast-check';
import semver from 'semver';
import { expect, test } from 'vitest';
import { labelOf } from '../../src/market/manifest.ts';
import { Refusal } from '../../src/market/refusal.ts';
import { resolve } from '../../src/market/resolve.ts';

function release(label, dependencies = {}) {
  const [name, version] = label.split('@');
  return { name, version, dependencies, digest: label };
}

const among = (all) => async (name) => all.filter((each) => each.name === name);
const labels = async (root, all, installed = []) => (await resolve(root, among(all), installed)).map(labelOf).join(' ');

const bases = ['1.0.0', '1.9.0', '1.10.0', '1.11.0-rc.1', '2.0.0'].map((version) => release(`base@${version}`));
const app = (dependencies) => release('app@1.0.0', dependencies);

test('takes the newest release in range, dependencies first', async () => {
  expect(await labels(app({ base: '^1' }), bases)).toBe('base@1.10.0 app@1.0.0');
});

test('goes back to an older release when the newest cannot work', async () => {
  const mids = [release('mid@1.1.0', { base: '^2' }), release('mid@1.0.0', { base: '~1.9' })];
  expect(await labels(app({ base: '^1', mid: '^1' }), [...bases, ...mids])).toBe('base@1.9.0 mid@1.0.0 app@1.0.0');
});

test('keeps an installed release that fits, and upgrades one only as far as its dependents allow', async () => {
  const installed = [release('base@1.0.0'), release('old@1.0.0', { base: '<1.10' })];
  expect(await labels(app({ base: '^1' }), bases, installed)).toBe('base@1.0.0 app@1.0.0');
  expect(await labels(app({ base: '^1.5' }), bases, installed)).toBe('base@1.9.0 app@1.0.0');
  await expect(labels(release('base@2.0.0'), bases, installed)).rejects.toThrow(
    'VersionConflict: the installed old@1.0.0 needs base@<1.10',
  );
});

test.each([
  [{ base: '^1', mid: '*' }, 'VersionConflict: app@1.0.0 needs base@^1, and mid@1.0.0 needs base@^2'],
  [{ base: '^3' }, 'VersionConflict: app@1.0.0 needs base@^3; on offer: 2.0.0'],
  [{ absent: '^1' }, 'MissingPackage: app@1.0.0 needs absent@^1'],
  [{ loop: '*' }, 'DependencyCycle: app@1.0.0 -> loop@1.0.0 -> app@1.0.0'],
  [{ app: '*' }, 'DependencyCycle: app@1.0.0 -> app@1.0.0'],
])('%j is refused by name', async (dependencies, message) => {
  const all = [...bases, release('mid@1.0.0', { base: '^2' }), release('loop@1.0.0', { app: '*' })];
  await expect(labels(app(dependencies), all)).rejects.toThrow(message);
});

test('a search with 10^30 dead ends stops', async () => {
  const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
  const all = names.flatMap((name) => Array.from({ length: 10 }, (_, minor) => release(`${name}@1.${minor}.0`)));
  const wide = app(Object.fromEntries([...names, 'absent'].map((name) => [name, '*'])));
  await expect(labels(wide, all)).rejects.toThrow('MissingPackage');
});

test('it finds a sound order exactly when trying every choice does', async () => {
  const NAMES = ['a', 'b', 'c'];
  const needs = fc.dictionary(fc.constantFrom(...NAMES), fc.constantFrom('*', '*', '^1', '^2'), { maxKeys: 2 });
  const met = (each, before) =>
    Object.entries(each.dependencies).every(([name, range]) =>
      before.some((other) => other.name === name && semver.satisfies(other.version, range)),
    );
  const reachable = (root, all, before) =>
    met(root, before) ||
    all.some(
      (next) =>
        !before.some(({ name }) => name === next.name) && met(next, before) && reachable(root, all, [...before, next]),
    );
  const property = fc.asyncProperty(fc.array(needs, { minLength: 7, maxLength: 7 }), async ([own, ...rest]) => {
    const all = rest.map((dependencies, index) =>
      release(`${NAMES[index % 3]}@${index < 3 ? 1 : 2}.0.0`, dependencies),
    );
    const order = await resolve(app(own), among(all)).catch((error) => error);
    expect(order instanceof Refusal).toBe(!reachable(app(own), all, []));
    if (Array.isArray(order)) expect(order.every((each, index) => met(each, order.slice(0, index)))).toBe(true);
  });
  await fc.assert(property, { seed: 9, numRuns: 500 });
});
