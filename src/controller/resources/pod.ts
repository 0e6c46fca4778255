import type { JsonObject } from '../../api/json.ts';
import { ANNOTATIONS, GROUP } from '../../api/names.ts';
import type { Skill } from '../../api/resources.ts';
import type { Container, Sandbox } from '../../api/skill.ts';
import type { Config } from '../config.ts';
import { merge, objectAt, objectsIn } from './merge.ts';
import { selectorOf } from './metadata.ts';

export const CONTAINER_NAME = 'skill';

/** Long enough for every gateway replica to see that a pod is leaving before the pod stops listening. */
const PRE_STOP_SECONDS = 5;
const EXIT_SECONDS = 5;
const NON_ROOT_ID = 65_532;
const SANDBOX_PORT = 8080;
const SOURCE_ANNOTATION = `${GROUP}/source`;
const SOURCE_FOLDER = '/var/run/skillgate';
const SOURCE_FILE = 'skill.ts';

const RESTRICTED = { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } };

/** One revision of a Skill that runs in pods. */
export interface Workload {
  readonly skill: Skill;
  readonly name: string;
  readonly timeoutMs: number;
  /** The build of Skillgate that a sandbox was proven on. */
  readonly runtime: string;
}

export function portOf({ skill }: Workload): number {
  return skill.spec.container?.port ?? SANDBOX_PORT;
}

function defaults(workload: Workload, config: Config): JsonObject {
  const port = portOf(workload);
  // With runAsNonRoot alone, the kubelet refuses an image that names no user or names one by word.
  const ids = { runAsUser: NON_ROOT_ID, runAsGroup: NON_ROOT_ID, fsGroup: NON_ROOT_ID };
  const container = {
    name: CONTAINER_NAME,
    env: [{ name: 'PORT', value: String(port) }],
    ports: [{ name: 'http', containerPort: port, protocol: 'TCP' }],
    // Asked often, so that a new pod is noticed at once; patient, so that a busy one is not dropped.
    readinessProbe: { httpGet: { path: '/healthz', port }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 3 },
    lifecycle: { preStop: { sleep: { seconds: PRE_STOP_SECONDS } } },
  };
  return {
    spec: {
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: PRE_STOP_SECONDS + Math.ceil(workload.timeoutMs / 1000) + EXIT_SECONDS,
      securityContext: {
        runAsNonRoot: true,
        seccompProfile: { type: 'RuntimeDefault' },
        ...(config.platformAssignsUids ? {} : ids),
      },
      containers: [container],
    },
  };
}

function fromImage({ port: _port, env = [], ...fields }: Container): JsonObject {
  return {
    spec: { containers: [{ name: CONTAINER_NAME, ...fields, env: env.filter(({ name }) => name !== 'PORT') }] },
  };
}

/** The source travels in the pod itself, so it is as immutable as the revision and needs no ConfigMap. */
function fromSource({ source, memoryMb }: Sandbox, runtime: string, config: Config): JsonObject {
  const container = {
    name: CONTAINER_NAME,
    image: runtime,
    ...(config.imagePullPolicy && { imagePullPolicy: config.imagePullPolicy }),
    args: ['run', '--source', `${SOURCE_FOLDER}/${SOURCE_FILE}`, '--memory-mb', String(memoryMb)],
    resources: { requests: { cpu: '25m', memory: '96Mi' }, limits: { memory: `${256 + 4 * memoryMb}Mi` } },
    securityContext: { readOnlyRootFilesystem: true },
    volumeMounts: [{ name: 'skillgate-source', mountPath: SOURCE_FOLDER, readOnly: true }],
  };
  const file = { path: SOURCE_FILE, fieldRef: { fieldPath: `metadata.annotations['${SOURCE_ANNOTATION}']` } };
  return {
    metadata: { annotations: { [SOURCE_ANNOTATION]: source } },
    spec: {
      containers: [container],
      volumes: [{ name: 'skillgate-source', downwardAPI: { items: [file] } }],
      ...(config.imagePullSecrets.length > 0 && {
        imagePullSecrets: config.imagePullSecrets.map((name) => ({ name })),
      }),
    },
  };
}

/** Sidecars count towards a pod's security level too. */
function restrictContainers(template: JsonObject): JsonObject {
  const spec = { ...objectAt(template, 'spec') };
  for (const field of ['containers', 'initContainers']) {
    if (spec[field]) spec[field] = objectsIn(spec[field]).map((container) => merge(RESTRICTED, container));
  }
  return { ...template, spec };
}

export function makePodTemplate(workload: Workload, config: Config): JsonObject {
  const { container, sandbox, podTemplate = {} } = workload.skill.spec;
  const restartedAt = workload.skill.metadata.annotations?.[ANNOTATIONS.restartedAt];
  const layers: JsonObject[] = [
    container ? fromImage(container) : {},
    sandbox ? fromSource(sandbox, workload.runtime, config) : {},
    podTemplate,
    restartedAt === undefined ? {} : { metadata: { annotations: { [ANNOTATIONS.restartedAt]: restartedAt } } },
    { metadata: { labels: selectorOf(workload.skill, workload.name) } },
  ];
  return restrictContainers(layers.reduce(merge, defaults(workload, config)));
}
