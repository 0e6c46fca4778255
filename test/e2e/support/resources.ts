import { readFileSync } from 'node:fs';
import { API_VERSION } from '../../../src/api/names.ts';
import { setting } from './kubectl.ts';

/** A command that runs a file of fixtures/ in any image that has Node. */
export function fixtureCommand(file: string): string[] {
  const source = readFileSync(new URL(`../fixtures/${file}`, import.meta.url), 'utf8');
  return ['node', '--input-type=module', '--eval', source];
}

export const resource = (kind: string, name: string, spec: object): any => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { name },
  spec,
});

/** An object schema whose properties are all required, from their types: `shape({ n: 'integer' })`. */
export const shape = (types: Record<string, string>): object => ({
  type: 'object',
  required: Object.keys(types),
  properties: Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])),
});

/** A pure Skill that takes and returns any object, unless `spec` says otherwise. */
export const skill = (name: string, spec: object): any =>
  resource('Skill', name, {
    description: `The ${name} fixture.`,
    inputSchema: { type: 'object' },
    outputSchema: { type: 'object' },
    effects: 'none',
    ...spec,
  });

/** A Skill's `container`, which answers with `handler`: the source of `(input, headers) => output`. */
export const container = (handler: string, image: string = setting('SKILLGATE_IMAGE')): object => ({
  image,
  command: fixtureCommand('skill-server.mjs'),
  env: [{ name: 'HANDLER', value: handler }],
});
