import { expect, test } from 'vitest';
import { hasNewStreak, hasRecovered } from '../../src/controller/repairs/course.ts';
import { Readings } from '../../src/controller/signals/readings.ts';

const QUIET = {
  calls: 0,
  failures: 0,
  idleMs: 0,
  waiting: 0,
  streak: 0,
  streaks: 0,
  recentFailures: [],
  recentPasses: [],
};
const answer = (replica, signals) => ({
  replica,
  cursor: 0,
  revisions: [{ key: 'k', revision: 'r', ...QUIET, ...signals }],
});
const passesFrom = (first, length) => ({ recentPasses: Array.from({ length }, (_, index) => first + index) });

test('sums count each call once, through outages, restarts and departures', () => {
  const readings = new Readings();
  readings.heard('a', answer('a1', { calls: 5, failures: 1 }));
  readings.heard('b', answer('b1', { calls: 7 }));
  readings.unheard('a');
  readings.heard('b', answer('b1', { calls: 8 }));
  readings.heard('a', answer('a1', { calls: 6, failures: 1 }));
  readings.heard('a', answer('a2', { calls: 9, failures: 2 }));
  readings.left('b');
  expect(readings.of('k', 'r')).toMatchObject({ complete: true, calls: 23, failures: 3 });
});

test('a replica that is not heard makes a revision neither idle nor recovered', () => {
  const readings = new Readings();
  expect(readings.of('k', 'r').complete).toBe(false);
  readings.heard('a', answer('a1', { idleMs: 9000, ...passesFrom(1, 10) }));
  expect(hasRecovered(readings.of('k', 'r'), undefined)).toBe(true);
  expect([...readings.unheard('b')]).toEqual(['k']);
  expect(readings.of('k', 'r')).toMatchObject({ complete: false, idleMs: undefined });
  expect(hasRecovered(readings.of('k', 'r'), undefined)).toBe(false);
});

test('a key is announced when a call waits, and not as idle time passes', () => {
  const readings = new Readings();
  readings.heard('a', answer('a1', {}));
  expect([...readings.heard('a', answer('a1', { idleMs: 1000 }))]).toEqual([]);
  expect([...readings.heard('a', answer('a1', { waiting: 1 }))]).toEqual(['k']);
});

test("recovery counts only passes after any replica's last failure, and that streak reopens nothing", () => {
  const readings = new Readings();
  readings.heard('a', answer('a1', { streak: 3, streakAt: 100, recentFailures: [{ at: 100 }] }));
  readings.heard('b', answer('b1', passesFrom(95, 10)));
  expect(hasRecovered(readings.of('k', 'r'), undefined)).toBe(false);
  readings.heard('b', answer('b1', passesFrom(101, 10)));
  expect(hasRecovered(readings.of('k', 'r'), undefined)).toBe(true);
  expect(hasNewStreak(readings.of('k', 'r'), undefined)).toBe(true);
  expect(hasNewStreak(readings.of('k', 'r'), { failures: [{ at: new Date(100).toISOString() }] })).toBe(false);
});
