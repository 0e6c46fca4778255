import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nearest } from '../../src/invoke/near-matches.ts';

const word = fc.stringMatching(/^[a-z]{6,9}$/);
const nouns = [...new Set<string>(await fc.sample(word, { seed: 1, numRuns: 10_000 }))];
const skills = nouns.map((noun) => ({ id: `shop:get:${noun}:v1` })).sort((a, b) => (a.id < b.id ? -1 : 1));

test('one wrong letter anywhere in an id finds it among thousands', async () => {
  const slip = fc.property(fc.constantFrom(...skills), fc.nat(), ({ id }, place) => {
    const at = place % id.length;
    fc.pre(id[at] !== ':');
    const found = nearest(skills, `${id.slice(0, at)}9${id.slice(at + 1)}`).take(3);
    expect(found.map((skill) => skill.id).toArray()).toContain(id);
  });
  await fc.assert(slip, { seed: 1, numRuns: 300 });
});

test('a miss looks at few ids', () => {
  let reads = 0;
  const counted = skills.map((skill) => new Proxy(skill, { get: ({ id }) => (reads++, id) }));
  nearest(counted, 'first');
  reads = 0;
  nearest(counted, 'shop:get:nothing:v1');
  expect(reads).toBeLessThan(skills.length / 10);
});
