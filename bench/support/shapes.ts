// Large inputs of the kinds that cost a parser or a validator most.
import type { JsonObject } from '../../src/api/json.ts';

export interface Shape {
  /** The schema of one item, and further keywords for their list. */
  readonly items: JsonObject;
  readonly list?: JsonObject;
  item(index: number): string;
}

export const orderLine = (index: number): string =>
  JSON.stringify({ id: index, sku: `SKU-${index}`, price: (index % 9973) / 100, state: 'open', gift: index % 3 === 0 });

export const orderLineSchema = (more: JsonObject = {}): JsonObject => ({
  type: 'object',
  required: ['id', 'sku'],
  properties: {
    id: { type: 'integer', minimum: 0 },
    sku: { type: 'string', maxLength: 40 },
    price: { type: 'number', minimum: 0 },
    state: { enum: ['open', 'closed'] },
    gift: { type: 'boolean' },
    ...more,
  },
  additionalProperties: false,
});

const text = (sentence: string, times: number): Shape => ({
  items: { type: 'string', minLength: 1, maxLength: 1_000_000 },
  item: () => JSON.stringify(sentence.repeat(times)),
});

export const SHAPES: Record<string, Shape> = {
  'small objects': { items: orderLineSchema(), item: orderLine },
  'plain text': text('The quick brown fox jumps. ', 35),
  'escaped text': text('say "hi"\n\tand go on; ', 38),
  'Chinese text': text('今天天气很好,我们去公园散步。', 21),
  integers: { items: { type: 'integer', minimum: 0 }, item: (index) => String((index * 7919) % 1_000_003) },
  'full doubles': { items: { type: 'number', minimum: -1, maximum: 1 }, item: (index) => String(Math.sin(index)) },
};

export function schemaOf({ items, list }: Shape): JsonObject {
  return { type: 'object', properties: { items: { type: 'array', items, ...list } } };
}

/** A body of at least `bytes`, and less than one item more. */
export function bodyOf(shape: Shape, bytes: number): Buffer {
  const items: string[] = [];
  for (let size = 0; size < bytes; size += Buffer.byteLength(items.at(-1)!) + 1) items.push(shape.item(items.length));
  return Buffer.from(`{"items":[${items.join(',')}]}`);
}
