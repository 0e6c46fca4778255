import type { Json, JsonObject } from '../api/json.ts';
import type { Problem } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import type { CompiledSchema } from '../contract/schema.ts';
import type { CallRecord, Payload } from '../ledger/record.ts';
import { ANY_DEPTH } from './adapters/adapter.ts';
import type { Call } from './call.ts';
import type { LiveSkill } from './live-skill.ts';
import { Striker } from './redaction.ts';

/** Anyone with a token can be refused, and no rate limit applies then. Only the digest of a larger input is kept. */
const MAX_FORBIDDEN_INPUT_BYTES = 4096;

function redacted(bytes: Buffer, schema: CompiledSchema, striker: Striker): Payload {
  let value: Json;
  try {
    value = parseJson(bytes);
  } catch {
    return { bytes, redacted: null };
  }
  const clean = JSON.stringify(striker.value(schema.redact(value)));
  return clean === JSON.stringify(value) ? { bytes } : { bytes, redacted: Buffer.from(clean) };
}

/** Until the right schema has accepted an input, a secret could be anywhere in it: under a misspelt key, say. */
function secretsAreKnown({ accepted, tree }: Call, skill: LiveSkill): boolean {
  if (skill.compiled.input.hasSecrets) return accepted;
  for (const callee of skill.reach.skills) {
    const reached = (call: Call): boolean => call.skill === callee && call.accepted;
    if (callee.compiled.input.hasSecrets && !tree.descendants.some(reached)) return false;
  }
  return true;
}

function inputOf(call: Call, striker: Striker | undefined): Payload | undefined {
  const { input: bytes, skill } = call;
  if (!bytes) return undefined;
  const unwanted = call.outcome === 'forbidden' && bytes.length > MAX_FORBIDDEN_INPUT_BYTES;
  if (!skill || unwanted || !secretsAreKnown(call, skill)) return { bytes, redacted: null };
  return striker ? redacted(bytes, skill.compiled.input, striker) : { bytes };
}

function outputOf({ output: bytes, skill, outcome }: Call, striker: Striker | undefined): Payload | undefined {
  if (!bytes || !skill) return undefined;
  if (outcome === 'invalid_output' && skill.compiled.output.hasSecrets) return { bytes, redacted: null };
  return striker ? redacted(bytes, skill.compiled.output, striker) : { bytes };
}

function factsOf({ message, options: { errors, members } }: Problem): JsonObject {
  return { detail: message, ...members, ...(errors && { errors: errors.map((fault) => ({ ...fault })) }) };
}

/** What an auditor needs of a failed attempt, whose output and verdicts a fallback's are about to replace. */
export function setAside({ output, skill }: Call, problem: Problem): JsonObject {
  const facts = { code: problem.code, ...factsOf(problem) };
  // Only an output that met its schema is sure to be JSON, and to have its secrets where they are looked for.
  const isKept = output && skill && problem.code === 'verification_failed';
  return isKept ? { ...facts, output: skill.compiled.output.redact(parseJson(output, ANY_DEPTH)) } : facts;
}

function notesOf({ problem, notes }: Call, striker: Striker | undefined): string | undefined {
  if (!problem && !notes) return undefined;
  const all: JsonObject = { ...notes, ...(problem && { problem: factsOf(problem) }) };
  return JSON.stringify(striker ? striker.value(all) : all);
}

export function strikerOf({ tree }: Call): Striker | undefined {
  return tree.secrets.length > 0 ? new Striker(tree.secrets) : undefined;
}

/** A call that has not finished is recorded as it would stand if the gateway died now. */
export function recordOf(call: Call, striker: Striker | undefined): CallRecord {
  const { tree } = call;
  return {
    id: call.id,
    parent: call.parent?.id,
    via: call.via,
    startedAt: call.startedAt,
    durationMs: call.durationMs,
    skillMs: call.skillMs,
    agent: tree.agent,
    claimedAgent: tree.options.claimedAgent,
    source: tree.source,
    session: tree.options.session,
    trace: tree.joined?.traceId,
    requested: call.requested,
    stamp: call.skill?.stamp,
    servedBy: call.servedBy,
    outcome: call.outcome ?? 'internal_error',
    executed: call.outcome === undefined ? 'unknown' : call.outcome === 'ok' ? 'yes' : call.executed,
    hooks: call.verdicts,
    input: inputOf(call, striker),
    output: outputOf(call, striker),
    notes: notesOf(call, striker),
  };
}
