import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { spend } from './budget.ts';
import { surveyStates } from './pattern-states.ts';
import type { Matcher } from './schema-node.ts';

const MAX_LENGTH = 4096;
const MAX_EXPANDED = 10_000;
/** Counted repeats, and escapes with braces, which are not to be taken for them. */
const BRACED = /\{(\d+)(?:,(\d*))?\}|\\[pPu]\{[^}]*\}/u;
/** An escape, a character class, or one other character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|./gsu;
const TOKEN_OR_BRACED = new RegExp(`${BRACED.source}|${TOKEN.source}`, 'gsu');
/** JavaScript's dot. RE2's takes all but a line feed. */
const NOT_A_LINE_END = String.raw`[^\n\r\u2028\u2029]`;
const LOOKBEHIND = /\(\?<[=!]/;
const NEEDLESS_ESCAPE = /\\([^A-Za-z\d])/gu;
const LONG_PROPERTY = /\\([pP])\{(?:(?:Script|sc|General_Category|gc)=)?(\w+)\}/g;
const CATEGORIES = new Map(
  Object.entries({
    Letter: 'L',
    Lowercase_Letter: 'Ll',
    Uppercase_Letter: 'Lu',
    Mark: 'M',
    Number: 'N',
    Decimal_Number: 'Nd',
    digit: 'Nd',
    Punctuation: 'P',
    Symbol: 'S',
    Separator: 'Z',
  }),
);

export interface Pattern extends Matcher {
  /** The work that compiling it took, in units of a few microseconds. */
  readonly weight: number;
}

const compiled = new LRUCache<string, Pattern>({ max: 1000, memoMethod: build });

/** A JavaScript regular expression that runs in linear time and spends from the budget. Throws if there is none. */
export function compilePattern(source: string): Pattern {
  return compiled.memo(source);
}

function build(source: string): Pattern {
  if (source.length > MAX_LENGTH) throw new Error(`it is longer than ${MAX_LENGTH} characters`);
  let weight = expandedLength(source);
  if (weight > MAX_EXPANDED) throw new Error(`its repeats come to more than ${MAX_EXPANDED} characters`);
  let stepsPerCharacter = 0;
  const conditions = splitLookaheads(source).map(({ pattern, wanted }) => {
    const program = translate(pattern);
    const { isSmall, work } = LOOKBEHIND.test(pattern) ? { isSmall: false, work: 0 } : surveyStates(program);
    weight += work >> 5;
    stepsPerCharacter += isSmall ? 2 : 2 * program.programSize();
    return { program, wanted };
  });
  const compiledPattern = {
    weight,
    test(text: string): boolean {
      spend(10 + text.length * stepsPerCharacter);
      return conditions.every(({ program, wanted }) => program.test(text) === wanted);
    },
    // ajv tells matchers apart by this text.
    toString: () => source,
  };
  return compiledPattern;
}

/** The number of tokens once every counted repeat is written out, as RE2 will do. */
function expandedLength(source: string): number {
  const groupStarts: number[] = [];
  let [length, last] = [0, 0];
  for (const [token, least, most] of source.matchAll(TOKEN_OR_BRACED)) {
    if (token === '(') groupStarts.push(length);
    else if (token === ')') last = length - (groupStarts.pop() ?? 0);
    else if (least) length += last * Math.max(0, Number(most || least) - 1);
    else [length, last] = [length + 1, 1];
  }
  return length;
}

function translate(pattern: string): RE2JS {
  const portable = pattern
    .replace(TOKEN, (token) => (token === '.' ? NOT_A_LINE_END : token))
    .replace(NEEDLESS_ESCAPE, (_, character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`)
    .replace(LONG_PROPERTY, (_, sign: string, name: string) => `\\${sign}{${CATEGORIES.get(name) ?? name}}`);
  return RE2JS.compile(RE2JS.translateRegExp(portable), LOOKBEHIND.test(pattern) ? RE2JS.LOOKBEHINDS : 0);
}

/** RE2 has no lookahead, but `^(?=a)(?!b)c`, the usual use, is just three tests from the start of the text. */
function splitLookaheads(source: string): { pattern: string; wanted: boolean }[] {
  const parts = topLevelParts(source);
  if (parts[0] !== '^' || parts.includes('|')) return [{ pattern: source, wanted: true }];
  const count = [...parts.slice(1), ''].findIndex((part) => !/^\(\?[=!].*\)$/s.test(part));
  const lookaheads = parts
    .slice(1, count + 1)
    .map((part) => ({ pattern: `^(?:${part.slice(3)}`, wanted: part[2] === '=' }));
  const rest = parts.slice(count + 1).join('');
  if (count > 0 && /^[*+?{]/.test(rest)) throw new Error('it repeats a lookahead');
  return [...lookaheads, { pattern: `^${rest}`, wanted: true }];
}

/** The tokens of a pattern, with each outermost group as one. */
function topLevelParts(source: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  for (const [token] of source.matchAll(TOKEN)) {
    parts.push(depth > 0 ? parts.pop() + token : token);
    if (token === '(') depth++;
    else if (token === ')') depth--;
  }
  return parts;
}
