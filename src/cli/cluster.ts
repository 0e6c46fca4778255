import { KubeClient } from '../kube/client.ts';
import { defaultCredentials } from '../kube/credentials.ts';

export interface ClusterFlags {
  readonly namespace?: string;
}

export interface Cluster {
  readonly client: KubeClient;
  readonly server: string;
  readonly namespace: string;
}

/** Connects as kubectl would, with the user's own credentials, so a command can do nothing that they could not. */
export async function openCluster(flags: ClusterFlags): Promise<Cluster> {
  const source = defaultCredentials();
  const { server, namespace = 'default' } = await source();
  return { client: await KubeClient.connect(source), server, namespace: flags.namespace ?? namespace };
}

export async function inCluster<T>(flags: ClusterFlags, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = await openCluster(flags);
  return work(cluster).finally(() => cluster.client.close());
}
