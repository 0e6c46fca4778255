import type { Config } from '../config.ts';
import type { Deployment } from '../objects.ts';
import { metadataOf, selectorOf } from './metadata.ts';
import { makePodTemplate, type Workload } from './pod.ts';

export function makeDeployment(workload: Workload, replicas: number, config: Config): Deployment {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadataOf(workload.skill, workload.name),
    spec: {
      replicas,
      selector: { matchLabels: selectorOf(workload.skill, workload.name) },
      template: makePodTemplate(workload, config),
    },
  };
}
