import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parseResource } from '../../src/api/parse.ts';
import { breakingChanges } from '../../src/contract/compatibility.ts';
import { documentOf } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';
import { admit } from '../../src/registry/admission.ts';
import { skill } from '../support/dev.ts';

const data = process.env.SKILLGATE_TEST_DATA;
if (!data) throw new Error('Set SKILLGATE_TEST_DATA to the folder that holds real-tools.jsonl.');

const lines = readFileSync(join(data, 'real-tools.jsonl'), 'utf8').trim().split('\n');
const tools = lines.map((line, index) => {
  const { server, name, inputSchema } = JSON.parse(line);
  const parsed = parseResource(skill(`tool-${index}`, { inputSchema, endpoint: { url: 'http://127.0.0.1:1/invoke' } }));
  return { name: `${server}/${name}`, inputSchema, faults: parsed.faults ?? admit(parsed.resource) };
});
const registered = tools.filter(({ faults }) => faults.length === 0);

const options = { strict: false, validateFormats: false, logger: false, unicodeRegExp: false, addUsedSchema: false };
const [older, newer] = [new Ajv(options), new Ajv2020(options)];
/** ajv as it comes, as a second opinion. */
const plainAjv = ({ $schema, ...schema }) => ($schema?.includes('draft-07') ? older : newer).compile(schema);

test('all but ten register, and each of those is invalid and is told why', () => {
  const refused = tools.filter(({ faults }) => faults.length > 0);
  expect([registered.length, refused.length]).toEqual([2443, 10]);
  for (const { name, inputSchema, faults } of refused) {
    expect(() => plainAjv(inputSchema), name).toThrow(/schema is invalid|can't resolve reference/);
    expect(faults, name).toMatchObject([
      {
        reason: 'InvalidSchema',
        message: expect.stringMatching(/Not valid JSON Schema .*: \/\S+ must|leads to no schema/),
      },
    ]);
  }
});

test('each one judges inputs as plain ajv does', () => {
  let compared = 0;
  for (const { name, inputSchema } of registered) {
    const schema = compileSchema(inputSchema);
    const keys = Object.keys(inputSchema.properties ?? {});
    const inputs = [{}, ...[1, true, [], {}].map((value) => Object.fromEntries(keys.map((key) => [key, value])))];
    const verdicts = inputs.map((input) => schema.check(documentOf(input)).length === 0);
    let validate;
    try {
      validate = plainAjv(inputSchema);
    } catch {
      continue;
    }
    compared++;
    expect(verdicts, name).toEqual(inputs.map((input) => validate(input)));
  }
  expect(compared).toBeGreaterThan(2430);
});

test('a new title breaks the callers of none', () => {
  const broken = registered.filter(({ inputSchema }) => {
    const [before, after] = [inputSchema, { ...inputSchema, title: 'Retitled' }].map((schema) => ({
      inputSchema: schema,
      outputSchema: schema,
    }));
    return breakingChanges(before, after).length > 0;
  });
  expect(broken.map(({ name }) => name)).toEqual([]);
});
