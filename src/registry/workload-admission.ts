import type { Endpoint } from '../api/endpoint.ts';
import type { Fault } from '../api/resources.ts';
import type { SkillSpec } from '../api/skill.ts';
import { sourceFault } from '../contract/source.ts';
import { specFault } from './fault.ts';

/** The gateway sets these itself, and skills rely on what they say. */
const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-(length|type)|traceparent|skill-.*)$/i;

function* endpointFaults({ url, headers = [] }: Endpoint): Generator<Fault> {
  const fault = (message: string, ...path: (string | number)[]): Fault =>
    specFault(['endpoint', ...path], 'InvalidEndpoint', message);
  const parsed = URL.parse(url);
  if (parsed?.protocol !== 'http:' && parsed?.protocol !== 'https:') yield fault('must be an http or https URL', 'url');
  else if (parsed.username || parsed.password) {
    yield fault('must hold no credentials; send them in headers, with secretKeyRef', 'url');
  }
  for (const [index, { name }] of headers.entries()) {
    if (RESERVED_HEADER.test(name)) yield fault(`${name} is set by the gateway; remove it`, 'headers', index, 'name');
  }
}

export function* workloadFaults({ endpoint, sandbox, podTemplate, effects = 'none' }: SkillSpec): Generator<Fault> {
  if (endpoint) {
    yield* endpointFaults(endpoint);
    if (podTemplate) yield specFault(['podTemplate'], 'InvalidSpec', 'an endpoint has no pods; remove podTemplate');
  }
  if (sandbox) {
    const problem = sourceFault(sandbox.source);
    if (problem) yield specFault(['sandbox', 'source'], 'InvalidSource', problem);
    if (effects !== 'none') yield specFault(['effects'], 'InvalidSpec', 'a sandbox can change nothing; remove effects');
  }
}
