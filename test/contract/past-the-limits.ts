// Prints what each oversized or explosive job comes to. limits.test.ts runs this under a memory cap.
import { compileExpression } from '../../src/contract/expression.ts';
import { readJson } from '../../src/contract/json.ts';
import { compileTemplate } from '../../src/contract/template.ts';
import { compile, doubling, faults, times } from './checking.ts';

const SIZE = 4 << 20;
const numbers = times(200_000, Number);
const hook = (source) => compileExpression(source, ['$']).test({ $: numbers });

const jobs = {
  depth: () => readJson('['.repeat(SIZE)),
  digits: () => readJson('1'.repeat(SIZE)),
  escapes: () => readJson(`"${'\\'.repeat(SIZE)}`),
  duplicate: () => readJson(`[${'{"a":1},'.repeat(SIZE / 16)}{"a":1,"a":1}]`),
  repeats: () => compile({ pattern: `(${'\\p{L}'.repeat(800)}){1000}` }),
  anyOf: () =>
    faults(
      doubling((next) => ({ anyOf: [next, next] }), false),
      numbers,
    ),
  allOf: () =>
    faults(
      doubling((next) => ({ allOf: [next, next] }), true),
      numbers,
    ),
  oneOf: () =>
    faults(
      doubling((next) => ({ oneOf: [next, next] }), true),
      numbers,
    ),
  unevaluated: () =>
    faults(
      doubling((next) => ({ anyOf: [next, next], unevaluatedItems: false }), true),
      numbers,
    ),
  longKey: () => faults({ additionalProperties: { items: false } }, { ['k'.repeat(SIZE / 2)]: numbers }),
  defaults: () =>
    compile({ items: { properties: { a: { default: 'a'.repeat(100_000) } } } }).fillDefaults(numbers.map(() => ({}))),
  hook: () => hook('$.every(a => $.every(b => a + b >= 0))'),
  template: () =>
    compileTemplate(
      times(10_000, () => '{{input}}'),
      [],
    ).render({ input: numbers }),
};

const outcomes = Object.entries(jobs).map(([name, job]) => {
  try {
    return [name, JSON.stringify(job())];
  } catch (error) {
    return [name, error.message];
  }
});
console.log(JSON.stringify(Object.fromEntries(outcomes)));
