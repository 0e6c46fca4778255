import { randomUUID } from 'node:crypto';
import type { Json } from '../api/json.ts';
import { messageOf } from '../api/problem.ts';
import { stringifyWithBigInts } from '../contract/bigints.ts';
import { readJson, type JsonDocument } from '../contract/json.ts';
import { decimalOf, isInteger, type Numeric } from '../contract/numbers.ts';
import { mapNumbers } from '../contract/values.ts';
import { SkillgateError } from './errors.ts';

/** Above the deepest payload that a gateway can be set to take, inside a record. */
const DEEPEST = 1100;
const MARKER = randomUUID();

export function readAnswer(body: Uint8Array): JsonDocument {
  try {
    return readJson(body, DEEPEST);
  } catch (cause) {
    const message = `the answer is not from a Skillgate gateway: ${messageOf(cause)}`;
    throw new SkillgateError('bad_response', message, { executed: 'unknown', retryable: false, cause });
  }
}

/** Integers beyond 2^53 become BigInt. A fraction that a double would round stays a `JSON.rawJSON` value. */
export function decode<Value>(body: Uint8Array): Value {
  const { value, hasExactNumbers } = readAnswer(body);
  return (hasExactNumbers ? mapNumbers(value, (number) => asBigInt(number) as Json) : value) as Value;
}

function asBigInt(number: Numeric): unknown {
  return typeof number !== 'number' && isInteger(number) ? BigInt(decimalOf(number).toFixed()) : number;
}

export function encode(input: unknown): Buffer {
  try {
    return Buffer.from(stringifyWithBigInts(input, MARKER));
  } catch (cause) {
    const message = messageOf(cause).replace(/^The (output has|skill returned)/, 'The input has');
    throw new SkillgateError('invalid_input', message, { executed: 'no', retryable: false, cause });
  }
}
