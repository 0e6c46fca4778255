import { stateOf, type RepairStatus } from '../../api/repair.ts';
import type { SkillRepair } from '../../controller/repairs/objects.ts';
import { TYPES } from '../../kube/objects.ts';
import type { Cluster } from '../cluster.ts';

export type Diagnosed = SkillRepair & { readonly status: RepairStatus };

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
