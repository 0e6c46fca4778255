import type { JsonObject } from '../../api/json.ts';
import type { Config } from '../config.ts';
import type { NetworkPolicy } from '../objects.ts';
import { metadataOf, selectorOf } from './metadata.ts';
import { portOf, type Workload } from './pod.ts';

const GATEWAY_LABELS = { 'app.kubernetes.io/name': 'skillgate', 'app.kubernetes.io/component': 'gateway' };

/** A call that went round the gateway would go round every grant, check and record. */
export function makeNetworkPolicy(workload: Workload, config: Config): NetworkPolicy {
  const gateway = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': config.namespace } },
    podSelector: { matchLabels: GATEWAY_LABELS },
  };
  const ingress: JsonObject[] = [{ from: [gateway], ports: [{ protocol: 'TCP', port: portOf(workload) }] }];
  // Any port, since a sidecar may serve the metrics. An empty `from` would admit everyone.
  if (config.metricsPeers.length > 0) ingress.push({ from: [...config.metricsPeers] });
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: metadataOf(workload.skill, workload.name),
    spec: {
      podSelector: { matchLabels: selectorOf(workload.skill, workload.name) },
      policyTypes: ['Ingress'],
      ingress,
    },
  };
}
