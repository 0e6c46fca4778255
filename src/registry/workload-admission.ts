import type { Rollout } from '../api/lifecycle.ts';
import type { Fault } from '../api/resources.ts';
import type { SkillSpec } from '../api/skill.ts';
import { sourceFault } from '../contract/source.ts';
import { endpointFaults } from './endpoint-admission.ts';
import { specFault } from './fault.ts';

function* rolloutFaults({ steps }: Rollout): Generator<Fault> {
  for (const [index, { weight }] of steps.entries()) {
    const before = steps[index - 1]?.weight ?? 0;
    if (weight >= before) continue;
    const message = `the weight falls from ${before} to ${weight}; each is a share of all calls, so list them in rising order`;
    yield specFault(['rollout', 'steps', index, 'weight'], 'InvalidSpec', message);
  }
}

export function* workloadFaults(spec: SkillSpec): Generator<Fault> {
  const { endpoint, sandbox, rollout, effects = 'none' } = spec;
  if (rollout) yield* rolloutFaults(rollout);
  if (endpoint) {
    yield* endpointFaults(endpoint, spec);
    for (const field of ['podTemplate', 'scaleToZero'] as const) {
      if (spec[field]) yield specFault([field], 'InvalidSpec', `an endpoint has no pods; remove ${field}`);
    }
  }
  if (sandbox) {
    const problem = sourceFault(sandbox.source);
    if (problem) yield specFault(['sandbox', 'source'], 'InvalidSource', problem);
    if (effects !== 'none') yield specFault(['effects'], 'InvalidSpec', 'a sandbox can change nothing; remove effects');
  }
}
