import { stringify } from 'csv-stringify/sync';
import { LRUCache } from 'lru-cache';
import type { Store } from '../store/store.ts';
import { EVERYTHING, type Filter } from './filter.ts';
import { contentsOf, storedBytes, type StoredPayloads } from './group.ts';
import { findPrune } from './prune.ts';
import { rememberedKeys } from './query.ts';
import { type Claims, type Jwks, parseHead } from './receipt.ts';
import { type Found, payloadsOf, scan } from './scan.ts';

export const BUNDLE_FORMAT = 1;

/** Payloads are in base64, since they need not be text. */
type EncodedPayloads = Partial<Record<keyof StoredPayloads, string>>;

export type BundleLine =
  | { readonly type: 'bundle'; readonly format: number; readonly filter: Filter; readonly jwks: Jwks }
  | { readonly type: 'contract'; readonly contract: string }
  | { readonly type: 'prune'; readonly receipt: string }
  | ({ readonly type: 'record'; readonly claims: Claims; readonly receipt: string } & EncodedPayloads)
  | { readonly type: 'end'; readonly records: number };

const CSV_COLUMNS = `id parent startedAt durationMs skillMs via agent claimedAgent source session trace requested skill
  namespace revision image servedBy outcome executed abandoned undelivered hooks input output notes`.split(/\s+/);

/** JSON may hold these as they are, but the line readers of Node, Python and Java take them for ends of lines. */
const LINE_SEPARATORS = /[\u0085\u2028\u2029]/g;

/** Each format yields its lines, newest record first. */
export const EXPORTS = { bundle, jsonl, csv };

async function* bundle(store: Store, filter: Filter): AsyncGenerator<string> {
  const line: (value: BundleLine) => string = jsonLine;
  yield line({ type: 'bundle', format: BUNDLE_FORMAT, filter, jwks: await rememberedKeys(store) });
  const contracts = new Set<string>();
  let records = 0;
  let soughtBefore = 0;
  for await (const [{ claims, group, index }, payloads] of withPayloads(store, filter)) {
    if (claims.contract && !contracts.has(claims.contract)) {
      contracts.add(claims.contract);
      const query = store.db.selectFrom('ledger_contracts').select('contract').where('digest', '=', claims.contract);
      const row = await query.executeTakeFirst();
      if (row) yield line({ type: 'contract', ...row });
    }
    const isBare = storedBytes(claims) > 0 && Object.keys(payloads).length === 0;
    const storedAt = isBare ? parseHead(group.row.head).time : undefined;
    if (storedAt !== undefined && storedAt >= soughtBefore) {
      const prune = await findPrune(store, storedAt);
      soughtBefore = prune?.before ?? storedAt + 1;
      if (prune) yield line({ type: 'prune', receipt: prune.receipt });
    }
    yield line({ type: 'record', claims, receipt: group.receipt(index), ...encode(payloads, 'base64') });
    records++;
  }
  yield line({ type: 'end', records });
}

/** Payloads are strings here, so that no reader rounds their numbers. */
async function* jsonl(store: Store, filter: Filter): AsyncGenerator<string> {
  for await (const [{ claims }, payloads] of withPayloads(store, filter)) {
    yield jsonLine({ ...claims, payloads: encode(contentsOf(claims, payloads), 'utf8') });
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

function jsonLine(value: object): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value).replace(LINE_SEPARATORS, escape)}\n`;
}

function encode({ input, output, notes }: StoredPayloads, encoding: BufferEncoding): EncodedPayloads {
  return { input: input?.toString(encoding), output: output?.toString(encoding), notes: notes?.toString(encoding) };
}
