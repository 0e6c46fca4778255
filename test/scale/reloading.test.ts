import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { verdictOf } from '../../src/cli/author/verdict.ts';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { skill } from '../support/dev.ts';

let folder, cache;
beforeEach(() => ([folder, cache] = [mkdtempSync(join(tmpdir(), 'skillgate-reload-')), new Map()]));
afterEach(() => rmSync(folder, { recursive: true }));

const write = (file, text) => writeFileSync(join(folder, file), text);
const save = (name, spec, file = `${name}.yaml`) =>
  write(file, stringify(skill(name, { endpoint: { url: 'http://127.0.0.1:1/invoke' }, ...spec })));

/** A reload, checked against a load from nothing. */
async function reload() {
  const gist = ({ resources, ...rest }) => ({ ...rest, resources: resources.map(({ resource }) => resource) });
  const workspace = await loadWorkspace([folder], cache);
  expect(gist(workspace)).toEqual(gist(await loadWorkspace([folder])));
  return workspace;
}

test('an edit is parsed and judged again, and no other file is', async () => {
  for (const name of ['a', 'b', 'c']) save(name, { timeoutMs: 1000 });
  const before = (await reload()).resources.map(verdictOf);
  save('b', { timeoutMs: 2000 });
  const after = (await reload()).resources.map(verdictOf);
  expect(after.map((verdict, index) => verdict === before[index])).toEqual([true, false, true]);
});

test('an unchanged file gains and loses faults and warnings as the others change', async () => {
  save('b', { dependencies: ['test:run:c:v1'] });
  expect((await reload()).warnings).toMatchObject([{ reason: 'DependencyMissing', line: expect.any(Number) }]);
  save('c');
  expect((await reload()).warnings).toEqual([]);
  save('b', {}, 'a.yaml');
  expect((await reload()).faults).toMatchObject([{ file: join(folder, 'b.yaml'), reason: 'IdConflict' }]);
  rmSync(join(folder, 'a.yaml'));
  expect((await reload()).faults).toEqual([]);
  expect([...cache.keys()]).toEqual(['b.yaml', 'c.yaml'].map((file) => join(folder, file)));
});

test('an unchanged plain file follows the source beside it', async () => {
  write('skill.yaml', 'skill_id: test:run:a:v1\ndescription: A.\ninput_schema: {}\noutput_schema: {}\n');
  expect((await reload()).resources).toMatchObject([{ lacksWorkload: true }]);
  for (const source of ['export default () => 1', 'export default () => 2']) {
    write('skill.js', source);
    expect((await reload()).resources).toMatchObject([{ resource: { spec: { sandbox: { source } } } }]);
  }
});
