import type { Json, JsonObject } from '../../api/json.ts';
import { objectAt, objectsIn } from '../resources/merge.ts';
import type { Trouble } from '../trouble.ts';

// The restricted level of the Pod Security Standards, which a namespace may not be enforcing itself.
const VOLUME_FIELDS = new Set(
  'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' '),
);
const SELINUX_TYPES = new Set<Json>(['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t']);
const SYSCTLS = new Set<Json | undefined>([
  'kernel.shm_rmid_forced',
  'net.ipv4.ip_local_port_range',
  'net.ipv4.ip_local_reserved_ports',
  'net.ipv4.ip_unprivileged_port_start',
  'net.ipv4.ping_group_range',
  'net.ipv4.tcp_fin_timeout',
  'net.ipv4.tcp_keepalive_intvl',
  'net.ipv4.tcp_keepalive_probes',
  'net.ipv4.tcp_keepalive_time',
  'net.ipv4.tcp_syncookies',
]);
const HANDLERS = [
  ['readinessProbe'],
  ['livenessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

function* contextBreaches(context: JsonObject): Generator<string> {
  if (context.runAsUser === 0) yield 'runAsUser: 0';
  if (context.runAsNonRoot === false) yield 'runAsNonRoot: false';
  for (const field of ['seccompProfile', 'appArmorProfile']) {
    if (objectAt(context, field).type === 'Unconfined') yield `an unconfined ${field}`;
  }
  const { user, role, type } = objectAt(context, 'seLinuxOptions');
  if (user || role || (type && !SELINUX_TYPES.has(type))) yield 'seLinuxOptions';
  if (objectAt(context, 'windowsOptions').hostProcess) yield 'hostProcess';
}

function* containerBreaches(container: JsonObject): Generator<string> {
  const context = objectAt(container, 'securityContext');
  const { add, drop } = objectAt(context, 'capabilities');
  yield* contextBreaches(context);
  if (context.privileged) yield 'privileged';
  if (context.allowPrivilegeEscalation !== false) yield 'allowPrivilegeEscalation';
  if (context.procMount && context.procMount !== 'Default') yield 'procMount';
  if (listOf(add).some((name) => name !== 'NET_BIND_SERVICE') || !listOf(drop).includes('ALL')) yield 'capabilities';
  if (objectsIn(container.ports).some(({ hostPort }) => hostPort)) yield 'hostPort';
  // The kubelet makes these requests, from the node's network.
  const handlers = HANDLERS.map((path) => objectAt(container, ...path));
  if (handlers.some((handler) => objectAt(handler, 'httpGet').host || objectAt(handler, 'tcpSocket').host)) {
    yield 'a probe of another host';
  }
}

function* podBreaches(template: JsonObject): Generator<string> {
  const spec = objectAt(template, 'spec');
  const context = objectAt(spec, 'securityContext');
  yield* ['hostNetwork', 'hostPID', 'hostIPC'].filter((field) => spec[field]);
  yield* contextBreaches(context);
  if (context.runAsNonRoot !== true) yield 'runAsNonRoot: false';
  if (!objectAt(context, 'seccompProfile').type) yield 'an unconfined seccompProfile';
  if (objectsIn(context.sysctls).some(({ name }) => !SYSCTLS.has(name))) yield 'unsafe sysctls';
  for (const field of objectsIn(spec.volumes).flatMap(Object.keys)) {
    if (!VOLUME_FIELDS.has(field)) yield `a ${field} volume`;
  }
  for (const [key, value] of Object.entries(objectAt(template, 'metadata', 'annotations'))) {
    if (key.startsWith('container.apparmor.') && value === 'unconfined') yield 'an unconfined appArmorProfile';
  }
  for (const container of [spec.containers, spec.initContainers].flatMap(objectsIn))
    yield* containerBreaches(container);
}

/** Judges a finished pod template. Otherwise the right to write a Skill would be the right to take over a node. */
export function hostAccessIn(template: JsonObject): Trouble | undefined {
  const breaches = [...new Set(podBreaches(template))];
  if (breaches.length === 0) return undefined;
  return {
    reason: 'HostAccessRefused',
    message: `podTemplate asks for ${breaches.join(', ')}. Remove that, or have an administrator allow host access in the chart's values.`,
  };
}
