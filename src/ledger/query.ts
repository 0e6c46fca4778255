import { Problem } from '../api/problem.ts';
import type { Store } from '../store/store.ts';
import { audits, type Filter, sees, type View } from './filter.ts';
import { type Group, storedBytes, type StoredPayloads } from './group.ts';
import { blockOf, isInvocationId } from './ids.ts';
import { publicJwk } from './keyring.ts';
import type { Claims, Jwks } from './receipt.ts';
import { type Found, payloadsOf, recordsIn, scan } from './scan.ts';

export type { Filter, View };

export interface Page {
  readonly invocations: readonly Claims[];
  /** Absent on the last page. */
  readonly cursor?: string;
}

export interface Invocation extends StoredPayloads {
  readonly claims: Claims;
  readonly receipt: string;
  /** Its payloads were stored once, and are gone. */
  readonly pruned: boolean;
  readonly children: readonly Invocation[];
}

/** Newest first, child calls included. */
export async function listInvocations(
  store: Store,
  view: View,
  filter: Filter,
  { limit, cursor }: { readonly limit: number; readonly cursor?: string },
): Promise<Page> {
  if (cursor !== undefined && !isInvocationId(cursor)) {
    throw new Problem('invalid_input', 'The cursor is not one that an earlier page gave.');
  }
  const invocations: Claims[] = [];
  for await (const { claims } of scan(store, view, filter, cursor)) {
    if (invocations.length >= limit) return { invocations, cursor: invocations.at(-1)?.id };
    invocations.push(claims);
  }
  return { invocations };
}

/** A call with the descendants that the view shows. One that is hidden passes its own on to its parent. */
export async function findInvocation(store: Store, view: View, id: string): Promise<Invocation | undefined> {
  const root = await locate(store, id);
  if (!root || !sees(view, root.claims)) return undefined;
  const groups = new Map<Group, { calls: Found[]; payloads: StoredPayloads[] | undefined }>();

  async function describe({ claims, group, index }: Found): Promise<Invocation[]> {
    const { calls, payloads } = groups.get(group) ?? {
      calls: callsOf(group),
      payloads: await payloadsOf(store, group),
    };
    groups.set(group, { calls, payloads });
    const children: Invocation[] = [];
    // A call is committed with its descendants, unless one was recorded from its intent.
    const candidates = [...calls.filter((call) => !call.claims.abandoned), ...(await abandonedUnder(store, claims.id))];
    for (const child of candidates.filter((call) => call.claims.parent === claims.id).sort(byId)) {
      children.push(...(await describe(child)));
    }
    if (!sees(view, claims)) return children;
    const stored = payloads?.[index];
    const shown = audits(view, claims) ? stored : exchanged(claims, stored);
    return [
      { claims, receipt: group.receipt(index), ...shown, pruned: !payloads && storedBytes(claims) > 0, children },
    ];
  }
  return (await describe(root))[0];
}

export async function isRecorded(store: Store, id: string): Promise<boolean> {
  return (await locate(store, id)) !== undefined;
}

/** Every key that has signed in this store, by the store's own account. */
export async function rememberedKeys({ db }: Pick<Store, 'db'>): Promise<Jwks> {
  const rows = await db.selectFrom('ledger_keys').select('x').orderBy('kid').execute();
  return { keys: rows.map(({ x }) => publicJwk(x)) };
}

async function locate(store: Store, id: string): Promise<Found | undefined> {
  if (!isInvocationId(id)) return undefined;
  const hits = store.db.selectFrom('ledger_index').select(['block', 'group_id']).distinct();
  return (await recordsIn(store, await hits.where('block', '=', blockOf(id)).execute(), `{"id":"${id}"`))[0];
}

async function abandonedUnder(store: Store, parent: string): Promise<Found[]> {
  const hits = store.db.selectFrom('ledger_index').select(['block', 'group_id']).where('parent', '=', parent);
  return (await recordsIn(store, await hits.execute())).filter(({ claims }) => claims.abandoned);
}

function callsOf(group: Group): Found[] {
  return group.lines.map((line, index) => ({ claims: JSON.parse(line) as Claims, group, index }));
}

/**
 * What the caller itself sent and was answered. Notes and child calls can hold an output that was withheld from it, even
 * when the call succeeded: a hook is sent the output that it then rejects, before a fallback answers.
 */
function exchanged({ parent, outcome }: Claims, { input, output }: StoredPayloads = {}): StoredPayloads {
  if (parent !== undefined) return {};
  return outcome === 'ok' ? { input, output } : { input };
}

function byId(a: Found, b: Found): number {
  return a.claims.id < b.claims.id ? -1 : 1;
}
