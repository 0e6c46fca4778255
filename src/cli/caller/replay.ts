import { HEADERS } from '../../api/names.ts';
import { messageOf } from '../../api/problem.ts';
import { contentsOf } from '../../ledger/group.ts';
import type { Claims } from '../../ledger/receipt.ts';
import { outgoingOf, type Calls } from '../../sdk/calls.ts';
import type { Plan } from '../../sdk/client.ts';
import { errorOf } from '../../sdk/transport.ts';
import { changes } from '../author/changes.ts';
import { withProgress } from '../progress.ts';
import type { CallingFlags, OutputFlags } from '../commands/connection-options.ts';
import { connectToCall, jsonOf } from './connection.ts';
import { print, table } from './terminal.ts';

export interface ReplayFlags extends CallingFlags, OutputFlags {
  readonly skill?: string;
  readonly allowWrite?: boolean;
}

type Part = 'input' | 'output';

interface Invocation {
  readonly receipt: string;
  readonly pruned?: boolean;
  readonly notes?: { readonly replayOf?: string };
  readonly payloads: Partial<Record<Part, { readonly base64?: string }>>;
}

/** A payload's bytes, or why the log lacks them. */
type Stored = Buffer | string;

function storedOf(part: Part, { payloads, pruned }: Invocation, claims: Claims): Stored {
  const claim = claims[part];
  if (!claim) return `the call ended as ${claims.outcome} with no ${part} recorded`;
  if (claim.redacted) return `secrets were redacted from its ${part}`;
  if (claim.salted) return `its ${part} was not kept, since it may hold a secret`;
  if (claim.stored === undefined) return `the gateway keeps only digests, so its ${part} was never stored`;
  if (pruned) return `its ${part} was pruned`;
  const base64 = payloads[part]?.base64;
  return base64 === undefined ? `its ${part} is shown only to those with audit:read` : Buffer.from(base64, 'base64');
}

/** What the log holds, checked against the record's receipt. */
async function recorded(calls: Calls, id: string): Promise<{ claims: Claims } & Record<Part, Stored>> {
  const invocation = jsonOf<Invocation>(await calls.transport.request(`/invocations/${encodeURIComponent(id)}`));
  const verify = (evidence: object): Promise<Claims> =>
    calls.keys.verify(invocation.receipt, evidence).catch((cause: unknown) => {
      throw new Error(`the record of ${id} does not verify: ${messageOf(cause)}`, { cause });
    });
  const claims = await verify({});
  if (claims.id !== id) throw new Error(`the gateway answered with the record of ${claims.id}, not of ${id}`);
  if (claims.outcome === 'replayed' && invocation.notes?.replayOf) return recorded(calls, invocation.notes.replayOf);
  const stored = { input: storedOf('input', invocation, claims), output: storedOf('output', invocation, claims) };
  const kept = Object.fromEntries(Object.entries(stored).filter(([, bytes]) => typeof bytes !== 'string'));
  await verify(kept);
  const { input = stored.input, output = stored.output } = contentsOf(claims, kept);
  return { claims, input, output };
}

function sideOf(claims: Claims | undefined): Partial<Claims> {
  const { id, skill, revision, servedBy, outcome, durationMs } = claims ?? {};
  return { id, skill, revision, servedBy, outcome, durationMs };
}

function rowOf(title: string, { id, skill, revision, servedBy, outcome, durationMs }: Partial<Claims>): string[] {
  const answered = servedBy ? `${skill} by ${servedBy}` : skill;
  return [title, id, answered, revision, outcome, `${durationMs?.toFixed(1)} ms`].map((cell) => cell ?? '-');
}

export async function replay(id: string, flags: ReplayFlags): Promise<void> {
  const calls = connectToCall(flags);
  const { claims, input, output } = await recorded(calls, id);
  if (typeof input === 'string') throw new Error(`cannot replay ${id}: ${input}`);
  const reference = flags.skill ?? claims.skill ?? claims.requested ?? '';

  // As a dry run, the gateway itself stops any write, however deep in a chain and whatever has changed since.
  const outgoing = outgoingOf({}, !flags.allowWrite);
  const reply = await withProgress(`Calling ${reference}`, '', () => calls.send(reference, input, outgoing));
  if (reply.status === 202) {
    const { skill } = jsonOf<Plan>(reply).wouldRun;
    throw new Error(`the call would run ${skill}, which writes; nothing was written. To run it, add --allow-write`);
  }
  const failure = reply.status === 200 ? undefined : errorOf(reply);
  if (failure && !(HEADERS.receipt in reply.headers)) throw failure;

  const [before, after] = [sideOf(claims), sideOf(reply.claims)];
  const bothAnswered = before.outcome === 'ok' && !failure;
  const notCompared = bothAnswered && typeof output === 'string' ? output : undefined;
  const differences =
    bothAnswered && typeof output !== 'string' ? changes(jsonOf({ body: output }), jsonOf(reply), ['output']) : [];
  const same = before.outcome === after.outcome && differences.length === 0 && !notCompared;
  if (!same) process.exitCode = 1;

  const answer = failure ? { problem: failure.problem } : { output: jsonOf(reply) };
  print(flags, { same, before, after: { ...after, ...answer }, differences, notCompared }, () => {
    const lines = [table([rowOf('recorded', before), rowOf('replayed', after)]), '', ...differences];
    if (failure) lines.push(`${failure.code}: ${failure.message}`);
    else if (!bothAnswered) lines.push(...changes(undefined, jsonOf(reply), ['output']));
    if (notCompared) lines.push(`The outputs cannot be compared: ${notCompared}.`);
    else lines.push(same ? 'The answer is the same.' : 'The answer differs.');
    return lines.join('\n');
  });
}
