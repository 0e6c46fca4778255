import { isJsonObject, type Json } from '../api/json.ts';
import { messageOf, Problem, type SchemaFault } from '../api/problem.ts';
import { isContext, takeContext, withContext } from '../contract/context.ts';
import { readJson, withoutBom, type JsonDocument } from '../contract/json.ts';
import type { CompiledSchema } from '../contract/schema.ts';
import type { Call } from './call.ts';
import type { Limits } from './limits.ts';
import type { LiveSkill } from './live-skill.ts';

/** An input that meets the contract. */
export interface Input {
  /** With defaults, without `_context`. */
  readonly value: Json;
  /** The same value as JSON: the caller's own bytes unless something was added or taken out. */
  readonly bytes: Buffer;
}

export function jsonBytes(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

export function describeFaults(faults: readonly SchemaFault[]): string {
  const [{ pointer, message }] = faults as [SchemaFault];
  return `${pointer === '' ? message : `${pointer}: ${message}`}${faults.length > 1 ? ` (and ${faults.length - 1} more)` : ''}`;
}

export function noteSecrets(call: Call, schema: CompiledSchema, value: Json): void {
  if (schema.hasSecrets) for (const secret of schema.secretsIn(value)) call.tree.secrets.push(secret);
}

function parse(bytes: Buffer, { maxInputBytes, maxDepth }: Limits): JsonDocument {
  if (bytes.length > maxInputBytes) throw tooLarge(maxInputBytes);
  try {
    return readJson(bytes, maxDepth);
  } catch (error) {
    throw new Problem('invalid_json', messageOf(error));
  }
}

export function tooLarge(limit: number): Problem {
  return new Problem('too_large', `the input is larger than the limit of ${limit} bytes`);
}

function invalid(errors: readonly SchemaFault[]): Problem {
  return new Problem('invalid_input', describeFaults(errors), { errors });
}

export function acceptInput(call: Call, skill: LiveSkill, sent: Buffer, limits: Limits): Input {
  const document = parse(sent, limits);
  const { value } = document;
  const { input: schema } = skill.compiled;

  const context = takeContext(value);
  if (context !== undefined) {
    if (!isContext(context))
      throw invalid([{ pointer: '/_context', message: 'must be an object whose turns is a list' }]);
    call.context = context;
  }
  const filled = schema.fillDefaults(value);
  noteSecrets(call, schema, value);
  const faults = schema.check(document);
  if (faults.length > 0) throw invalid(faults);

  call.accepted = true;
  return { value, bytes: filled || context !== undefined ? jsonBytes(value) : withoutBom(sent) };
}

/** What the skill itself is sent. */
export function bodyFor({ context }: Call, skill: LiveSkill, { value, bytes }: Input): Buffer {
  if (!context || !skill.contract.requiresContext || !isJsonObject(value)) return bytes;
  return jsonBytes(withContext(value, context));
}
