import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI, startDev } from '../support/dev.ts';
import { blockWith } from './pages.ts';

const home = mkdtempSync(join(tmpdir(), 'skillgate-docs-'));
const skills = join(home, 'skills');
let dev;

/** Runs a block as a reader would, after pasting the line that `dev` printed. */
function paste(block: string) {
  const connection = /export SKILLGATE_URL.*/.exec(dev.output())[0];
  const script = `${connection}\nskillgate() { node '${CLI}' "$@"; }\n${block}`;
  return promisify(execFile)('sh', ['-ec', script], { cwd: home });
}

beforeAll(async () => {
  for (const part of ['word-count', 'loan-rate', 'serve.js', 'package.json']) {
    cpSync(join('skills-examples', part), join(skills, part), { recursive: true });
  }
  writeFileSync(join(skills, 'quote.yaml'), blockWith('README.md', 'yaml', 'kind: Skill'));
  dev = await startDev({ dir: skills });
});
afterAll(async () => {
  await dev.kill('SIGTERM');
  await dev.stop();
  rmSync(home, { recursive: true });
});

test.concurrent("the README's first call is verified", async () => {
  const block = blockWith('README.md', 'sh', 'npm run -s skillgate -- ').replace(
    'npm run -s skillgate --',
    'skillgate',
  );
  expect(await paste(block)).toEqual({
    stdout: '{"words":6,"unique":4}',
    stderr: expect.stringContaining('receipt verified'),
  });
});

test.concurrent("the README's first skill passes its example, and refuses freight", async () => {
  expect(dev.output()).toContain('logistics:quote:shipping:v1 (1 of 1 examples passed)');
  const { body } = await dev.call('logistics:quote:shipping:v1', { grams: 30_001 });
  expect(body).toMatchObject({ code: 'skill_rejected', detail: 'Parcels over 30 kg go by freight' });
});

test.concurrent("the README's call from a pod is answered as shown", async () => {
  const block = blockWith('README.md', 'sh', 'skillgate-gateway.skillgate')
    .replace('$(cat /var/run/skillgate/token)', '$SKILLGATE_TOKEN')
    .replace('http://skillgate-gateway.skillgate', '$SKILLGATE_URL');
  expect((await paste(block)).stdout).toBe(/^# (.*)/m.exec(block)[1]);
});

test.concurrent('bad input gets the problem that is shown', async () => {
  const shown = JSON.parse(blockWith('docs/calling.md', 'json', 'invalid_input'));
  const { body, id } = await dev.call('logistics:quote:shipping:v1', { grams: 0 });
  expect(body).toEqual({ ...shown, instance: `/invocations/${id}` });
});

test.concurrent.each([
  ['docs/calling.md', '/invoke', '{"words":6,"unique":4}'],
  ['docs/mcp.md', 'tools/list', '"skillgate.dev/id":"text:count:words:v1"'],
  ['docs/receipts.md', 'skillgate verify', 'logistics:quote:shipping:v1'],
])('the first commands of %s work', async (page, words, answer) => {
  const { stdout } = await paste(`printf '{"grams": 20}' > input.json\n${blockWith(page, 'sh', words)}`);
  expect(stdout).toContain(answer);
});

test.concurrent('the skill that init writes passes its examples', async () => {
  const lines = blockWith('docs/writing-skills.md', 'sh', 'skillgate init').match(/^skillgate (init|test) .*/gm);
  expect((await paste(lines.join('\n'))).stdout).toContain('2 of 2 examples passed');
});
