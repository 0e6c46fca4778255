import { parseResource } from '../../src/api/parse.ts';
import { skill } from '../support/dev.ts';

export const container = (memory = '128Mi', image = 'example/quote:2') => ({
  container: { image, resources: { limits: { memory } } },
});

export const quote = (spec = {}, metadata = {}) => parseResource(skill('quote', spec, metadata)).resource;

/** Three like failures of a container skill with one ready pod. */
export function evidence(failure, more = {}) {
  const failures = [1, 2, 3].map((at) => ({ invocation: `call-${at}`, at, ...failure }));
  const pods = { ready: 1, mounts: [] };
  return { resource: quote(container()), timeoutMs: 1000, outputSchema: {}, passes: 0, failures, pods, ...more };
}
