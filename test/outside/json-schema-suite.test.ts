import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { documentOf, parseJson } from '../../src/contract/json.ts';
import { compileSchema, SchemaError } from '../../src/contract/schema.ts';

const data = process.env.SKILLGATE_TEST_DATA;
if (!data) throw new Error('Set SKILLGATE_TEST_DATA to the folder that holds json-schema-test-suite.');

const DRAFTS = {
  draft7: 'http://json-schema.org/draft-07/schema#',
  'draft2019-09': 'https://json-schema.org/draft/2019-09/schema',
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

function compile(schema, $schema) {
  try {
    return compileSchema({ $schema, ...(typeof schema === 'boolean' ? { allOf: [schema] } : schema) });
  } catch (error) {
    if (error instanceof SchemaError) return error;
    throw error;
  }
}

function run(draft) {
  const folder = join(data, 'json-schema-test-suite/tests', draft);
  return readdirSync(folder).flatMap((file) =>
    parseJson(readFileSync(join(folder, file))).flatMap((group) => {
      const schema = compile(group.schema, DRAFTS[draft]);
      const refusal = schema instanceof SchemaError ? schema.message : undefined;
      return group.tests.map((instance) => ({
        name: `${file}: ${group.description}: ${instance.description}`,
        // Many schemas take their $id from this host and are complete in themselves.
        remote: refusal !== undefined && JSON.stringify(group.schema).includes('localhost:1234'),
        refusal,
        valid: instance.valid,
        accepted: refusal ? undefined : schema.check(documentOf(instance.data)).length === 0,
      }));
    }),
  );
}

test.each(Object.keys(DRAFTS))('%s: no invalid instance is accepted, and 97 in 100 verdicts are right', (draft) => {
  const cases = run(draft);
  const local = cases.filter(({ remote }) => !remote);
  const right = local.filter(({ accepted, valid }) => accepted === valid);
  console.info(
    `${draft}: ${right.length} of ${local.length} right; ${cases.length - local.length} need remote schemas`,
  );

  expect(cases.filter(({ accepted, valid }) => accepted && !valid)).toEqual([]);
  expect(right.length / local.length).toBeGreaterThanOrEqual(0.97);
  // Formats are enforced on purpose, where the suite takes them for annotations.
  expect(
    cases.filter(({ accepted, valid, name }) => accepted === false && valid && !name.startsWith('format.json')),
  ).toEqual([]);
  expect(cases.filter(({ refusal }) => refusal && !/is remote|^\$schema /.test(refusal))).toEqual([]);
});
