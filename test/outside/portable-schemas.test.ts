import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { documentOf, parseJson } from '../../src/contract/json.ts';
import { compileSchema, SchemaError } from '../../src/contract/schema.ts';
import { portableSchema } from '../../src/gateway/portable-schema.ts';

const data = process.env.SKILLGATE_TEST_DATA;
if (!data) throw new Error('Set SKILLGATE_TEST_DATA to the folder that holds json-schema-test-suite.');

/** Those that the gateway admits. */
function groupsOf(draft, $schema) {
  const folder = join(data, 'json-schema-test-suite/tests', draft);
  return readdirSync(folder)
    .flatMap((file) => parseJson(readFileSync(join(folder, file))))
    .flatMap(({ description, schema: given, tests }) => {
      const schema = { $schema, ...(typeof given === 'boolean' ? { allOf: [given] } : given) };
      try {
        return { description, schema, tests, enforced: compileSchema(schema) };
      } catch (error) {
        if (error instanceof SchemaError) return [];
        throw error;
      }
    });
}

test.each([
  ['draft7', 'http://json-schema.org/draft-07/schema#'],
  ['draft2019-09', 'https://json-schema.org/draft/2019-09/schema'],
  ['draft2020-12', 'https://json-schema.org/draft/2020-12/schema'],
])('%s: an advertised schema, embedded in another, judges as the enforced one does', (draft, $schema) => {
  const groups = groupsOf(draft, $schema);
  const differing = groups.filter(({ schema, tests, enforced }) => {
    const { root, definitions } = portableSchema(schema, '#/$defs/');
    const embedded = compileSchema({ properties: { value: root }, $defs: Object.fromEntries(definitions) });
    const accepts = (compiled, value) => compiled.check(documentOf(value)).length === 0;
    return tests.some(({ data: value }) => accepts(embedded, { value }) !== accepts(enforced, value));
  });
  expect(groups.length).toBeGreaterThan(200);
  // A dynamic reference is advertised with one target, whichever way it is reached.
  const isDynamic = ({ schema }) => /\$(dynamic|recursive)Ref/.test(JSON.stringify(schema));
  expect(differing.length).toBeLessThanOrEqual(3);
  expect(differing.filter((group) => !isDynamic(group)).map(({ description }) => description)).toEqual([]);
});
