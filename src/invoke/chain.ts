import type { Json } from '../api/json.ts';
import { Problem } from '../api/problem.ts';
import type { CompiledChain, CompiledStep } from '../registry/compile.ts';
import type { Call } from './call.ts';
import { childFailure, render, type CallChild, type Verified } from './children.ts';
import { jsonBytes } from './input.ts';

export interface ChainRun {
  readonly call: Call;
  readonly chain: CompiledChain;
  readonly input: Json;
  readonly callChild: CallChild;
  hasEffects(reference: string): boolean;
}

interface Started {
  readonly name: string | undefined;
  readonly hasEffects: boolean;
  readonly result: Promise<Verified | undefined>;
}

function reads({ input, when }: CompiledStep, name: string | undefined): boolean {
  return name !== undefined && (input.references.some(({ root }) => root === name) || when?.roots.has(name) === true);
}

async function runStep(
  { call, callChild }: ChainRun,
  step: CompiledStep,
  index: number,
  scope: Record<string, Json>,
): Promise<Verified | undefined> {
  const { skill, outputAs, onFailure } = step.spec;
  if (step.when && !step.when.test(scope)) return undefined;
  try {
    const result = await callChild(call, 'step', skill, jsonBytes(render(step.input, scope)));
    if (outputAs !== undefined) scope[outputAs] = result.value;
    return result;
  } catch (error) {
    if (onFailure === 'continue' && error instanceof Problem && !call.stopped) return undefined;
    const name = outputAs ?? String(index + 1);
    throw childFailure(error, `step ${name} (${skill})`, { step: name });
  }
}

/**
 * A step starts once the outputs that it reads are there. A step with effects is a barrier: it waits for every earlier
 * step, and every later one waits for it.
 */
export async function runChain(run: ChainRun): Promise<Buffer> {
  const { call, chain, input } = run;
  const scope: Record<string, Json> = Object.assign(Object.create(null), { input });
  const started: Started[] = [];
  let failed = false;

  for (const [index, step] of chain.steps.entries()) {
    const hasEffects = run.hasEffects(step.spec.skill);
    const awaited = started.filter((earlier) => hasEffects || earlier.hasEffects || reads(step, earlier.name));
    const result = Promise.all(awaited.map((earlier) => earlier.result)).then(() =>
      failed ? undefined : runStep(run, step, index, scope),
    );
    started.push({ name: step.spec.outputAs, hasEffects, result });
  }

  const pending = started.map(({ result }) => result);
  const results = await Promise.all(pending).catch(async (error: unknown) => {
    failed = true;
    call.stopChildren(new Problem('cancelled', 'another step failed'));
    // Every step must have its outcome before the tree is recorded.
    await Promise.allSettled(pending);
    throw error;
  });

  if (chain.output) return jsonBytes(render(chain.output, scope));
  const last = results.findLast((result) => result !== undefined);
  if (!last) throw new Problem('skill_failed', 'no step of the chain ran, so it has no output', { retryable: false });
  return last.bytes;
}
