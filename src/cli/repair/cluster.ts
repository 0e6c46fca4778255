import { stateOf, type RepairStatus } from '../../api/repair.ts';
import type { SkillRepair } from '../../controller/repairs/objects.ts';
import { KubeClient } from '../../kube/client.ts';
import { defaultCredentials } from '../../kube/credentials.ts';
import { TYPES } from '../../kube/objects.ts';

export interface ClusterFlags {
  readonly namespace?: string;
}

export interface Cluster {
  readonly client: KubeClient;
  readonly namespace: string;
}

export type Diagnosed = SkillRepair & { readonly status: RepairStatus };

/** Acts with the user's own credentials, so a repair can do nothing that its approver could not. */
export async function inCluster(flags: ClusterFlags, work: (cluster: Cluster) => Promise<void>): Promise<void> {
  const source = defaultCredentials();
  const namespace = flags.namespace ?? (await source()).namespace ?? 'default';
  const client = await KubeClient.connect(source);
  await work({ client, namespace }).finally(() => client.close());
}

/** With a decision that the controller may not have seen yet. */
export function diagnosed(repair: SkillRepair): Diagnosed | undefined {
  const { spec, status } = repair;
  return status && { ...repair, status: { ...status, state: stateOf(spec, status) } };
}

export async function readRepair({ client, namespace }: Cluster, name: string): Promise<Diagnosed> {
  const stored = await client.get<SkillRepair>(TYPES.SkillRepair, namespace, name);
  if (!stored) throw new Error(`namespace ${namespace} has no repair ${name}: see skillgate repair list -A`);
  const repair = diagnosed(stored);
  if (!repair) throw new Error(`the controller has not diagnosed ${name}`);
  return repair;
}
