import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, linesOf } from '../../src/kube/wire.ts';

test('events come out whole wherever the stream is cut', async () => {
  const events = fc.array(fc.record({ text: fc.string({ unit: 'binary' }) }));
  const property = fc.asyncProperty(events, fc.integer({ min: 1, max: 80 }), async (sent, size) => {
    const bytes = Buffer.from(`${sent.map((event) => `${encode(event)}\n`).join('')}{"cut short`);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
    expect((await Array.fromAsync(linesOf(Readable.from(chunks)))).map(decode)).toEqual(sent);
  });
  await fc.assert(property, { seed: 1 });
});
