import type { Stored } from '../../controller/objects.ts';
import { hasStatus } from '../../kube/error.ts';
import { pathOf, type KubeObject } from '../../kube/objects.ts';
import type { Operation } from '../../repair/change.ts';
import { printable, printJson } from '../caller/terminal.ts';
import { inCluster, type Cluster, type ClusterFlags } from '../cluster.ts';
import type { CallingFlags } from '../commands/connection-options.ts';
import { confirmed } from '../confirm.ts';
import { describe } from './browse.ts';
import { readRepair, type Diagnosed } from './diagnosed.ts';
import { maintenanceOf } from './maintenance.ts';
import { planOf, readSkill } from './plan.ts';

export interface ApproveFlags extends ClusterFlags, CallingFlags {
  readonly output?: 'patch';
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

const FIELD_MANAGER = 'skillgate-repair';

const say = (text: string): void => console.log(printable(text));

function send(
  { client, namespace }: Cluster,
  object: KubeObject,
  body: readonly Operation[],
  dryRun?: 'All',
): Promise<unknown> {
  return client.request({
    method: 'PATCH',
    path: pathOf(object, namespace, object.metadata.name),
    query: { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict', dryRun },
    contentType: 'application/json-patch+json',
    body,
  });
}

/** Fails if anyone has edited the spec since it was read, so what is applied is the diff that was shown. */
async function edit(cluster: Cluster, stored: Stored, operations: readonly Operation[], dryRun?: 'All'): Promise<void> {
  const { name, uid, generation } = stored.metadata;
  const unchanged: Operation[] = [
    { op: 'test', path: '/metadata/uid', value: uid },
    { op: 'test', path: '/metadata/generation', value: generation },
  ];
  await send(cluster, stored, [...unchanged, ...operations], dryRun).catch(async (cause: unknown) => {
    if (hasStatus(cause, 403))
      throw new Error(`only someone who may edit ${stored.kind} ${name} can decide on its repair: ${cause.message}`, {
        cause,
      });
    const now = await cluster.client.get(stored, cluster.namespace, name);
    if (now?.metadata.generation === generation) throw cause;
    throw new Error(`${stored.kind} ${name} was edited meanwhile, so nothing was changed`, { cause });
  });
}

function note(cluster: Cluster, repair: Diagnosed, state: 'approved' | 'rejected', dryRun?: 'All'): Promise<unknown> {
  const value = { state, reason: repair.status.reason, openedAt: repair.status.openedAt };
  return send(cluster, repair, [{ op: 'add', path: '/spec/decision', value }], dryRun);
}

async function readUnresolved(cluster: Cluster, name: string): Promise<Diagnosed> {
  const repair = await readRepair(cluster, name);
  const { state, resolution } = repair.status;
  if (state === 'resolved') throw new Error(`${name} is stale: it was resolved as ${resolution}`);
  return repair;
}

export function approve(name: string, flags: ApproveFlags): Promise<void> {
  return inCluster(flags, async (cluster) => {
    const repair = await readUnresolved(cluster, name);
    const stored = await readSkill(cluster, repair);
    const { operations, diff, call } = await planOf(cluster, repair, stored);
    if (flags.output === 'patch') {
      if (call) throw new Error(`the proposal is a call to ${call}, so it has no patch`);
      return printJson(operations);
    }
    const maintenance = call === undefined ? undefined : await maintenanceOf(call, repair, flags);

    say(`${describe(repair)}\n\n${maintenance?.preview ?? diff}`);
    // For a call too, whose patch is empty: the right to edit the skill is the right to approve.
    await edit(cluster, stored, operations, 'All');
    await note(cluster, repair, 'approved', 'All');
    if (flags.dryRun) return say('Nothing was changed.');
    // A change must still pass the gate. A call has none, so a script must say that it means one.
    const asks = !flags.yes && (process.stdin.isTTY || maintenance !== undefined);
    if (asks && !(await confirmed(`Approve, in the cluster at ${cluster.server}?`)))
      throw new Error('nothing was changed');

    if (maintenance) say(await maintenance.call());
    else {
      await edit(cluster, stored, operations);
      const watch = `kubectl get ${stored.kind.toLowerCase()} ${stored.metadata.name} -n ${cluster.namespace}`;
      say(`Changed. It takes calls once it has passed the gate: ${watch}`);
    }
    await note(cluster, repair, 'approved');
  });
}

export function reject(name: string, flags: ClusterFlags): Promise<void> {
  return inCluster(flags, async (cluster) => {
    const repair = await readUnresolved(cluster, name);
    if (repair.status.state === 'approved')
      throw new Error(`${name} is approved already, and rejecting would not undo that`);
    await edit(cluster, await readSkill(cluster, repair), [], 'All');
    await note(cluster, repair, 'rejected');
    say(`Rejected ${name}. It stays so whenever this revision fails as ${repair.status.reason}.`);
  });
}
