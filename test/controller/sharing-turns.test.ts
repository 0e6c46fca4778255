import { setImmediate as settle } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Turns } from '../../src/controller/revisions/turns.ts';

const LIMIT = 3;

test('work waits only behind its own namespace at the limit, and all of it runs', async () => {
  const step = fc.oneof(fc.constantFrom('a', 'a', 'b', 'c'), fc.nat());
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
    const turns = new Turns(LIMIT);
    const [waiting, running] = [[], []];
    const ask = (namespace) => {
      waiting.push(namespace);
      void turns.take(namespace, () => {
        waiting.splice(waiting.indexOf(namespace), 1);
        return new Promise((end) => running.push({ namespace, end }));
      });
    };
    for (const next of [...steps, ...steps.map(() => 0)]) {
      if (typeof next === 'string') ask(next);
      else running.splice(next % running.length, 1)[0]?.end();
      await settle();
      const busy = new Set(running.map(({ namespace }) => namespace));
      expect(waiting.filter((namespace) => !busy.has(namespace) || running.length < LIMIT)).toEqual([]);
      expect(running.length - busy.size).toBeLessThan(LIMIT);
    }
    expect([waiting, running]).toEqual([[], []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
