import type { Fault } from '../api/resources.ts';
import type { SkillSpec } from '../api/skill.ts';
import { sourceFault } from '../contract/source.ts';
import { endpointFaults } from './endpoint-admission.ts';
import { specFault } from './fault.ts';

export function* workloadFaults(spec: SkillSpec): Generator<Fault> {
  const { endpoint, sandbox, podTemplate, effects = 'none' } = spec;
  if (endpoint) {
    yield* endpointFaults(endpoint, spec);
    if (podTemplate) yield specFault(['podTemplate'], 'InvalidSpec', 'an endpoint has no pods; remove podTemplate');
  }
  if (sandbox) {
    const problem = sourceFault(sandbox.source);
    if (problem) yield specFault(['sandbox', 'source'], 'InvalidSource', problem);
    if (effects !== 'none') yield specFault(['effects'], 'InvalidSpec', 'a sandbox can change nothing; remove effects');
  }
}
