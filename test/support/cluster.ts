import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, inject, vi } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigCredentials } from '../../src/kube/credentials.ts';
import { pathOf } from '../../src/kube/objects.ts';
import { writeKubeconfig } from './kubeconfig.ts';

export const PATIENCE = { timeout: 30_000, interval: 25 };
const RBAC = 'rbac.authorization.k8s.io';
const SERVICE_ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount' };

export const plane = inject('controlPlane');

export interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

export type Account = Awaited<ReturnType<typeof serviceAccount>>;

export function adminKubeconfig(server = plane.server) {
  return writeKubeconfig({ ...plane, server }, { token: plane.adminToken });
}

export function adminClient(server = plane.server) {
  return KubeClient.connect(kubeconfigCredentials(adminKubeconfig(server)));
}

/** Runs kubectl as the administrator, and gives what it printed. */
export async function kubectl(...args: string[]) {
  const flags = ['--kubeconfig', adminKubeconfig(), '--cache-dir', plane.directory];
  return (await promisify(execFile)('kubectl', [...flags, ...args])).stdout;
}

/** Gives the new namespace's name, which no other test has. */
export async function createNamespace(client: KubeClient, prefix: string, labels?: Record<string, string>) {
  const name = `${prefix}-${randomUUID().slice(0, 8)}`;
  await client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
  return name;
}

export async function serviceAccount(client: KubeClient, namespace: string, name: string) {
  await client.apply({ ...SERVICE_ACCOUNT, metadata: { namespace, name } });
  /** With no audience, the token is for the API server. */
  const token = async (audience?: string) => {
    const answer = await client.request<{ status: { token: string } }>({
      method: 'POST',
      path: `${pathOf(SERVICE_ACCOUNT, namespace, name)}/token`,
      body: { spec: { audiences: audience ? [audience] : [] } },
    });
    return answer.status.token;
  };
  const kubeconfig = async (server = plane.server) => writeKubeconfig({ ...plane, server }, { token: await token() });
  return { namespace, name, token, kubeconfig };
}

/** Grants rights in one namespace, or in all, and waits until they hold. */
export async function allow(client: KubeClient, account: Account, rules: Rule[], namespace?: string) {
  const kind = namespace ? 'Role' : 'ClusterRole';
  const metadata = { namespace, name: `${account.name}-${randomUUID()}` };
  await client.create({ apiVersion: `${RBAC}/v1`, kind, metadata, rules });
  await client.create({
    apiVersion: `${RBAC}/v1`,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: RBAC, kind, name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', namespace: account.namespace, name: account.name }],
  });

  const { apiGroups, resources, verbs, resourceNames } = rules.find((rule) => rule.resources)!;
  const spec = {
    user: `system:serviceaccount:${account.namespace}:${account.name}`,
    resourceAttributes: {
      namespace,
      group: apiGroups[0],
      resource: resources[0],
      verb: verbs[0],
      name: resourceNames?.[0],
    },
  };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  const review = () => client.request({ method: 'POST', path, body: { spec } });
  await vi.waitFor(
    async () =>
      expect(await review()).toMatchObject({
        status: { allowed: true },
      }),
    PATIENCE,
  );
}

/** `expect.poll`, with the patience that a loaded machine needs. */
export function eventually<T>(probe: () => T) {
  return expect.poll(probe, PATIENCE);
}
