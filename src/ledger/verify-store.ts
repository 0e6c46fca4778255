import { messageOf } from '../api/problem.ts';
import type { Store } from '../store/store.ts';
import type { IndexRow } from '../store/tables.ts';
import { isEvent, type LedgerEvent, type Tip } from './events.ts';
import { Findings } from './findings.ts';
import { alteredPart, Group, groupId, type Position, positionOf, splitPayloads, storedBytes, tipOf } from './group.ts';
import { digestOf } from './merkle.ts';
import { type Claims, type Head, type Jwks, parseCheckpoint } from './receipt.ts';
import { indexRows } from './terms.ts';
import { Trust } from './trust.ts';
import { groupsOnlyIndexed, missingFromIndex, type StoredGroup, walk } from './walk.ts';

/** Of the groups without payloads, so many of the newest are remembered. If a prune excuses those, it excuses all. */
const BARE_GROUPS_KEPT = 100;

/** Checks a whole store in flat memory. `anchors` are receipts or checkpoints that were kept elsewhere. */
export async function verifyStore(
  store: Store,
  jwks: Jwks,
  anchors: readonly string[] = [],
  onProgress?: (calls: number) => void,
): Promise<Findings> {
  const inspection = new Inspection(store, new Trust(jwks));
  for await (const page of walk(store)) {
    await inspection.page(page);
    onProgress?.(inspection.calls);
  }
  for (const anchor of anchors) await inspection.anchor(anchor);
  return inspection.finish();
}

class Inspection {
  readonly #store: Store;
  readonly #trust: Trust;
  readonly #findings = new Findings();
  readonly #contracts = new Set<string>();
  /** The last group seen of each chain. */
  readonly #tips: Tip[] = [];
  #bare: Head[] = [];
  #prunedBefore = 0;

  constructor(store: Store, trust: Trust) {
    this.#store = store;
    this.#trust = trust;
  }

  get calls(): number {
    return this.#findings.calls;
  }

  async page(groups: readonly StoredGroup[]): Promise<void> {
    const expected: IndexRow[] = [];
    const records = new Map<number, readonly (Claims | undefined)[]>();
    for (const stored of groups) {
      const calls = await this.#group(stored);
      records.set(stored.row.id, calls);
      expected.push(...indexRows(stored.row.id, calls));
    }
    for (const { group_id: id, place } of await missingFromIndex(this.#store, expected)) {
      this.#fault(positionOf(id), 'the index was changed, so queries miss this record', records.get(id)?.[place]?.id);
    }
  }

  async anchor(text: string): Promise<void> {
    try {
      const signed = parseCheckpoint(text);
      const { chain, seq } = this.#trust.verify(signed);
      if (!text.endsWith(signed.signature)) this.#trust.check(text);
      await this.#expect({ chain, seq, digest: digestOf(signed.head) }, 'a receipt or checkpoint');
    } catch (error) {
      this.#findings.add({ message: `a receipt or checkpoint is not valid: ${messageOf(error)}` });
    }
  }

  async finish(): Promise<Findings> {
    const unexcused = (): Head[] => this.#bare.filter(({ time }) => time >= this.#prunedBefore);
    if (unexcused().length > 0) await this.#readLatePrunes();
    for (const head of unexcused()) this.#fault(head, 'its payloads were removed, and no prune accounts for that');
    for (const id of await groupsOnlyIndexed(this.#store))
      this.#fault(positionOf(id), 'it is gone, though the index names it');
    this.#findings.keys = [...this.#trust.used];
    return this.#findings;
  }

  /** Resolves to the group's calls, in their places, or to none if it cannot be believed. */
  async #group(stored: StoredGroup): Promise<(Claims | undefined)[]> {
    const tip = tipOf(stored.row);
    const previous = this.#advance(tip);
    const authentic = this.#authenticate(stored);
    if (!authentic) return [];
    const { head, records } = authentic;
    if (previous && head.prev !== previous.digest) this.#fault(tip, 'it does not follow from the group before it');

    for (const record of records) {
      if (isEvent(record)) await this.#event(record, tip);
      else {
        this.#findings.calls++;
        if (record.contract && !this.#contracts.has(record.contract))
          await this.#contract(record.contract, tip, record.id);
      }
    }
    const calls = records.map((record) => (isEvent(record) ? undefined : record));
    this.#payloads(head, calls, stored);
    return calls;
  }

  /** Reports any gap before `tip`, and returns its predecessor if that is there. */
  #advance(tip: Tip): Tip | undefined {
    const { chain, seq } = tip;
    const previous = this.#tips.at(-1)?.chain === chain ? this.#tips.pop() : undefined;
    const nextChain = previous ? chain : (this.#tips.at(-1)?.chain ?? 0) + 1;
    const nextSeq = (previous?.seq ?? -1) + 1;
    this.#tips.push(tip);
    if (chain > nextChain)
      this.#findings.add({ chain: nextChain, message: `${chain - nextChain} whole chain(s) missing` });
    if (seq > nextSeq) this.#fault({ chain, seq: nextSeq }, `${seq - nextSeq} group(s) missing from here`);
    return seq === nextSeq ? previous : undefined;
  }

  #authenticate({ row }: StoredGroup): { head: Head; records: (Claims | LedgerEvent)[] } | undefined {
    try {
      const head = this.#trust.verify(row);
      if (groupId(head) !== row.id) throw new Error(`it was signed as group ${head.seq} of chain ${head.chain}`);
      const { lines, tree } = new Group(row);
      if (lines.length !== head.size) throw new Error(`it holds ${lines.length} records, and ${head.size} were signed`);
      if (tree.root !== head.root) throw new Error('its records were changed or reordered');
      return { head, records: lines.map((line) => JSON.parse(line) as Claims | LedgerEvent) };
    } catch (error) {
      this.#fault(positionOf(row.id), messageOf(error));
      return undefined;
    }
  }

  async #event(event: LedgerEvent, at: Position): Promise<void> {
    if (event.kind === 'pruned') this.#prunedBefore = Math.max(this.#prunedBefore, event.before);
    if (event.kind === 'counted') for (const count of Object.values(event.counts)) this.#findings.counted += count;
    if (event.kind === 'unvouched') this.#fault(at, 'it reports an intent that was changed, or whose key is gone');
    if (event.kind === 'opened') for (const tip of event.after) await this.#expect(tip, `chain ${at.chain}`);
  }

  async #expect(tip: Tip, witness: string): Promise<void> {
    const query = this.#store.db.selectFrom('ledger_groups').select('head').where('id', '=', groupId(tip));
    const row = await query.executeTakeFirst();
    if (!row) this.#fault(tip, `it is gone, though ${witness} proves that it was written`);
    else if (digestOf(row.head) !== tip.digest) this.#fault(tip, `it is not the group that ${witness} names`);
  }

  async #contract(digest: string, at: Position, id: string): Promise<void> {
    this.#contracts.add(digest);
    const query = this.#store.db.selectFrom('ledger_contracts').select('contract').where('digest', '=', digest);
    const row = await query.executeTakeFirst();
    if (!row || digestOf(row.contract) !== digest) this.#fault(at, 'its contract was changed or removed', id);
  }

  #payloads(head: Head, calls: readonly (Claims | undefined)[], { payloads }: StoredGroup): void {
    const records = calls.map((call): Partial<Claims> => call ?? {});
    const sizes = records.map(storedBytes).filter((size) => size > 0);
    if (!payloads) {
      this.#findings.withoutPayloads += sizes.length;
      if (sizes.length === 0 || this.#bare.push(head) < 2 * BARE_GROUPS_KEPT) return;
      this.#bare = this.#bare.sort((a, b) => b.time - a.time).slice(0, BARE_GROUPS_KEPT);
      return;
    }
    for (const [index, parts] of splitPayloads(records, payloads.bytes).entries()) {
      const part = alteredPart(records[index] ?? {}, parts);
      if (part) return this.#fault(head, `the stored ${part} was changed`, records[index]?.id);
    }
    const length = sizes.reduce((sum, size) => sum + size, 0);
    if (payloads.bytes.length !== length || payloads.time !== head.time)
      this.#fault(head, 'its payload row was changed');
  }

  /** In a live store, a chain that has been read may since have announced a prune of those that followed. */
  async #readLatePrunes(): Promise<void> {
    for (const tip of this.#tips) {
      for await (const page of walk(this.#store, groupId(tip), groupId({ chain: tip.chain + 1, seq: 0 }))) {
        const records = page.flatMap((stored) => this.#authenticate(stored)?.records ?? []);
        for (const event of records.filter(isEvent)) if (event.kind === 'pruned') await this.#event(event, tip);
      }
    }
  }

  #fault({ chain, seq }: Position, message: string, id?: string): void {
    this.#findings.add({ chain, seq, id, message });
  }
}
