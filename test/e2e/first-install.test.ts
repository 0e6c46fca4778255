import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { PATIENTLY, run, setting, WAIT_SECONDS } from './support/kubectl.ts';
import { verify } from './support/receipts.ts';
import { helm, install, metricsOf, podsOf, splitImage, system } from './support/release.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('skills-examples');

const LOAN = { principalCents: 1_000_000, termMonths: 36, paymentCents: 31_336 };
const RATE = { annualRate: 0.08, totalInterestCents: 128_096 };

/** `kubectl apply -k skills-examples`, through an overlay that names the image. */
async function applyExamples() {
  const folder = mkdtempSync(join(tmpdir(), 'skillgate-overlay-'));
  const { repository, tag } = splitImage(setting('SKILLGATE_EXAMPLES_IMAGE'));
  const overlay = {
    resources: [relative(folder, 'skills-examples')],
    images: [{ name: 'skillgate-examples', newName: repository, newTag: tag }],
  };
  writeFileSync(join(folder, 'kustomization.yaml'), JSON.stringify(overlay));
  await run('kubectl', ['apply', '--kustomize', folder]).finally(() => rmSync(folder, { recursive: true }));
}

const waitForAll = () =>
  namespace.kubectl(
    'wait',
    '--for=condition=Ready',
    `--timeout=${WAIT_SECONDS}s`,
    '--all',
    'skills,skillchains,skillgrants',
  );

describe('a default install with the examples', () => {
  beforeAll(async () => {
    await applyExamples();
    await waitForAll();
  });

  test('answers a container skill, with a receipt that verifies offline', async () => {
    const answer = await agent.call('finance:calculate:apr:v1', LOAN);
    expect(answer).toMatchObject({ status: 200, body: RATE });
    await verify(agent, answer);
    await expect(verify(agent, { ...answer, text: answer.text.replace('0.08', '0.07') })).rejects.toThrow('output');
  });

  test('answers a sandbox skill', async () => {
    const answer = await agent.call('text:count:words:v1', { text: 'to be or not to be' });
    expect(answer).toMatchObject({ status: 200, body: { words: 6, unique: 4 } });
  });

  test('answers a chain, and records its steps', async () => {
    const answer = await agent.call('docs:report:document:v1', { document: 'Cats sleep. Cats purr. Dogs bark.' });
    expect(answer.status).toBe(200);
    const record = await agent.get(`/invocations/${answer.headers['skill-invocation-id']}`);
    expect(record.body.children.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });

  test('lists the skills in kubectl get', async () => {
    expect(await namespace.kubectl('get', 'skill/loan-rate')).toMatch(/loan-rate +finance:calculate:apr:v1\S* +True/);
  });

  test('passes helm test', async () => {
    expect(await helm('test', 'skillgate', '--logs')).toContain('The gateway is ready');
  });

  test.each(['alerts.yaml', 'dashboard.yaml'])('exports every metric that %s names', async (file) => {
    await agent.call('finance:calculate:apr:v1', LOAN);
    // Outcomes such as skill_failed are values of a label.
    const text = readFileSync(`charts/skillgate/files/${file}`, 'utf8').replaceAll(/outcome[=!~]+"[^"]*"/g, '');
    const named = text.match(/\bskill(gate)?_\w+/g);
    const exported = new Set(`${await metricsOf('gateway')}\n${await metricsOf('controller')}`.match(/^\w+/gm));
    expect(named.filter((name) => !exported.has(name))).toEqual([]);
  });

  test('has an image that runs under any user id, on a read-only root', async () => {
    expect(await namespace.kubectl('exec', 'agent', '--', 'sh', '-c', 'id -u && skillgate --help')).toMatch(
      /^1000670000\nUsage: skillgate/,
    );
  });

  test('keeps the Skills, the keys and the audit log through an uninstall', async () => {
    const before = await agent.call('finance:calculate:apr:v1', LOAN);

    await helm('uninstall', 'skillgate');
    await system.kubectl(
      'wait',
      '--for=delete',
      'pods',
      '--selector=app.kubernetes.io/component in (gateway,controller)',
    );
    expect(await podsOf('gateway')).toEqual([]);
    await install();

    await expect
      .poll(() => agent.call('finance:calculate:apr:v1', LOAN), PATIENTLY)
      .toMatchObject({ status: 200, body: RATE });
    expect((await agent.get(`/invocations/${before.headers['skill-invocation-id']}`)).status).toBe(200);
    await verify(agent, before);
  });
});
