import type { SkillRepair } from '../../controller/repairs/objects.ts';
import { TYPES } from '../../kube/objects.ts';
import { summaryOf } from '../../repair/proposals.ts';
import { print, table } from '../caller/terminal.ts';
import { inCluster, type ClusterFlags } from '../cluster.ts';
import type { OutputFlags } from '../commands/connection-options.ts';
import { diagnosed, readRepair, type Diagnosed } from './diagnosed.ts';

export type ShowFlags = ClusterFlags & OutputFlags;
export type ListFlags = ShowFlags & { readonly allNamespaces?: boolean };

/** From the proposal itself, since the words beside it could say anything. */
const proposalOf = ({ status: { proposal } }: Diagnosed): string => (proposal ? summaryOf(proposal) : 'none');

const plain = ({ metadata: { namespace, name }, spec, status }: Diagnosed): object => ({
  namespace,
  name,
  ...spec,
  ...status,
});

export function list(flags: ListFlags): Promise<void> {
  return inCluster(flags, async ({ client, namespace }) => {
    const { items } = await client.list<SkillRepair>(TYPES.SkillRepair, flags.allNamespaces ? {} : { namespace });
    const repairs = items
      .flatMap((item) => diagnosed(item) ?? [])
      .sort((a, b) => b.status.openedAt.localeCompare(a.status.openedAt));
    const rows = repairs.map((repair) => {
      const { metadata, spec, status } = repair;
      return [metadata.namespace, metadata.name, spec.skill, status.state, status.reason, proposalOf(repair)];
    });
    print(flags, { repairs: repairs.map(plain) }, () =>
      rows.length > 0
        ? table([['NAMESPACE', 'NAME', 'SKILL', 'STATE', 'REASON', 'PROPOSAL'], ...rows])
        : `No repairs in ${flags.allNamespaces ? 'any namespace' : `namespace ${namespace}`}.`,
    );
  });
}

export function describe(repair: Diagnosed): string {
  const { metadata, spec, status } = repair;
  return table([
    ['Repair:', `${metadata.namespace}/${metadata.name}`],
    [`${spec.kind}:`, spec.skill],
    ['State:', `${status.state}${status.resolution ? ` (${status.resolution})` : ''}, opened ${status.openedAt}`],
    ['Reason:', status.reason],
    ['Diagnosis:', status.diagnosis],
    ['Proposal:', proposalOf(repair)],
    ...(status.model ? [['Written by:', `the model ${status.model}`]] : []),
  ]);
}

export function show(name: string, flags: ShowFlags): Promise<void> {
  return inCluster(flags, async (cluster) => {
    const repair = await readRepair(cluster, name);
    const failures = repair.status.failures.map(({ invocation, at, code }) => [invocation, at, code]);
    print(
      flags,
      plain(repair),
      () => `${describe(repair)}\n\n${table([['INVOCATION', 'FAILED', 'CODE'], ...failures])}`,
    );
  });
}
