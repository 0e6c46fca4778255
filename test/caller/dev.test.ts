import { exec } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { idOf, skill, skillgate, startDev } from '../support/dev.ts';

const PATIENTLY = { timeout: 20_000 };
const example = (input, output) => ({ examples: [{ name: 'one', input, output }] });
const greeter = (word, expected = word) =>
  skill('greet', {
    sandbox: { source: `export default ({ name }) => ({ text: "${word} " + name })` },
    ...example({ name: "O'Neil $HOME" }, { text: `${expected} O'Neil $HOME` }),
  });

describe('dev', () => {
  let dev;
  const greeting = async () => (await dev.call('greet', { name: 'Ada' })).body.text;
  beforeAll(async () => void (dev = await startDev({ resources: [greeter('Hello')] })));
  afterAll(() => dev.stop());

  test('prints a call that works when pasted', async () => {
    await expect.poll(dev.output).toContain('-d ');
    expect(dev.output()).not.toContain('"level":30');
    const pasted = dev.output().slice(dev.output().indexOf('export SKILLGATE_URL'));
    const { stdout } = await promisify(exec)(pasted, { env: { PATH: process.env.PATH } });
    expect(stdout).toMatch(/^HTTP\/1.1 200/);
    expect(stdout).toContain(`{"text":"Hello O'Neil $HOME"}`);
  });

  test('reloads a changed file', async () => {
    dev.write([greeter('Hi')]);
    await expect.poll(greeting, PATIENTLY).toBe('Hi Ada');
  });

  test('keeps the last good revision when an example fails, or the file breaks', async () => {
    const good = await greeting();
    dev.write([greeter('Wrong', 'Right')]);
    await expect.poll(dev.output, PATIENTLY).toMatch(/failed +test:run:greet:v1 .*example "one": expected/);
    expect(await greeting()).toBe(good);
    dev.write('apiVersion: skillgate.dev/v1alpha1\nkind: [Skill\n');
    await expect.poll(dev.output, PATIENTLY).toMatch(/skipped .*skills\.yaml:\d+/);
    expect(await greeting()).toBe(good);
  });

  test('runs a dev-command beside a bad file, again when its script changes, and drops it with its file', async () => {
    const script = (n) =>
      `require('http').createServer((_, r) => r.end('{"n":${n}}')).listen(process.env.PORT, process.env.HOST)`;
    const annotations = { 'skillgate.dev/dev-command': 'node server.cjs' };
    const output = async () => (await dev.call('local')).text;
    dev.write('apiVersion: skillgate.dev/v1alpha1\nkind: Skill\n', 'bad.yaml');
    dev.write(script(1), 'server.cjs');
    dev.write([skill('local', { container: { image: 'example/local:1' } }, { annotations })], 'local.yaml');
    await expect.poll(output, PATIENTLY).toBe('{"n":1}');
    expect(dev.output()).toMatch(/skipped .*bad\.yaml/);
    dev.write(script(2), 'server.cjs');
    await expect.poll(output, PATIENTLY).toBe('{"n":2}');
    rmSync(join(dev.dir, 'local.yaml'));
    await expect.poll(output, PATIENTLY).toContain('skill_not_found');
  });
});

describe('test', () => {
  async function gate(resources, ...args) {
    const dir = mkdtempSync(join(tmpdir(), 'skillgate-gate-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, 'skills.yaml'), resources.map((each) => JSON.stringify(each)).join('\n---\n'));
    const result = await skillgate(['test', '.', ...args], { cwd: dir, env: { TMPDIR: dir } });
    expect(readdirSync(dir)).toEqual(['skills.yaml']);
    return result;
  }
  const unused = skill('bare', { endpoint: { url: 'http://127.0.0.1/never-called' } });

  test('passes when every example does, and names the skills that have none', async () => {
    const { code, stdout } = await gate([greeter('Hello'), unused]);
    expect(stdout).toMatch(
      /^passed +test:run:greet:v1 .*\nuntested test:run:bare:v1 .*\n1 passed, 0 failed, 1 untested/,
    );
    expect(code).toBe(0);
  });

  test('fails on a wrong answer, and on a skill that it cannot run', async () => {
    const image = skill('image', { container: { image: 'example/image:1' }, ...example({}) });
    const { code, stdout } = await gate([greeter('Wrong', 'Right'), image], '-o', 'json');
    expect(JSON.parse(stdout).skills).toMatchObject([
      { id: idOf('greet'), verdict: 'failed', message: expect.stringContaining('but got {"text":"Wrong') },
      { id: idOf('image'), verdict: 'failed', message: expect.stringContaining('dev-command') },
    ]);
    expect(code).toBe(1);
  });

  test('fails when nothing was tested', async () => {
    expect(await gate([unused])).toMatchObject({ code: 1, stderr: expect.stringContaining('has an example to run') });
  });
});
