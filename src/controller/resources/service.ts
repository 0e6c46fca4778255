import type { Service } from '../objects.ts';
import { metadataOf, selectorOf } from './metadata.ts';
import { portOf, type Workload } from './pod.ts';

/**
 * Exists for its EndpointSlices, which inherit its labels. The gateway calls pods directly, so the Service is headless
 * and takes no address from the cluster's range.
 */
export function makeService(workload: Workload): Service {
  const port = portOf(workload);
  const spec = {
    clusterIP: 'None',
    selector: selectorOf(workload.skill, workload.name),
    ports: [{ name: 'http', port, targetPort: port, protocol: 'TCP' }],
  };
  return { apiVersion: 'v1', kind: 'Service', metadata: metadataOf(workload.skill, workload.name), spec };
}
