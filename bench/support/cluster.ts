import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AUDIENCE, LABELS, OBJECTS } from '../../src/api/names.ts';
import { parseResource } from '../../src/api/parse.ts';
import { Layout } from '../../src/controller/publishing/layout.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigCredentials } from '../../src/kube/credentials.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { generateKeyFiles } from '../../src/ledger/keyring.ts';
import { keyOf, type Entry } from '../../src/registry/entry.ts';
import { revisionOf, settingsOf } from '../../src/registry/revision.ts';
import { encodeEntry, FORMAT_KEY, FORMAT_VERSION } from '../../src/registry/shards.ts';
import { startControlPlane } from '../../test/support/control-plane.ts';
import { grant } from '../../test/support/dev.ts';
import { writeKubeconfig } from '../../test/support/kubeconfig.ts';
import { serve, type Gateway, type Manifest } from './gateway.ts';
import { PERMISSION } from './quote.ts';
import type { Run } from './run.ts';

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A real etcd and API server, with an administrator's client. */
export async function startCluster(run: Run) {
  const { plane, daemons, stop } = await startControlPlane();
  run.defer(stop);
  const kubeconfig = writeKubeconfig(plane, { token: plane.adminToken });
  const admin = await KubeClient.connect(kubeconfigCredentials(kubeconfig));
  run.defer(() => admin.close());
  const [etcd, apiServer] = daemons;
  const createNamespace = (name: string) => admin.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return { plane, kubeconfig, admin, etcd, apiServer, createNamespace };
}

function entryOf(manifest: Manifest): Entry {
  const parsed = parseResource(JSON.parse(JSON.stringify(manifest)));
  if ('faults' in parsed) throw new Error(`${manifest.metadata.name}: ${parsed.faults[0].message}`);
  const { resource } = parsed;
  const { namespace, name } = resource.metadata;
  if (resource.kind === 'SkillGrant') return { kind: resource.kind, namespace, name, spec: resource.spec };
  return { kind: resource.kind, namespace, name, settings: settingsOf(resource), serving: revisionOf(resource) };
}

/** Writes shards in the controller's layout, which takes seconds where applying each resource would take minutes. */
function registryWriter({ admin }: Cluster, namespace: string): (resources: readonly Manifest[]) => Promise<void> {
  const layout = new Layout();
  return async (resources) => {
    for (const entry of resources.map(entryOf)) layout.set(keyOf(entry), encodeEntry(entry));
    for (const index of layout.dirty) {
      const name = index === 0 ? OBJECTS.registry : `${OBJECTS.registry}-${index}`;
      const metadata = { namespace, name, labels: { [LABELS.registry]: 'true' } };
      const data = { [FORMAT_KEY]: FORMAT_VERSION, ...layout.textsOf(index) };
      await admin.apply({ ...TYPES.ConfigMap, metadata, data });
    }
    layout.dirty.clear();
  };
}

/** `skillgate gateway` in a new namespace, called with the token of a ServiceAccount that a grant allows everything. */
export async function startGateway(
  run: Run,
  cluster: Cluster,
  namespace: string,
  resources: readonly Manifest[],
): Promise<Gateway> {
  const { admin, kubeconfig, plane } = cluster;
  const named = (name: string) => ({ metadata: { namespace, name } });
  await cluster.createNamespace(namespace);
  await admin.create({ apiVersion: 'v1', kind: 'ServiceAccount', ...named('bench') });
  await admin.create({ ...TYPES.Secret, ...named(OBJECTS.signingSecret), stringData: generateKeyFiles() });
  const subjects = [{ serviceAccount: { namespace, name: 'bench' } }];
  const publish = registryWriter(cluster, namespace);
  await publish([...resources, grant('bench', { subjects, skills: ['*'], permissions: [PERMISSION] })]);

  const access = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${plane.directory}`, `--namespace=${namespace}`];
  const issued = await promisify(execFile)('kubectl', [
    ...access,
    'create',
    'token',
    'bench',
    `--audience=${AUDIENCE}`,
  ]);
  const ports = ['--host=127.0.0.1', '--metrics-port=0', '--internal-port=0'];
  const args = ['gateway', `--namespace=${namespace}`, `--data=${run.folder()}`, ...ports];
  return {
    token: issued.stdout.trim(),
    ...(await serve(run, args, { KUBECONFIG: kubeconfig })),
    save: (resource) => publish([resource]),
  };
}
