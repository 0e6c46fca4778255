// The functions in this file run inside QuickJS, from their source text, so they must refer to nothing around them.
import { stringifyWithBigInts } from '../contract/bigints.ts';

/** All that a skill can reach outside its instance. */
export interface Host {
  print(line: string): void;
  random(): number;
}

type Call = (module: { default: unknown }, input: string, marker: string) => Promise<string>;

function prepare(stringify: typeof stringifyWithBigInts, print: Host['print'], random: Host['random']): Call {
  const show = (value: unknown): string =>
    value instanceof Error || typeof value !== 'object'
      ? String(value as Error | string)
      : JSON.stringify(value, (_key, part: unknown) => (typeof part === 'bigint' ? `${part}n` : part));
  const log = (...values: unknown[]): void => print(values.map(show).join(' '));
  Object.assign(globalThis, {
    console: { log, debug: log, info: log, warn: log, error: log },
    InputError: class extends Error {
      override name = 'InputError';
    },
  });
  // QuickJS seeds from the clock, so instances made in one millisecond would draw the same numbers.
  Math.random = random;

  return async ({ default: skill }, input, marker) => {
    if (typeof skill !== 'function') throw new TypeError('The default export is not a function');
    const revive = (_key: string, value: unknown): unknown =>
      typeof value === 'string' && value.startsWith(marker) ? BigInt(value.slice(marker.length)) : value;
    return stringify(await skill(JSON.parse(input, input.includes(marker) ? revive : undefined)), marker);
  };
}

/** Evaluates to a function that takes the host's `print` and `random`, adds the globals, and returns a `Call`. */
export const PRELUDE = `'use strict'; (${String(prepare)}).bind(null, ${String(stringifyWithBigInts)})`;

/** QuickJS reads every JSON number as a double, so a BigInt travels as a string that begins with the marker. */
export function encodeInput(input: unknown, marker: string): string {
  return JSON.stringify(input, (_key, value: unknown) => (typeof value === 'bigint' ? `${marker}${value}` : value));
}
