import { stringify } from 'csv-stringify/sync';
import { LRUCache } from 'lru-cache';
import type { Store } from '../store/store.ts';
import { EVERYTHING, type Filter } from './filter.ts';
import { contentsOf, type StoredPayloads } from './group.ts';
import { rememberedKeys } from './query.ts';
import type { Claims, Jwks } from './receipt.ts';
import { type Found, payloadsOf, scan } from './scan.ts';

export const BUNDLE_FORMAT = 1;

/** Payloads are in base64, since they need not be text. */
type EncodedPayloads = Partial<Record<keyof StoredPayloads, string>>;

export type BundleLine =
  | { readonly type: 'bundle'; readonly format: number; readonly filter: Filter; readonly jwks: Jwks }
  | { readonly type: 'contract'; readonly contract: string }
  | ({ readonly type: 'record'; readonly claims: Claims; readonly receipt: string } & EncodedPayloads)
  | { readonly type: 'end'; readonly records: number };

const CSV_COLUMNS = `id parent startedAt durationMs skillMs via agent claimedAgent source session trace requested skill
  namespace revision image servedBy outcome executed hooks input output notes`.split(/\s+/);

/** Each format yields its lines, newest record first. */
export const EXPORTS = { bundle, jsonl, csv };

async function* bundle(store: Store, filter: Filter): AsyncGenerator<string> {
  const line = (value: BundleLine): string => `${JSON.stringify(value)}\n`;
  yield line({ type: 'bundle', format: BUNDLE_FORMAT, filter, jwks: await rememberedKeys(store) });
  const contracts = new Set<string>();
  let records = 0;
  for await (const [{ claims, group, index }, payloads] of withPayloads(store, filter)) {
    if (claims.contract && !contracts.has(claims.contract)) {
      contracts.add(claims.contract);
      const query = store.db.selectFrom('ledger_contracts').select('contract').where('digest', '=', claims.contract);
      const row = await query.executeTakeFirst();
      if (row) yield line({ type: 'contract', ...row });
    }
    yield line({ type: 'record', claims, receipt: group.receipt(index), ...encode(payloads, 'base64') });
    records++;
  }
  yield line({ type: 'end', records });
}

/** Payloads are strings here, so that no reader rounds their numbers. */
async function* jsonl(store: Store, filter: Filter): AsyncGenerator<string> {
  for await (const [{ claims }, payloads] of withPayloads(store, filter)) {
    yield `${JSON.stringify({ ...claims, payloads: encode(contentsOf(claims, payloads), 'utf8') })}\n`;
  }
}

async function* csv(store: Store, filter: Filter): AsyncGenerator<string> {
  // The byte order mark makes spreadsheets read UTF-8.
  yield stringify([CSV_COLUMNS], { bom: true });
  for await (const [{ claims }, payloads] of withPayloads(store, filter)) {
    const startedAt = new Date(claims.startedAt).toISOString();
    const row: Record<string, unknown> = { ...claims, ...encode(contentsOf(claims, payloads), 'utf8'), startedAt };
    yield stringify([CSV_COLUMNS.map((column) => row[column])], { escape_formulas: true, quoted_match: /[\r;\t]/ });
  }
}

async function* withPayloads(store: Store, filter: Filter): AsyncGenerator<[Found, StoredPayloads]> {
  // Records come in the order of their ids, which weaves through a few neighbouring groups.
  const recent = new LRUCache<number, readonly StoredPayloads[]>({ max: 16 });
  for await (const found of scan(store, EVERYTHING, filter)) {
    const { group, index } = found;
    const payloads = recent.get(group.row.id) ?? (await payloadsOf(store, group)) ?? [];
    recent.set(group.row.id, payloads);
    yield [found, payloads[index] ?? {}];
  }
}

function encode({ input, output, notes }: StoredPayloads, encoding: BufferEncoding): EncodedPayloads {
  return { input: input?.toString(encoding), output: output?.toString(encoding), notes: notes?.toString(encoding) };
}
