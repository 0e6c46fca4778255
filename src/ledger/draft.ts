import { createHash, randomBytes } from 'node:crypto';
import type { LedgerEvent } from './events.ts';
import { digestOf } from './merkle.ts';
import { BLINDING_BYTES, type Claims, type PayloadClaim } from './receipt.ts';
import type { CallRecord, Payload, Stamp } from './record.ts';
import { clip, type Terms } from './terms.ts';

export interface Contract {
  readonly digest: string;
  readonly text: string;
}

/** A record that is ready to join a group. */
export interface Draft {
  readonly claims: string;
  /** What to store, in the order input, output, notes. */
  readonly payloads: readonly Uint8Array[];
  /** Absent for an event. */
  readonly terms?: Terms;
  readonly contract?: Contract;
  /** For the caller's receipt alone. */
  readonly salt?: Buffer;
  /** The id of the intent that this record replaces. */
  readonly settles?: string;
}

const stamps = new WeakMap<Stamp, Contract & { readonly members: string }>();

/** Whether a call may have met an output that its caller was not given. */
export function withholds(call: CallRecord, descendants: readonly CallRecord[]): boolean {
  return call.outcome !== 'ok' || descendants.some(({ outcome, via }) => outcome !== 'ok' || via === 'fallback');
}

/**
 * With `withheld`, whatever the caller did not send or receive is blinded, so that it cannot be guessed from a digest.
 * This runs for every call, so it joins text where `JSON.stringify` of an object would take several times as long.
 */
export function draftCall(call: CallRecord, digestsOnly: boolean, withheld: boolean, settles?: string): Draft {
  const { id, agent, outcome, input, output } = call;
  const stamp = call.stamp && describeStamp(call.stamp);
  const skill = call.stamp?.id;
  const session = clip(call.session);
  const trace = clip(call.trace);
  const payloads: Uint8Array[] = [];
  const salt = input?.redacted !== undefined || output?.redacted !== undefined ? randomBytes(16) : undefined;

  let claims = `{"id":"${id}"${member('parent', call.parent)},"startedAt":${call.startedAt}`;
  claims += `,"durationMs":${rounded(call.durationMs)}`;
  if (call.skillMs !== undefined) claims += `,"skillMs":${rounded(call.skillMs)}`;
  claims += `,"via":"${call.via}"${member('agent', agent)}${member('source', call.source)}`;
  claims += member('claimedAgent', clip(call.claimedAgent)) + member('session', session) + member('trace', trace);
  if (call.requested !== skill) claims += member('requested', clip(call.requested));
  claims += `${stamp?.members ?? ''}${member('servedBy', call.servedBy)}`;
  claims += `,"outcome":"${outcome}","executed":"${call.executed}"`;
  if (call.hooks.length > 0) claims += `,"hooks":${JSON.stringify(call.hooks)}`;
  claims += payloadMembers(call, withheld, salt, digestsOnly ? undefined : payloads);

  const terms = { id, namespace: call.stamp?.namespace, skill, agent, outcome, session, trace };
  return { claims: `${claims}}`, payloads, terms, contract: stamp, salt, settles };
}

export function draftEvent(event: LedgerEvent): Draft {
  return { claims: JSON.stringify(event), payloads: [] };
}

export function amend(draft: Draft, change: (claims: Claims) => Partial<Claims>): Draft {
  const before = JSON.parse(draft.claims) as Claims;
  const claims = { ...before, ...change(before) };
  return { ...draft, claims: JSON.stringify(claims), terms: claims };
}

export function withoutPayloads(draft: Draft): Draft {
  const bare = (claim?: PayloadClaim): PayloadClaim | undefined =>
    claim && { sha256: claim.sha256, salted: claim.salted, blinded: claim.blinded };
  const amended = amend(draft, ({ input, output }) => ({ input: bare(input), output: bare(output), notes: undefined }));
  return { ...amended, payloads: [] };
}

export function sizeOf(drafts: readonly Draft[]): number {
  let bytes = 0;
  for (const { claims, payloads } of drafts) {
    bytes += claims.length;
    for (const payload of payloads) bytes += payload.length;
  }
  return bytes;
}

function describeStamp(stamp: Stamp): Contract & { readonly members: string } {
  let described = stamps.get(stamp);
  if (!described) {
    const { id: skill, namespace, revision, image, contract: text } = stamp;
    const digest = digestOf(text);
    const members = `,${JSON.stringify({ skill, namespace, revision, image, contract: digest }).slice(1, -1)}`;
    stamps.set(stamp, (described = { digest, text, members }));
  }
  return described;
}

function payloadMembers(
  call: CallRecord,
  withheld: boolean,
  salt: Buffer | undefined,
  kept: Uint8Array[] | undefined,
): string {
  const { input, output, outcome } = call;
  const unseen = withheld ? blindedClaim : payloadClaim;
  const isRoot = call.parent === undefined;
  let claims = '';
  if (input) claims += `,"input":{${(isRoot ? payloadClaim : unseen)(input, salt, kept)}}`;
  if (output) claims += `,"output":{${(isRoot && outcome === 'ok' ? payloadClaim : unseen)(output, salt, kept)}}`;
  if (call.notes && kept) claims += `,"notes":{${unseen({ bytes: Buffer.from(call.notes) }, salt, kept)}}`;
  return claims;
}

/** Returns the members of a `PayloadClaim`, and adds to `kept` whatever is to be stored. */
function payloadClaim({ bytes, redacted }: Payload, salt: Buffer | undefined, kept: Uint8Array[] | undefined): string {
  if (redacted === undefined || !salt) {
    kept?.push(bytes);
    return kept ? `"sha256":"${digestOf(bytes)}","stored":${bytes.length}` : `"sha256":"${digestOf(bytes)}"`;
  }
  const salted = `"sha256":"${createHash('sha256').update(salt).update(bytes).digest('base64url')}","salted":true`;
  if (!kept || !redacted) return salted;
  kept.push(redacted);
  return `${salted},"redacted":"${digestOf(redacted)}","stored":${redacted.length}`;
}

function blindedClaim({ bytes, redacted }: Payload, salt: Buffer | undefined, kept: Uint8Array[] | undefined): string {
  const blinding = randomBytes(BLINDING_BYTES);
  const blind = (payload: Buffer): Buffer => Buffer.concat([blinding, payload]);
  return `${payloadClaim({ bytes: blind(bytes), redacted: redacted && blind(redacted) }, salt, kept)},"blinded":true`;
}

function member(name: keyof Claims, text: string | undefined): string {
  return text === undefined ? '' : `,"${name}":${JSON.stringify(text)}`;
}

function rounded(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

/** Not `Buffer.concat`: a pooled Buffer would take its whole pool along to the writing thread. */
export function joinPayloads(drafts: readonly Draft[]): Uint8Array {
  let length = 0;
  for (const { payloads } of drafts) for (const payload of payloads) length += payload.length;
  const joined = Buffer.allocUnsafeSlow(length);
  let offset = 0;
  for (const { payloads } of drafts) {
    for (const payload of payloads) {
      joined.set(payload, offset);
      offset += payload.length;
    }
  }
  return joined;
}
