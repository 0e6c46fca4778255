import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { spend } from './budget.ts';
import type { Matcher } from './schema-node.ts';

const MAX_LENGTH = 4096;
const MAX_PROGRAM = 20_000;
/** A program this small has few enough states to stay on RE2's fast automaton. */
const SMALL_PROGRAM = 24;
/** An escape, a character class, or one other character. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|./gsu;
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

const compiled = new LRUCache<string, Matcher>({ max: 1000, memoMethod: build });

/** A JavaScript regular expression that runs in linear time and spends from the budget. Throws if there is none. */
export function compilePattern(source: string): Matcher {
  return compiled.memo(source);
}

function build(source: string): Matcher {
  if (source.length > MAX_LENGTH) throw new Error(`it is longer than ${MAX_LENGTH} characters`);
  const conditions = splitLookaheads(source).map(({ pattern, wanted }) => ({ program: translate(pattern), wanted }));
  const size = conditions.reduce((sum, { program }) => sum + program.programSize(), 0);
  if (size > MAX_PROGRAM) throw new Error('it repeats too much');
  const stepsPerCharacter = size <= SMALL_PROGRAM && !source.includes('(?<') ? 4 : size;
  const matcher = {
    test(text: string): boolean {
      spend(10 + text.length * stepsPerCharacter);
      return conditions.every(({ program, wanted }) => program.test(text) === wanted);
    },
    // ajv tells matchers apart by this text.
    toString: () => source,
  };
  return matcher;
}

function translate(pattern: string): RE2JS {
  const portable = pattern
    .replace(NEEDLESS_ESCAPE, (_, character: string) => `\\u{${character.codePointAt(0)!.toString(16)}}`)
    .replace(LONG_PROPERTY, (_, sign: string, name: string) => `\\${sign}{${CATEGORIES.get(name) ?? name}}`);
  return RE2JS.compile(RE2JS.translateRegExp(portable), /\(\?<[=!]/.test(pattern) ? RE2JS.LOOKBEHINDS : 0);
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
