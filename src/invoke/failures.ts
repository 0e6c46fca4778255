import type { Failure } from '../api/failure.ts';
import type { Problem, Symptom } from '../api/problem.ts';
import type { Call } from './call.ts';

const FAULTS_KEPT = 5;
const MAX_RERUN_BYTES = 256 * 1024;

/** As `skillgate run` words it, for a sandbox and for a command. */
const OUT_OF_MEMORY = /^the skill answered 500: The (skill ran|command was killed .* running) out of memory/;

function symptomOf({ code, message, cause, options }: Problem): Symptom | undefined {
  if (code === 'skill_unavailable' && cause !== undefined) return 'unreachable';
  return OUT_OF_MEMORY.test(message) ? 'memory' : options.symptom;
}

/** A child that only ran out of its parent's time has not failed, and a fallback comes after the failure. */
function failedChildOf(call: Call): Failure['child'] {
  const child = call.tree.descendants.findLast(
    ({ parent, problem, hurried }) => parent === call && problem && !(problem.code === 'timeout' && hurried),
  );
  return child?.problem && { skill: child.skill?.id ?? child.requested, code: child.problem.code };
}

export function failureOf(call: Call, problem: Problem, at: number): Failure {
  const { code, message, options } = problem;
  const hook = options.members?.hook;
  const symptom = symptomOf(problem);
  return {
    invocation: call.id,
    at,
    code,
    symptom,
    detail: symptom === 'secret' ? message : undefined,
    hook: typeof hook === 'string' ? hook : undefined,
    faults: options.errors?.slice(0, FAULTS_KEPT),
    child: failedChildOf(call),
  };
}

/** The input of a call that can do no harm if it runs again. A child's may hold secrets that only its parent's schema marks. */
export function rerunnableInput({ parent, skill, input }: Call): Buffer | undefined {
  return !parent && skill?.reach.effects === 'none' && input && input.length <= MAX_RERUN_BYTES ? input : undefined;
}
