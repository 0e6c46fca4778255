import { fastFormats, fullFormats } from 'ajv-formats/dist/formats.js';
import { exactNumber } from '../api/json.ts';
import { compareNumbers, isInteger, type Numeric } from './numbers.ts';

type Test<Value> = (value: Value) => boolean;

/** Longer than any email address. The library's regular expressions backtrack, so they are shown nothing longer. */
const LONGEST = 320;
const SHORT_FORMATS = ['date', 'time', 'date-time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'] as const;

function testOf(format: unknown): Test<string> {
  return format instanceof RegExp ? (text) => format.test(text) : (format as { validate: Test<string> }).validate;
}

function short(test: Test<string>): Test<string> {
  return (text) => text.length <= LONGEST && test(text);
}

function signed(bits: bigint): Test<Numeric> {
  const limit = 2n ** (bits - 1n);
  const [least, most] = [exactNumber(String(-limit)), exactNumber(String(limit - 1n))];
  return (value) => isInteger(value) && compareNumbers(value, least) >= 0 && compareNumbers(value, most) <= 0;
}

/** The formats that are enforced. Any other is an annotation. */
export const STRING_FORMATS: ReadonlyMap<string, Test<string>> = new Map([
  ...SHORT_FORMATS.map((name) => [name, short(testOf(fullFormats[name]))] as const),
  ['uri', testOf(fastFormats.uri)],
]);

export const NUMBER_FORMATS: ReadonlyMap<string, Test<Numeric>> = new Map([
  ['int32', signed(32n)],
  ['int64', signed(64n)],
]);
