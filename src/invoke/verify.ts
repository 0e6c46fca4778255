import { isJsonObject, type Json } from '../api/json.ts';
import { paced } from '../api/paced.ts';
import { messageOf, Problem } from '../api/problem.ts';
import { readJson, withoutBom, type JsonDocument } from '../contract/json.ts';
import type { CompiledHook } from '../registry/compile.ts';
import type { Call } from './call.ts';
import { render, type CallChild, type Verified } from './children.ts';
import { describeFaults, jsonBytes, noteSecrets } from './input.ts';
import type { Limits } from './limits.ts';
import type { LiveSkill } from './live-skill.ts';

function parse(bytes: Buffer, { maxOutputBytes, maxDepth }: Limits): JsonDocument {
  try {
    if (bytes.length > maxOutputBytes) throw new Error(`it is larger than the limit of ${maxOutputBytes} bytes`);
    return readJson(bytes, maxDepth);
  } catch (error) {
    throw new Problem('invalid_output', `the output is not usable JSON: ${messageOf(error)}`);
  }
}

function judge(call: Call, { spec, condition }: CompiledHook, subject: Json, input: Json): void {
  const scope = { $: subject, input };
  const passed = condition.test(scope);
  call.verdicts.push({ name: spec.name, passed });
  if (spec.debug) {
    const seen = call.notes?.seen;
    call.notes = { ...call.notes, seen: { ...(isJsonObject(seen) && seen), [spec.name]: condition.observe(scope) } };
  }
  if (passed) return;
  const detail = spec.errorMessage ?? `the output failed the check "${spec.name}"`;
  throw new Problem('verification_failed', detail, { members: { hook: spec.name } });
}

/** Holds an output to the schema. */
export function checkOutput(call: Call, skill: LiveSkill, answered: Buffer, limits: Limits): Verified {
  const schema = skill.compiled.output;
  const bytes = withoutBom(answered);
  call.output = bytes;
  call.verdicts.length = 0;

  const document = parse(bytes, limits);
  noteSecrets(call, schema, document.value);
  const errors = schema.check(document);
  if (errors.length > 0)
    throw new Problem('invalid_output', `the output breaks its schema: ${describeFaults(errors)}`, { errors });
  return { bytes, value: document.value };
}

/** Runs the plain hooks, then those that ask another skill. An output that nobody could vouch for is withheld. */
export async function runHooks(
  call: Call,
  skill: LiveSkill,
  input: Json,
  output: Json,
  callChild: CallChild,
): Promise<void> {
  const { hooks } = skill.compiled;
  // Each hook has a budget of its own, so other callers get a turn between costly ones.
  await paced(hooks, (hook) => {
    if (!hook.asks) judge(call, hook, output, input);
  });
  for (const hook of hooks) {
    if (!hook.asks) continue;
    const { name } = hook.spec;
    let opinion: Verified;
    try {
      opinion = await callChild(call, 'hook', hook.asks.skill, jsonBytes(render(hook.asks.input, { input, output })));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      call.verdicts.push({ name, passed: false });
      // The checker's own words could quote the output that is being withheld.
      const detail = `the check "${name}" could not be made: ${hook.asks.skill} gave ${error.code}`;
      const notTheChecker = call.stopped !== undefined || [401, 403, 429].includes(error.status);
      const { retryable } = error;
      throw new Problem(notTheChecker ? error.code : 'verification_failed', detail, {
        retryable,
        members: { hook: name },
      });
    }
    judge(call, hook, opinion.value, input);
  }
}
