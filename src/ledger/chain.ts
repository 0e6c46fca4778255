import { ConflictError, type Statement } from '../store/engine.ts';
import { Inserts } from '../store/inserts.ts';
import type { Store } from '../store/store.ts';
import { type Contract, type Draft, draftEvent, joinPayloads } from './draft.ts';
import type { Tip } from './events.ts';
import { Group, groupId, GROUPS_IN_A_CHAIN, tipOf } from './group.ts';
import { type Intent, resolveContested } from './intents.ts';
import type { Keyring, Signer } from './keyring.ts';
import { indexRows } from './terms.ts';

const PINNED_CHAINS = 32;

/** A group with the statements that store it. */
interface Write {
  readonly group: Group;
  readonly statements: readonly Statement[];
}

/** One replica's signed chain. Its owner runs one operation at a time, and calls `resume` after any failure. */
export class Chain {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #inserts: Inserts;
  /** The contracts and signers that the store is known to hold. */
  readonly #stored = new WeakSet<Contract | Signer>();
  #last: Group | undefined;
  /** A group whose commit failed, though perhaps only its acknowledgement did. */
  #doubtful: Group | undefined;
  #fence: Write | undefined;

  constructor(store: Store, keyring: Keyring) {
    this.#store = store;
    this.#keyring = keyring;
    this.#inserts = new Inserts(store.db);
  }

  get checkpoint(): string | undefined {
    return this.#last?.checkpoint;
  }

  /**
   * Commits records and intents at once. Resolves to the group and what it holds, which differs from `drafts` if
   * another replica has settled one of their intents.
   */
  async append(
    drafts: readonly Draft[],
    intents: readonly Intent[],
  ): Promise<{ group?: Group; drafts: readonly Draft[] }> {
    const tip = this.#last && tipOf(this.#last.row);
    if (!tip || tip.seq >= GROUPS_IN_A_CHAIN - 2) {
      await this.#open();
      return this.append(drafts, intents);
    }
    const signer = this.#signer();
    const write = drafts.length > 0 ? this.#prepare(drafts, tip) : undefined;
    const contracts = this.#newContracts(drafts, intents);
    const contractRows = contracts.map(({ digest, text }) => ({ digest, contract: text }));
    const intentRows = intents.map(({ row }) => row);
    this.#doubtful = write?.group;
    try {
      await this.#store.batch([
        ...(write?.statements ?? []),
        ...this.#inserts.into('ledger_contracts', contractRows, 'skip'),
        ...this.#inserts.into('ledger_intents', intentRows, 'skip'),
      ]);
    } catch (error) {
      const resolved = error instanceof ConflictError && (await resolveContested(this.#store, drafts));
      if (resolved) return this.append(resolved, intents);
      throw error;
    }
    this.#doubtful = undefined;
    for (const contract of contracts) this.#stored.add(contract);
    if (write) this.#stored.add(signer);
    this.#last = write?.group ?? this.#last;
    return { group: write?.group, drafts };
  }

  /**
   * Proves that the store takes writes, and resolves to whether the group that failed was stored after all.
   * Looking would not tell, since a commit can still be on its way. So another group competes for its place: the
   * primary key lets exactly one of them in, and the chain goes on from that one.
   */
  async resume(): Promise<boolean> {
    if (!this.#last) return this.#open().then(() => false);
    const { group, statements } = (this.#fence ??= this.#prepare(
      [draftEvent({ kind: 'resumed' })],
      tipOf(this.#last.row),
    ));
    await this.#insertUnlessTaken(statements);
    const query = this.#store.db.selectFrom('ledger_groups').select('head').where('id', '=', group.row.id);
    const { head } = await query.executeTakeFirstOrThrow();
    const landed = head === this.#doubtful?.row.head;
    // If it is neither, a stranger has written to this chain, and the next append opens another.
    this.#last = [this.#doubtful, group].find((candidate) => candidate?.row.head === head);
    this.#doubtful = this.#fence = undefined;
    return landed;
  }

  /** Takes the next chain number, so that a chain that is removed leaves a gap. */
  async #open(): Promise<void> {
    for (;;) {
      const after = await this.#latestTips();
      const start = { chain: (after[0]?.chain ?? 0) + 1, seq: -1, digest: '' };
      const { group, statements } = this.#prepare(
        [draftEvent({ kind: 'opened', id: crypto.randomUUID(), after })],
        start,
      );
      if (await this.#insertUnlessTaken(statements)) return void (this.#last = group);
    }
  }

  async #latestTips(): Promise<Tip[]> {
    const tips: Tip[] = [];
    for (let bound = Number.MAX_SAFE_INTEGER; tips.length < PINNED_CHAINS;) {
      const query = this.#store.brief.selectFrom('ledger_groups').select(['id', 'head']).where('id', '<', bound);
      const row = await query.orderBy('id', 'desc').limit(1).executeTakeFirst();
      if (!row) break;
      const tip = tipOf(row);
      tips.push(tip);
      bound = groupId({ chain: tip.chain, seq: 0 });
    }
    return tips;
  }

  async #insertUnlessTaken(statements: readonly Statement[]): Promise<boolean> {
    try {
      await this.#store.batch(statements);
      return true;
    } catch (error) {
      if (error instanceof ConflictError) return false;
      throw error;
    }
  }

  #prepare(drafts: readonly Draft[], { chain, seq, digest }: Tip): Write {
    const signer = this.#signer();
    const time = Date.now();
    const lines = drafts.map((draft) => draft.claims);
    const group = Group.seal(lines, { chain, seq: seq + 1, prev: digest, time }, signer);
    const { id } = group.row;
    const bytes = joinPayloads(drafts);
    const terms = drafts.map((draft) => draft.terms);
    const keys = this.#stored.has(signer) ? [] : this.#keyring.jwks().keys.map(({ kid, x }) => ({ kid, x }));
    const statements = [
      ...this.#inserts.into('ledger_groups', [group.row], 'conflict'),
      ...this.#inserts.into('ledger_payloads', bytes.length > 0 ? [{ id, time, bytes }] : [], 'conflict'),
      ...this.#inserts.into('ledger_index', indexRows(id, terms), 'skip'),
      ...this.#inserts.into('ledger_keys', keys, 'skip'),
    ];
    const settled = drafts.filter((draft) => draft.settles).map((draft) => draft.settles as string);
    if (settled.length > 0) {
      const { sql, parameters } = this.#store.db.deleteFrom('ledger_intents').where('id', 'in', settled).compile();
      statements.push({ sql, parameters, changes: settled.length });
    }
    return { group, statements };
  }

  #newContracts(drafts: readonly Draft[], intents: readonly Intent[]): Contract[] {
    const contracts = new Set<Contract>();
    for (const { contract } of [...drafts, ...intents]) {
      if (contract && !this.#stored.has(contract)) contracts.add(contract);
    }
    // In one order everywhere, so that replicas cannot deadlock on them.
    return [...contracts].sort((a, b) => (a.digest < b.digest ? -1 : 1));
  }

  #signer(): Signer {
    const { signer } = this.#keyring;
    if (!signer) throw new Error('there is no signing key yet');
    return signer;
  }
}
