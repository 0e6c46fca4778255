import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { folderWith, load, skillYaml } from '../api/files.ts';

const MAIN = resolve('src/cli/main.ts');
const skillgate = (cwd: string, ...args: string[]) =>
  spawnSync(process.execPath, [MAIN, ...args], { cwd, encoding: 'utf8' });

const PLAIN = `skill_id: geo:move:point:v1
description: Moves a point.
input_schema: {type: object, properties: {y: {enum: [on, "1.10"], default: on}, id: {maximum: 9007199254740993}}}
output_schema: {type: object, properties: {note: {default: null}}}
`;

describe('init', () => {
  test('writes files that pass lint', () => {
    const folder = folderWith({});
    expect(skillgate(folder, 'init', 'new/skill').status).toBe(0);
    expect(skillgate(folder, 'lint', 'new')).toMatchObject({
      status: 0,
      stdout: '2 valid resources, 0 faults, 0 warnings\n',
    });
  });

  test('writes nothing if a file is in the way', () => {
    const folder = folderWith({ 'grant.yaml': 'mine' });
    expect(skillgate(folder, 'init')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('grant.yaml exists'),
    });
    expect(readdirSync(folder)).toEqual(['grant.yaml']);
    expect(readFileSync(join(folder, 'grant.yaml'), 'utf8')).toBe('mine');
  });
});

describe('lint fails', () => {
  test('on a fault', () => {
    expect(skillgate(folderWith({ 'a.yaml': skillYaml('replica: 2') }), 'lint', '.')).toMatchObject({
      status: 1,
      stderr: 'a.yaml:10:3: spec.replica: unknown field; did you mean replicas?\n',
    });
  });

  test('when there is nothing to check', () => {
    expect(skillgate(folderWith({}), 'lint', '.')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no Skillgate resource'),
    });
  });
});

describe('convert', () => {
  test('prints a manifest that means what the plain file means', async () => {
    const { stdout } = skillgate(
      folderWith({ 'skill.yaml': PLAIN }),
      'convert',
      'skill.yaml',
      '--image',
      'geo:1',
      '-n',
      'maps',
    );
    const { resources, specs, messages } = await load({ 'a.yaml': stdout }, loadWorkspace);
    expect(messages).toEqual([]);
    expect(resources[0]!.resource.metadata).toEqual({ name: 'geo-move-point-v1', namespace: 'maps' });
    expect(specs[0].container.image).toBe('geo:1');
    expect(JSON.stringify(specs[0].inputSchema.properties)).toBe(
      '{"y":{"enum":["on","1.10"],"default":"on"},"id":{"maximum":9007199254740993}}',
    );
    expect(JSON.parse(specs[0].outputSchema).properties).toEqual({ note: { default: null } });
  });

  test('infers a chain from the skills beside it', async () => {
    const chain = 'name: trip\nsteps: [{skill: "geo:move:point:v1", input: {id: "{{place}}"}}]';
    const { stdout } = skillgate(folderWith({ 'geo/skill.yaml': PLAIN, 'trip.yaml': chain }), 'convert', './trip.yaml');
    const { specs } = await load({ 'a.yaml': stdout });
    expect(specs).toMatchObject([{ id: 'local:run:trip:v1', inputSchema: { properties: { place: {} } } }]);
  });

  test.each([
    [[], 'add --image or --endpoint'],
    [['--endpoint', 'geo'], 'must be an http or https URL'],
  ])('prints nothing that could not run: %j', (flags, message) => {
    const result = skillgate(folderWith({ 'skill.yaml': PLAIN }), 'convert', 'skill.yaml', ...flags);
    expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('diff', () => {
  const stricter = skillYaml().replace('inputSchema: {type: object}', 'inputSchema: {type: object, required: [zip]}');
  test.each([
    [
      'another spelling',
      skillYaml('timeoutMs: 200').replace('{type: object}', `'{"type": "object"}'`),
      0,
      'No changes.',
    ],
    ['a harmless change', skillYaml('replicas: 2'), 0, '~ spec.replicas: 1 -> 2'],
    ['a break within a major version', stricter.replace(':v1\n', ':v1.1\n'), 1, '! breaking: '],
    ['a break in a new major version', stricter.replace(':v1\n', ':v2\n'), 0, '+ spec.inputSchema.required: ["zip"]'],
    [
      'an allowed break',
      stricter.replace('echo}', 'echo, annotations: {skillgate.dev/allow-breaking: "true"}}'),
      0,
      '! breaking, allowed: ',
    ],
  ])('%s', (_name, text, status, line) => {
    const result = skillgate(folderWith({ 'old.yaml': skillYaml(), 'new.yaml': text }), 'diff', 'old.yaml', 'new.yaml');
    expect(result).toMatchObject({ status, stdout: expect.stringContaining(line) });
  });
});
