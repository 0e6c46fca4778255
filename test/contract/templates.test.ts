import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/contract/json.ts';
import { compileTemplate, TemplateError } from '../../src/contract/template.ts';
import { holds, soupOf } from './checking.ts';

const scope = parseJson(
  '{"input": {"n": 1, "城市": "北京", "a.b": null}, "step": {"list": [1, 2], "id": 9007199254740993}}',
);
const render = (template, values = scope) => compileTemplate(template, ['step']).render(values);

test.each([
  ['{{input.n}}', '1'],
  ['{{ n }}', '1'],
  ['{{城市}}', '"北京"'],
  ["{{input['a.b']}}", 'null'],
  [['{{step.list[-1]}}', '{{step.list.0}}'], '[2,1]'],
  [{ id: '{{step.id}}', text: '#{{step.id}}' }, '{"id":9007199254740993,"text":"#9007199254740993"}'],
  ['{{n}}{{step.list}}', '"1[1,2]"'],
  ['{{{n}}}', '"{1}"'],
  [{ kept: true, dropped: '{{missing}}', inherited: '{{constructor}}' }, '{"kept":true}'],
  [{ '{{n}}': 'a }} b' }, '{"{{n}}":"a }} b"}'],
  [parseJson('{"__proto__":"{{n}}"}'), '{"__proto__":1}'],
])('%j gives %s', (template, result) => {
  expect(JSON.stringify(render(template))).toBe(result);
});

test.each([
  ['{{n', 'does not close'],
  ['{{}}', 'is not a path'],
  ['{{n | upper}}', 'is not a path'],
  ['{{step..list}}', 'is not a path'],
  ['Dear {{missing}}', '"{{missing}}" has no value'],
  [['{{missing}}', 1], '"{{missing}}" has no value'],
])('%j is refused', (template, message) => {
  expect(() => render(template)).toThrow(message);
});

test('references say what is read, and where it goes', () => {
  expect(compileTemplate({ a: ['{{step.list[0]}}', 'of {{n}}'] }, ['step']).references).toEqual([
    { root: 'step', path: ['list', 0], at: ['a', 0], whole: true },
    { root: 'input', path: ['n'], at: ['a', 1], whole: false },
  ]);
});

test('a value is never expanded again', async () => {
  await holds(
    fc.property(soupOf(['{{', '}}', 'n', '{{n}}', '$&', '$1', '"', '\\']), (text) => {
      expect(render(['{{text}}', '<{{text}}>'], { input: { text, n: 1 } })).toEqual([text, `<${text}>`]);
    }),
  );
});

test('any text renders, or is refused as a template', async () => {
  await holds(
    fc.property(soupOf([...'{}.[]\'" n0-'.split(''), '{{', '{{', '}}', '}}', 'step', '.list']), (text) => {
      try {
        const result = render(text);
        return text.includes('{{') || result === text;
      } catch (error) {
        return error instanceof TemplateError;
      }
    }),
    5000,
  );
});
