import { expect, test } from 'vitest';
import { documentOf } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';

test('fields that differ only in their default are each judged by their own', () => {
  const filled = [5, 500, 7, 'five'].map((limit) => {
    const value = {};
    compileSchema({ properties: { limit: { type: 'integer', maximum: 100, default: limit } } }).fillDefaults(value);
    return value;
  });
  expect(filled).toEqual([{ limit: 5 }, {}, { limit: 7 }, {}]);
});

test('a schema names all faults again after hundreds of others have named theirs', () => {
  const schemas = Array.from({ length: 300 }, (_, index) => compileSchema({ required: ['a', `b${index}`] }));
  for (const index of [...schemas.keys(), 0]) {
    expect(schemas[index].check(documentOf({})).map(({ pointer }) => pointer)).toEqual(['/a', `/b${index}`]);
  }
});
