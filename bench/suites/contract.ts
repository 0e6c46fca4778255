// Strict parsing and validation by themselves, beside JSON.parse of the same bytes.
import { readJson } from '../../src/contract/json.ts';
import { compileSchema, type CompiledSchema } from '../../src/contract/schema.ts';
import type { Run } from '../support/run.ts';
import { bodyOf, orderLine, orderLineSchema, schemaOf, SHAPES, type Shape } from '../support/shapes.ts';
import { printTable, type Row } from '../support/table.ts';

const lines = SHAPES['small objects'];
const withField = (field: Parameters<typeof orderLineSchema>[0]): Shape => ({
  ...lines,
  items: orderLineSchema(field),
});

const COSTLY: Record<string, Shape> = {
  'big integers': { ...SHAPES.integers, item: (index) => String(2n ** 62n + BigInt(index)) },
  'objects with a pattern': withField({ sku: { type: 'string', pattern: '^SKU-\\d+$' } }),
  'objects with multipleOf': withField({ price: { type: 'number', multipleOf: 0.01 } }),
  'objects with a default': withField({ count: { type: 'integer', default: 1 } }),
  'objects with uniqueItems': { ...lines, list: { uniqueItems: true } },
  'objects with one big integer': {
    ...lines,
    item: (index) => orderLine(index).replace('"id":0,', '"id":9007199254740993,'),
  },
};

/** The milliseconds of each job's quickest turn. They take turns in rotation. */
function race(turns: number, ...jobs: (() => unknown)[]): number[] {
  const best = jobs.map(() => Infinity);
  for (let turn = 0; turn < turns; turn++) {
    for (const [index, job] of jobs.entries()) {
      const began = performance.now();
      job();
      best[index] = Math.min(best[index], performance.now() - began);
    }
  }
  return best;
}

function accept(schema: CompiledSchema, body: Buffer): void {
  const document = readJson(body);
  schema.fillDefaults(document.value);
  const [fault] = schema.check(document);
  if (fault) throw new Error(fault.message);
}

export default function contract(run: Run): void {
  const rows: Record<string, Row> = {};
  for (const [name, shape] of Object.entries({ ...SHAPES, ...COSTLY })) {
    const schema = compileSchema(schemaOf(shape), { unknownFields: 'reject' });
    const [body, tenth] = [bodyOf(shape, 1e6), bodyOf(shape, 1e5)];
    const [native, strict, whole, small] = race(
      run.quick ? 5 : 15,
      () => JSON.parse(body.toString()),
      () => readJson(body),
      () => accept(schema, body),
      () => accept(schema, tenth),
    );
    rows[name] = {
      'JSON.parse, ms': native,
      'strict parse / that': strict / native,
      'with the schema / that': whole / native,
      '1 MB / 100 kB': whole / small,
    };
  }
  printTable('1 MB of', rows);
}
