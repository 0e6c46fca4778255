import * as fc from 'fast-check';
import { pino } from 'pino';
import { afterEach, expect, test, vi } from 'vitest';
import { WorkQueue } from '../../src/kube/work-queue.ts';

const log = pino({ enabled: false });
const turn = () => new Promise(setImmediate);

afterEach(() => vi.useRealTimers());

function started(handle, concurrency = 1) {
  const queue = new WorkQueue({ handle, concurrency, log });
  queue.start();
  return queue;
}

test('keys gather until the start, and each gets one pass in order of arrival', async () => {
  const passes: string[] = [];
  const queue = new WorkQueue({ handle: async (key) => void passes.push(key), concurrency: 1, log });
  for (const key of 'abacb') queue.add(key);
  await turn();
  expect([passes, queue.depth]).toEqual([[], 3]);
  queue.start();
  await expect.poll(() => passes).toEqual(['a', 'b', 'c']);
});

test('an urgent key goes first, once, even if it is added during its own pass', async () => {
  const passes: string[] = [];
  const queue = started(async (key) => passes.push(key) === 2 && queue.addFirst(key));
  for (const key of 'abcd') queue.add(key);
  queue.addFirst('d');
  await expect.poll(() => passes.join('')).toBe('addbc');
  for (const key of 'abd') queue.add(key);
  await expect.poll(() => passes.join('')).toBe('addbcabd');
});

test('a pass starts after every add, never beside another of its key, and within the concurrency', async () => {
  const steps = fc.array(fc.record({ key: fc.constantFrom('a', 'b', 'c', 'd'), wait: fc.boolean() }), {
    maxLength: 40,
  });
  const property = fc.asyncProperty(steps, fc.integer({ min: 1, max: 3 }), async (adds, concurrency) => {
    const [unseen, running, faults] = [new Set(), new Set(), [] as string[]];
    const queue = started(async (key) => {
      if (running.has(key) || running.size >= concurrency) faults.push(key);
      unseen.delete(key);
      running.add(key);
      await turn().then(turn);
      running.delete(key);
    }, concurrency);
    for (const { key, wait } of adds) {
      unseen.add(key);
      queue.add(key);
      if (wait) await turn();
    }
    for (let turns = 0; turns < 50; turns++) await turn();
    expect([unseen.size, running.size, faults]).toEqual([0, 0, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a failing key backs off up to a cap, and starts afresh after a success', async () => {
  vi.useFakeTimers();
  const times: number[] = [];
  const queue = started(async () => {
    if (times.push(performance.now()) !== 13) throw new Error('failed');
  });
  queue.add('a');
  await vi.advanceTimersByTimeAsync(200_000);
  const gaps = times.slice(1).map((time, index) => time - times[index]!);
  expect(gaps).toHaveLength(12);
  expect(gaps[0]).toBeLessThan(110);
  expect(gaps[11]).toBeGreaterThanOrEqual(15_000);
  expect(gaps[11]).toBeLessThan(30_010);

  queue.add('a');
  await vi.advanceTimersByTimeAsync(110);
  expect(times).toHaveLength(15);
});

test('of several delays the shortest holds', async () => {
  vi.useFakeTimers();
  const handle = vi.fn(async () => {});
  const queue = started(handle);
  for (const delay of [5000, 1000, 3000]) queue.addAfter('a', delay);
  await vi.advanceTimersByTimeAsync(990);
  expect(handle).toHaveBeenCalledTimes(0);
  await vi.advanceTimersByTimeAsync(20);
  expect(handle).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(handle).toHaveBeenCalledTimes(1);
});

test('stopping waits for the pass under way and begins no other', async () => {
  const story: string[] = [];
  const queue = started(async (key) => {
    await turn().then(turn);
    story.push(key);
  });
  queue.add('a');
  queue.add('b');
  await turn();
  await queue.stop();
  expect(story).toEqual(['a']);
  for (let turns = 0; turns < 10; turns++) await turn();
  expect(story).toEqual(['a']);
});
