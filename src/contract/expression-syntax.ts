import jsep from 'jsep';
import { messageOf } from '../api/problem.ts';
import { numberOf, type Numeric } from './numbers.ts';
import type { Step } from './values.ts';
import { quote } from './wording.ts';

export class ExpressionError extends Error {}

/** A step that can select many values: `*`, `..` or a slice such as `1:3`. */
export interface Selector {
  readonly select: string;
}

export type Term =
  | { readonly kind: 'literal'; readonly value: null | boolean | string | Numeric }
  | { readonly kind: 'list'; readonly items: readonly Term[] }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'path'; readonly base: Term; readonly steps: readonly (Step | Selector)[] }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Term }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Term; readonly right: Term }
  | { readonly kind: 'call'; readonly method: string; readonly target: Term; readonly argument: Term };

const MAX_LENGTH = 4096;
const MAX_DEPTH = 100;
/** A string, to be left alone, or a selector, which JavaScript's grammar lacks. */
const SELECTOR =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\[\s*(\*|(?:-?\d+)?\s*:\s*(?:-?\d+)?)\s*\]|\.\.(\*|(?=\[))?|\.\*/gs;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|(.))/gs;
const ESCAPES = new Map(Object.entries({ n: '\n', r: '\r', t: '\t', '\\': '\\', '/': '/', "'": "'", '"': '"' }));

jsep.addBinaryOp('=>', 0.5, true);

export function parseExpression(source: string): Term {
  if (source.length > MAX_LENGTH) throw new ExpressionError(`An expression may have at most ${MAX_LENGTH} characters`);
  let tree: jsep.Expression;
  try {
    tree = jsep(source.replace(SELECTOR, spellSelector));
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error);
    // The offsets count characters of the respelled text.
    throw new ExpressionError(`The expression does not parse: ${cause.replace(/ at character \d+$/, '')}`);
  }
  return termOf(tree, 0);
}

/** Respells a selector as `[this["…"]]`, which parses, and which means nothing else in this language. */
function spellSelector(match: string, bracketed?: string, afterDescent?: string): string {
  const spell = (selector: string): string => `[this["${selector.replace(/\s/g, '')}"]]`;
  if (bracketed !== undefined) return spell(bracketed);
  if (match === '.*') return spell('*');
  if (!match.startsWith('..')) return match;
  return spell('..') + (afterDescent === undefined ? '.' : afterDescent && spell('*'));
}

function termOf(tree: jsep.Expression, depth: number): Term {
  if (depth > MAX_DEPTH) throw new ExpressionError(`An expression may nest at most ${MAX_DEPTH} levels deep`);
  const inner = (child: jsep.Expression | null): Term => termOf(child ?? { type: 'Hole' }, depth + 1);
  const node = tree as jsep.CoreExpression;
  switch (node.type) {
    case 'Literal':
      return { kind: 'literal', value: literalOf(node) };
    case 'Identifier':
      return { kind: 'name', name: node.name };
    case 'ArrayExpression':
      return { kind: 'list', items: node.elements.map(inner) };
    case 'UnaryExpression':
      return { kind: 'unary', operator: node.operator, operand: inner(node.argument) };
    case 'BinaryExpression':
      return { kind: 'binary', operator: node.operator, left: inner(node.left), right: inner(node.right) };
    case 'MemberExpression': {
      if (node.optional) throw new ExpressionError('"?." is not supported: a missing value always fails');
      const base = inner(node.object);
      const step = node.computed ? stepOf(node.property) : (node.property as jsep.Identifier).name;
      return base.kind === 'path' ? { ...base, steps: [...base.steps, step] } : { kind: 'path', base, steps: [step] };
    }
    case 'CallExpression': {
      const callee = node.callee as jsep.CoreExpression;
      const [argument, ...others] = node.arguments;
      if (callee.type !== 'MemberExpression' || callee.computed || !argument || others.length > 0) {
        throw new ExpressionError('Only a method with one argument can be called, as in $.tags.includes("a")');
      }
      const method = (callee.property as jsep.Identifier).name;
      return { kind: 'call', method, target: inner(callee.object), argument: inner(argument) };
    }
    default:
      throw new ExpressionError('Expected one condition made of paths, values and operators, such as $.cents > 0');
  }
}

function stepOf(tree: jsep.Expression): Step | Selector {
  const node = tree as jsep.CoreExpression;
  if (node.type === 'MemberExpression' && node.object.type === 'ThisExpression') {
    const select = node.property.value;
    if (typeof select === 'string' && /^(?:\*|\.\.|(?:-?\d+)?:(?:-?\d+)?)$/.test(select)) return { select };
  }
  const negative = node.type === 'UnaryExpression' && node.operator === '-';
  const literal = (negative ? node.argument : node) as jsep.CoreExpression;
  const value = literal.type === 'Literal' ? literalOf(literal) : null;
  if (typeof value === 'number' && Number.isInteger(value)) return negative ? -value : value;
  if (typeof value === 'string' && !negative) return value;
  throw new ExpressionError('Brackets in a path hold a quoted key, an index, a slice or *');
}

/** Read from the source text, because jsep rounds numbers and misreads \u escapes. */
function literalOf({ value, raw }: jsep.Literal): null | boolean | string | Numeric {
  if (typeof value === 'string') return raw.slice(1, -1).replace(ESCAPE, unescape);
  if (typeof value !== 'number') return value as null | boolean;
  const digits = raw
    .replace(/^0*(?=\d)/, '')
    .replace(/^\./, '0.')
    .replace(/\.(?!\d)/, '');
  const number = numberOf(digits);
  if (number === undefined) throw new ExpressionError(`The number ${quote(raw)} is out of range`);
  return number;
}

function unescape(escape: string, hex: string | undefined, character: string): string {
  const text = hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ESCAPES.get(character);
  if (text === undefined) throw new ExpressionError(`Unknown escape ${escape} in a string`);
  return text;
}
