import * as fc from 'fast-check';
import { documentOf, parseJson, readJson } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';

export const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

/** Schemas and values given as text keep their digits. */
export const compile = (schema, options = {}) =>
  compileSchema(typeof schema === 'string' ? parseJson(schema) : schema, options);
export const faults = (schema, value, options = {}) =>
  compile(schema, options)
    .check(documentOf(value))
    .map(({ pointer, message }) => `${pointer} ${message}`.trim());
export const accepts = (schema, text) => compile(schema).check(readJson(text)).length === 0;

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** The same cases on every run. */
export const holds = (property, numRuns = 1000) => fc.assert(property, { seed: 20270104, numRuns });

/** Texts made of a grammar's own pieces, which reach far more of a parser than random characters do. */
export const soupOf = (pieces, maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(''));

/** Thirty levels that each refer twice to the next. */
export const doubling = (combine, last) => ({
  $ref: '#/$defs/0',
  $defs: Object.fromEntries(times(31, (n) => [n, n === 30 ? last : combine({ $ref: `#/$defs/${n + 1}` })])),
});
