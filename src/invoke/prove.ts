import type { Example } from '../api/contract-fields.ts';
import type { ProblemCode } from '../api/problem.ts';
import { jsonEqual } from '../contract/canonical.ts';
import { parseJson } from '../contract/json.ts';
import type { Proof } from '../registry/control.ts';
import type { Call } from './call.ts';
import { jsonBytes } from './input.ts';
import type { LiveSkill } from './live-skill.ts';
import type { Pipeline } from './pipeline.ts';
import { recordOf, strikerOf } from './records.ts';

/** Outcomes that say nothing about the revision's answers. */
const INCONCLUSIVE: ReadonlySet<ProblemCode> = new Set([
  'skill_unavailable',
  'overloaded',
  'audit_unavailable',
  'forbidden',
  'internal_error',
]);

const MAX_QUOTE_LENGTH = 300;

function objection(call: Call, { output: expected }: Example): string | undefined {
  if (call.problem) return `${call.problem.code}: ${call.problem.message}`;
  if (expected === undefined || (call.output && jsonEqual(parseJson(call.output), expected))) return undefined;
  // Status is read more widely than the audit log, so it quotes only what the log may keep.
  const { bytes, redacted = bytes } = recordOf(call, strikerOf(call)).output ?? {};
  const quote = (text: unknown): string => String(text).slice(0, MAX_QUOTE_LENGTH).toWellFormed();
  return `expected ${quote(JSON.stringify(expected))} but got ${quote(redacted ?? 'something else')}`;
}

/** Runs a revision's examples, in order, through its schemas, hooks and expected outputs. */
export async function prove(pipeline: Pipeline, skill: LiveSkill): Promise<Proof> {
  const { examples } = skill.contract;
  const total = examples.length;
  for (const [passed, example] of examples.entries()) {
    const call = await pipeline.rehearse(skill, jsonBytes(example.input), example.safe ?? false);
    const why = objection(call, example);
    if (why === undefined) continue;
    const verdict = call.problem && INCONCLUSIVE.has(call.problem.code) ? 'undecided' : 'failed';
    return { verdict, passed, total, message: `example "${example.name}": ${why}` };
  }
  return { verdict: 'proven', passed: total, total, message: `${total} of ${total} examples passed` };
}
