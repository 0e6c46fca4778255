import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { renderManifests } from '../../scripts/generate-manifests.ts';
import { CHART, objectsOf, render } from './render.ts';

const STALE = 'Run `npm run generate`';
const read = (path) => readFileSync(path, 'utf8');

test('the chart installs the CRDs of crds/', () => {
  const rendered = render().ofKind('CustomResourceDefinition');
  const specs = readdirSync('crds').map((file) => parse(read(join('crds', file))).spec);
  expect(
    rendered.map(({ spec }) => spec),
    STALE,
  ).toEqual(specs);
});

test('manifests/ is the chart with its default values', () => {
  expect(read('manifests/skillgate.yaml'), STALE).toBe(renderManifests());
});

test("the chart has the package's version", () => {
  const { version } = JSON.parse(read('package.json'));
  expect(parse(read(`${CHART}/Chart.yaml`))).toMatchObject({ version, appVersion: version });
});

test("an overlay's image reaches the sandbox pods too", () => {
  const folder = mkdtempSync(join(tmpdir(), 'skillgate-overlay-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const images = [{ name: 'skillgate', newName: 'example/mine', newTag: '2' }];
  writeFileSync(
    join(folder, 'kustomization.yaml'),
    JSON.stringify({ resources: [relative(folder, 'manifests')], images }),
  );

  const { podOf } = objectsOf(execFileSync('kubectl', ['kustomize', folder], { encoding: 'utf8' }));
  expect(podOf('gateway').containers[0].image).toBe('example/mine:2');
  expect(podOf('controller').containers[0]).toMatchObject({
    image: 'example/mine:2',
    env: [{ name: 'IMAGE', value: 'example/mine:2' }],
    args: expect.arrayContaining(['--image=$(IMAGE)']),
  });
});
