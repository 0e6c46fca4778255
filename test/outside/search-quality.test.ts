import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { grant, skill, startDev } from '../support/dev.ts';
import { deadEndpoint } from '../support/skill-server.ts';

// ToolE: Huang et al., MetaTool, ICLR 2024.
const linesOf = (file) =>
  readFileSync(join(process.env.SKILLGATE_TEST_DATA, 'toole', file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('search reaches an nDCG@5 of 0.55 on ToolE', async () => {
  const endpoint = await deadEndpoint();
  const skills = linesOf('tools.jsonl').map(({ name, description }, index) =>
    skill(`t${1e6 + index}`, { displayName: name, description, ...endpoint }),
  );
  const dev = await startDev({
    resources: [...skills, grant('all', { subjects: [{ agent: 'tester' }], skills: ['*'] })],
  });
  onTestFinished(() => dev.stop());

  const gains = [];
  for (const { query, tools } of linesOf('queries.jsonl')) {
    const { body } = await dev.send(`/skills?${new URLSearchParams({ q: query, limit: '5' })}`);
    const rank = body.skills.findIndex(({ displayName }) => tools.includes(displayName));
    gains.push(rank < 0 ? 0 : 1 / Math.log2(rank + 2));
  }

  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  // The ranking's constants were chosen on the even queries alone.
  const [all, heldOut] = [mean(gains), mean(gains.filter((_, index) => index % 2 === 1))];
  console.log(`nDCG@5 over ${gains.length} queries: ${all.toFixed(3)}; over the odd ones: ${heldOut.toFixed(3)}`);
  expect(all).toBeGreaterThanOrEqual(0.55);
});
