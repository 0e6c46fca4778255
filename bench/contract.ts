// Strict parsing plus validation, beside JSON.parse in the same run: node --expose-gc bench/contract.ts [TOOLS.jsonl]
import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { JsonObject } from '../src/api/json.ts';
import { documentOf, readJson } from '../src/contract/json.ts';
import { type CompiledSchema, compileSchema, SchemaError } from '../src/contract/schema.ts';

interface Shape {
  readonly items: JsonObject;
  readonly item: (index: number) => string;
  readonly list?: JsonObject;
}

const row = (index: number): string =>
  JSON.stringify({ id: index, sku: `SKU-${index}`, price: (index % 9973) / 100, state: 'open', gift: index % 3 === 0 });
const fields: JsonObject = {
  id: { type: 'integer', minimum: 0 },
  sku: { type: 'string', maxLength: 40 },
  price: { type: 'number', minimum: 0 },
  state: { enum: ['open', 'closed'] },
  gift: { type: 'boolean' },
};
const rows = (more: JsonObject = {}): JsonObject => ({
  type: 'object',
  required: ['id', 'sku'],
  properties: { ...fields, ...more },
  additionalProperties: false,
});
const text: JsonObject = { type: 'string', minLength: 1, maxLength: 1_000_000 };

const SHAPES: Record<string, Shape> = {
  'small objects': { items: rows(), item: row },
  '… with a pattern': { items: rows({ sku: { type: 'string', pattern: '^SKU-\\d+$' } }), item: row },
  '… with multipleOf': { items: rows({ price: { type: 'number', multipleOf: 0.01 } }), item: row },
  '… with a default': { items: rows({ count: { type: 'integer', default: 1 } }), item: row },
  '… with uniqueItems': { items: rows(), item: row, list: { uniqueItems: true } },
  '… with one big integer': { items: rows(), item: (n) => row(n).replace('"id":0,', '"id":9007199254740993,') },
  'long strings': { items: text, item: () => JSON.stringify('The quick brown fox jumps. '.repeat(2000)) },
  'escaped strings': { items: text, item: () => JSON.stringify('say "hi"\n\tand go on; '.repeat(500)) },
  'Chinese text': { items: text, item: () => JSON.stringify('今天天气很好,我们去公园散步。'.repeat(200)) },
  integers: { items: { type: 'integer', minimum: 0 }, item: (n) => String((n * 7919) % 1_000_003) },
  'full doubles': { items: { type: 'number', minimum: -1, maximum: 1 }, item: (n) => String(Math.sin(n)) },
  'big integers': { items: { type: 'integer', minimum: 0 }, item: (n) => String(2n ** 62n + BigInt(n)) },
};

function bodyOf({ item }: Shape, bytes: number): Buffer {
  const items: string[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(items.at(-1)!) + 1) items.push(item(items.length));
  return Buffer.from(`{"items":[${items.join(',')}]}`);
}

/** The quickest of several turns, taken in rotation, in milliseconds for one run. */
function race(turns: number, runs: number, ...jobs: (() => unknown)[]): number[] {
  const best = jobs.map(() => Infinity);
  for (let turn = 0; turn < turns; turn++) {
    jobs.forEach((job, index) => {
      const start = performance.now();
      for (let run = 0; run < runs; run++) job();
      best[index] = Math.min(best[index]!, (performance.now() - start) / runs);
    });
  }
  return best;
}

function accept(schema: CompiledSchema, body: Buffer): void {
  const document = readJson(body);
  schema.fillDefaults(document.value);
  const [fault] = schema.check(document);
  if (fault) throw new Error(fault.message);
}

function measureBodies(): void {
  const table: Record<string, object> = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const items = { type: 'array', items: shape.items, ...shape.list };
    const schema = compileSchema({ type: 'object', properties: { items } }, { unknownFields: 'reject' });
    const [body, tenth] = [bodyOf(shape, 1e6), bodyOf(shape, 1e5)];
    const [native = 0, parse = 0, whole = 0, small = 0] = race(
      15,
      1,
      () => JSON.parse(body.toString()),
      () => readJson(body),
      () => accept(schema, body),
      () => accept(schema, tenth),
    );
    table[name] = {
      'JSON.parse, ms': round(native),
      'strict parse, x': round(parse / native),
      'with schema, x': round(whole / native),
      '1 MB / 100 kB': round(whole / small),
    };
  }
  console.table(table);
  const [schema, body] = [compileSchema(rows()), Buffer.from(row(1234))];
  const [native = 0, whole = 0] = race(
    50,
    2000,
    () => JSON.parse(body.toString()),
    () => accept(schema, body),
  );
  console.log(`${body.length} bytes: ${round(whole * 1000)} µs; JSON.parse ${round(native * 1000)} µs`);
}

async function measureSchemas(file: string): Promise<void> {
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  const sources = Array.from({ length: 5000 }, (_, n) => JSON.parse(lines[n % lines.length]!) as JsonObject);
  const schemas: CompiledSchema[] = [];
  const stage = async (name: string, job: () => void): Promise<void> => {
    gc!();
    const [memory, start] = [process.memoryUsage().heapUsed, process.cpuUsage()];
    job();
    const { user, system } = process.cpuUsage(start);
    await setImmediate();
    gc!();
    const megabytes = round((process.memoryUsage().heapUsed - memory) / 1e6);
    console.log(`${schemas.length} schemas, ${name}: ${Math.round((user + system) / 1000)} ms of CPU, ${megabytes} MB`);
  };
  await stage('registered', () => {
    for (const { inputSchema } of sources) {
      try {
        schemas.push(compileSchema(inputSchema as JsonObject, { unknownFields: 'reject' }));
      } catch (error) {
        if (!(error instanceof SchemaError)) throw error;
      }
    }
  });
  await stage('each called with {}', () => schemas.forEach((schema) => schema.check(documentOf({}))));
}

function round(value: number): number {
  return Number(value.toPrecision(3));
}

measureBodies();
if (process.argv[2]) await measureSchemas(process.argv[2]);
