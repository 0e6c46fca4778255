import { expect, test } from 'vitest';
import { sourceFault } from '../../src/contract/source.ts';

test.each([
  'export default (input) => input',
  'export default async function run<T>(input: T): Promise<T> { return input; }',
  'const run = () => 1; export { run as default };',
  'import type { Input } from "./types.ts"; export default (input: Input) => 1n',
  '// import x from "y"\nexport default ({ source }) => ({ type: "import(\'z\')", source, import: /import/ })',
  '\uFEFFexport default () => 1;\r\n',
  'for (;;); export default () => 1',
])('%j is accepted', (source) => {
  expect(sourceFault(source)).toBeUndefined();
});

test.each([
  ['const a = 1;\r\nconst b = ;', /^line 2: syntax error/],
  ['let a;\n\nlet a; export default a', /^line 3: syntax error: .*already been declared/],
  ['export default () =>\n /(/', /^line 2: syntax error: Invalid regular expression/],
  ['enum Size { Small }', /^line 1: .*enum is not supported/],
  ['\nimport fs from "node:fs"; export default fs', /^line 2: .*cannot import/],
  ['export default () =>\n import("node:fs")', /^line 2: .*cannot import/],
  ['export { default } from "other"', /^line 1: .*cannot import/],
  ['// export default\nexport const run = () => 1', /no default export/],
  ['module.exports = () => 1', /no default export/],
  ['export default interface Run {}', /no default export/],
])('%j is refused', (source, fault) => {
  expect(sourceFault(source)).toMatch(fault);
});

test('deep nesting is a fault, and harms no later check', () => {
  expect(sourceFault(`export default ${'('.repeat(30_000)}1${')'.repeat(30_000)}`)).toMatch(/syntax error/);
  expect(sourceFault('export default (input: number) => input')).toBeUndefined();
});
