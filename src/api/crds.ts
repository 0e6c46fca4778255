import { GROUP, MAX_NAME_LENGTH, VERSION } from './names.ts';
import { fieldAt, openApiOf, type Field } from './openapi.ts';
import { CUSTOM_KINDS, type CustomKind } from './resources.ts';

const READY = '.status.conditions[?(@.type=="Ready")]';

/** A kind gets each column whose field it has. */
const COLUMNS = [
  { name: 'Id', type: 'string', jsonPath: '.spec.id' },
  { name: 'Skills', type: 'string', jsonPath: '.spec.skills' },
  { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
  { name: 'Examples', type: 'string', jsonPath: '.status.examples' },
  { name: 'Replicas', type: 'integer', jsonPath: '.status.readyReplicas', needs: '.spec.replicas' },
  { name: 'Rollout', type: 'string', jsonPath: '.status.rollout', needs: '.spec.rollout' },
  { name: 'Reason', type: 'string', jsonPath: `${READY}.reason` },
  { name: 'Message', type: 'string', jsonPath: `${READY}.message`, priority: 1 },
  { name: 'Skill', type: 'string', jsonPath: '.spec.skill' },
  { name: 'State', type: 'string', jsonPath: '.status.state' },
  { name: 'Reason', type: 'string', jsonPath: '.status.reason' },
  { name: 'Proposal', type: 'string', jsonPath: '.status.summary' },
  { name: 'Diagnosis', type: 'string', jsonPath: '.status.diagnosis', priority: 1 },
];

const AGE = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

const SCALE = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.status.selector',
};

function has(kind: CustomKind, jsonPath: string): boolean {
  return fieldAt(kind, jsonPath.split(/[.[]/).slice(1, 3)) !== undefined;
}

function schemaOf(kind: CustomKind): Field {
  const root = openApiOf(kind);
  const { spec, status } = root.properties ?? {};
  const name = { type: 'string', maxLength: MAX_NAME_LENGTH };
  const conditions = {
    ...status?.properties?.conditions,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
  };
  return {
    ...root,
    properties: {
      metadata: { type: 'object', properties: { name } },
      spec: { ...spec },
      status: {
        ...status,
        description: 'What the controller last observed.',
        ...(has(kind, READY) && {
          // kstatus takes a resource without an observed generation for ready.
          default: { observedGeneration: -1 },
          properties: { ...status?.properties, conditions },
        }),
      },
    },
  };
}

/** The CustomResourceDefinition of a kind. */
export function crdOf(kind: CustomKind): object {
  const { plural } = CUSTOM_KINDS[kind];
  const columns = COLUMNS.flatMap(({ needs, ...column }) => (has(kind, needs ?? column.jsonPath) ? [column] : []));
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}`, labels: { 'app.kubernetes.io/name': 'skillgate' } },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), categories: ['skillgate'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {}, ...(has(kind, SCALE.specReplicasPath) && { scale: SCALE }) },
          additionalPrinterColumns: [...columns, AGE],
          schema: { openAPIV3Schema: schemaOf(kind) },
        },
      ],
    },
  };
}
