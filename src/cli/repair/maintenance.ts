import { messageOf } from '../../api/problem.ts';
import { outgoingOf } from '../../sdk/calls.ts';
import { describeSkill } from '../../sdk/catalog.ts';
import { errorOf } from '../../sdk/transport.ts';
import { connectToCall } from '../caller/connection.ts';
import { table } from '../caller/terminal.ts';
import type { CallingFlags } from '../commands/connection-options.ts';
import type { Diagnosed } from './diagnosed.ts';

export interface Maintenance {
  /** What would be called, and where. */
  readonly preview: string;
  /** Resolves with a sentence for the approver. */
  call(): Promise<string>;
}

/** The failing skill's author names the skill, and the approver's token may reach much further than that author does. */
export async function maintenanceOf(reference: string, repair: Diagnosed, flags: CallingFlags): Promise<Maintenance> {
  const { metadata, status } = repair;
  if (status.state === 'approved')
    throw new Error(`${metadata.name} is approved already, so ${reference} is not called`);
  const calls = connectToCall(flags);
  const { id, kind, namespace, name, effects, description } = await describeSkill(calls.transport, reference);
  if (namespace !== metadata.namespace)
    throw new Error(`the proposal is refused: ${id} is in the namespace ${namespace}, not in ${metadata.namespace}`);
  return {
    preview: table([
      ['Calls:', `${id} as you, with the input {}, at ${calls.transport.url}`],
      [`${kind}:`, name],
      ['Effects:', effects],
      ['Description:', description],
    ]),
    async call() {
      // An approver who tries again, after a lost answer, makes no second call.
      const outgoing = outgoingOf({ idempotencyKey: `repair-${metadata.uid}-${status.openedAt}` }, false);
      const reply = await calls.send(id, Buffer.from('{}'), outgoing);
      if (reply.status !== 200) throw new Error(`${id} did not succeed: ${messageOf(errorOf(reply))}`);
      return `Called ${id} (invocation ${reply.claims?.id}). The repair resolves once calls pass again.`;
    },
  };
}
