import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Namespace, setting } from './support/kubectl.ts';
import { GATEWAY_URL, install } from './support/release.ts';

const namespace = new Namespace('sidecar');

/** A file of the examples, moved to this test's namespace, domain, image and gateway. */
function example(file) {
  const text = readFileSync(`skills-examples/${file}`, 'utf8')
    .replaceAll('skills-examples', namespace.name)
    .replaceAll('text:count:', 'sidecar:count:')
    .replaceAll(/image: \S+/g, `image: ${setting('SKILLGATE_IMAGE')}`)
    .replace('http://skillgate-gateway.skillgate', GATEWAY_URL);
  return parseAllDocuments(text).map((document) => document.toJS());
}

beforeAll(() => Promise.all([namespace.create(), install()]));
afterAll(() => namespace.remove());

test('an agent pod with the sidecar calls a skill, and holds no token of its own', async () => {
  const [, account, grant] = example('access.yaml');
  await namespace.apply(account);
  await namespace.publish(grant, ...example('word-count/word-count.yaml'));

  await namespace.apply(...example('sidecar/agent.yaml'));
  const logs = () => namespace.kubectl('logs', 'job/agent-with-sidecar', '--container=agent');
  await expect.poll(logs, { timeout: 90_000, interval: 500 }).toBe('{"words":6,"unique":4}\n');
  await namespace.waitFor('Complete', 'job/agent-with-sidecar');

  const [{ spec }] = await namespace.pods('job-name=agent-with-sidecar');
  expect(spec.containers).toHaveLength(1);
  expect(spec.containers[0].volumeMounts).toBeUndefined();
  expect(spec.containers[0].env).toBeUndefined();
});
