import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { compileExpression } from '../../src/contract/expression.ts';
import { runHooks } from '../../src/invoke/verify.ts';
import { faults, times } from './checking.ts';

async function outputOf(script, flag) {
  const args = [flag, join(import.meta.dirname, script)];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { timeout: 55_000 })).stdout);
}

test('schemas that are out of use give up their code, and still work', { timeout: 60_000 }, async () => {
  const { added, verdicts } = await outputOf('many-schemas.ts', '--expose-gc');
  expect(added[1]).toBeLessThan(added[0] / 2);
  expect(verdicts).toEqual([[], [{ pointer: '/f0.0', message: 'must be at most 0' }]]);
});

test('the event loop turns between costly hooks', async () => {
  const condition = compileExpression('$.every(a => a >= 0)', ['$']);
  const skill: any = { compiled: { hooks: times(4, (n) => ({ spec: { name: `hook-${n}` }, condition })) } };
  const call: any = { verdicts: [] };
  const finished = runHooks(call, skill, null, times(2_000_000, Number), () => expect.unreachable());
  await setImmediate();
  expect(call.verdicts.length).toBeLessThan(4);
  await finished;
  expect(call.verdicts.map(({ passed }) => passed)).toEqual([true, true, true, true]);
});

test('whatever is past a limit is refused within a 128 MB heap', async () => {
  const saying = (words) => expect.stringContaining(words);
  expect(await outputOf('past-the-limits.ts', '--max-old-space-size=128')).toEqual({
    depth: saying('Nested more than 100 levels'),
    digits: saying('at most 400 characters'),
    escapes: saying('Unclosed string'),
    duplicate: saying('Duplicate key'),
    repeats: saying('more than 10000 characters'),
    anyOf: saying('too much work'),
    allOf: saying('too much work'),
    oneOf: saying('too much work'),
    unevaluated: saying('too much work'),
    longKey: saying('is not allowed'),
    defaults: saying('too large once its defaults are filled in'),
    hook: 'false',
    template: saying('more than 32 MiB'),
  });
});

// The budget is linear in the input, so passing at this size shows that the work is.
const rows = times(80_000, (id) => ({ id, kind: id % 2 ? 'a' : 'b', price: id / 100 }));
const kind = (name) => ({ properties: { kind: { const: name } }, required: ['id'] });

test.each([
  ['uniqueItems', { uniqueItems: true }],
  ['contains', { contains: { properties: { id: { const: rows.length - 1 } } } }],
  [
    'a union',
    { items: { oneOf: [{ $ref: '#/$defs/a' }, { $ref: '#/$defs/b' }] }, $defs: { a: kind('a'), b: kind('b') } },
  ],
  ['multipleOf', { items: { properties: { price: { multipleOf: 0.01 } } } }],
  ['unevaluatedProperties', { items: { properties: { id: {}, kind: {}, price: {} }, unevaluatedProperties: false } }],
])('3 MB of rows are within the budget of %s', (_name, schema) => {
  expect(faults(schema, rows)).toEqual([]);
});

test.each([
  '$.every(row => row.price * 100 == row.id)',
  '$[*].kind.every(kind => ["a", "b"].includes(kind))',
  '$..id.length == $.length',
])('3 MB of rows are within the budget of %s', (source) =>
  expect(compileExpression(source, ['$']).test({ $: rows })).toBe(true),
);
