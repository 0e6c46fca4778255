import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import type { Usage } from '../store/engine.ts';
import type { Store } from '../store/store.ts';
import { Chain } from './chain.ts';
import { draftEvent } from './draft.ts';
import { abandonedIntents } from './intents.ts';
import type { Keyring } from './keyring.ts';
import { deletePayloads, hasPayloadsBefore } from './prune.ts';
import { rememberedKeys } from './query.ts';
import type { Jwks } from './receipt.ts';
import type { CallRecord, Outcome, Recorder } from './record.ts';
import { CallRecorder } from './recorder.ts';

const SECOND = 1000;
const HOUR = 3600 * SECOND;

export interface LedgerOptions {
  readonly store: Store;
  readonly keyring: Keyring;
  readonly log: Logger;
  /** Stores no payloads. */
  readonly digestsOnly?: boolean;
  /** Prunes older payloads every hour. Without it, nothing is ever removed. */
  readonly retainPayloadDays?: number;
}

export interface LedgerStats extends Usage {
  /** These three count from the start of the process. */
  readonly records: number;
  readonly groups: number;
  readonly failures: number;
  readonly queued: number;
}

export async function openLedger(options: LedgerOptions): Promise<Ledger> {
  const ledger = new Ledger(options);
  await ledger.start();
  return ledger;
}

/** The audit log of one replica: the recorder, and the chores that keep the log whole. */
export class Ledger implements Recorder {
  readonly #options: LedgerOptions;
  readonly #chain: Chain;
  readonly #recorder: CallRecorder;
  readonly #closing = new AbortController();
  #usage: Usage = { storeBytes: 0 };
  #loggedCheckpoint: string | undefined;

  constructor(options: LedgerOptions) {
    this.#options = options;
    this.#chain = new Chain(options.store, options.keyring);
    this.#recorder = new CallRecorder(this.#chain, options.keyring, options.log, options.digestsOnly ?? false);
  }

  get available(): boolean {
    return this.#recorder.available;
  }

  async start(): Promise<void> {
    const { store, retainPayloadDays } = this.#options;
    await this.#recorder.writer.open();
    await this.#every(HOUR, 'compare the keys', () => this.#warnOfLostKeys());
    await this.#every(15 * SECOND, 'measure the store', async () => (this.#usage = await store.usage()));
    await this.#every(5 * SECOND, 'record abandoned writes', () => this.#sweep());
    await this.#every(10 * SECOND, 'store the counts', async () => this.#recorder.writeCounts());
    await this.#every(10 * SECOND, 'log a checkpoint', async () => this.#logCheckpoint());
    if (retainPayloadDays === undefined) return;
    void this.#every(HOUR, 'prune payloads', () => this.prune(Date.now() - retainPayloadDays * 24 * HOUR));
  }

  intend(intent: CallRecord, deadline: number): Promise<void> {
    return this.#recorder.intend(intent, deadline);
  }

  commit(call: CallRecord, descendants: readonly CallRecord[]): Promise<string> {
    return this.#recorder.commit(call, descendants);
  }

  /** Notes a refusal that is part of a flood. The sums are stored every ten seconds. */
  count(outcome: Outcome): void {
    this.#recorder.count(outcome);
  }

  /** Never the keys that the store names: whoever can write to it could add one, and then forge the log. */
  jwks(): Jwks {
    return this.#options.keyring.jwks();
  }

  stats(): LedgerStats {
    return { ...this.#recorder.writer.totals, queued: this.#recorder.queued, ...this.#usage };
  }

  /** Removes the payloads that were stored before a time, and resolves to the number of groups that lost theirs. */
  async prune(before: number, onProgress?: (groups: number) => void): Promise<number> {
    const { store } = this.#options;
    // A time in the future would excuse payloads that have yet to go missing.
    const cutoff = Math.floor(Math.min(before, Date.now()));
    if (!(await hasPayloadsBefore(store, cutoff))) return 0;
    await this.#recorder.write({ drafts: [draftEvent({ kind: 'pruned', before: cutoff })] });
    return deletePayloads(store, cutoff, this.#closing.signal, onProgress);
  }

  /** Call it before closing the store. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#recorder.writeCounts();
    await this.#recorder.writer.close();
    this.#logCheckpoint();
    const { queued } = this.#recorder;
    if (queued > 0) this.#options.log.error({ calls: queued }, 'stopping with calls that the store never took');
  }

  async #sweep(): Promise<void> {
    while (this.available) {
      const drafts = await abandonedIntents(this.#options.store, this.#options.keyring);
      if (drafts.length === 0) return;
      await Promise.all(drafts.map((draft) => this.#recorder.write({ drafts: [draft] })));
    }
  }

  async #warnOfLostKeys(): Promise<void> {
    const { store, keyring, log } = this.#options;
    const { keys } = await rememberedKeys({ db: store.brief });
    const lost = keys.filter(({ kid }) => !keyring.jwks().keys.some((key) => key.kid === kid));
    if (lost.length === 0 || !keyring.signer) return;
    log.warn(
      { lost },
      'the audit log names keys that are not published: if they were yours, put their public halves back',
    );
  }

  #logCheckpoint(): void {
    const { checkpoint } = this.#chain;
    if (checkpoint !== this.#loggedCheckpoint) this.#options.log.info({ checkpoint }, 'audit checkpoint');
    this.#loggedCheckpoint = checkpoint;
  }

  /** Runs a chore now, and again each time that the interval has passed since it ended. */
  async #every(intervalMs: number, purpose: string, chore: () => Promise<unknown>): Promise<void> {
    const { signal } = this.#closing;
    const attempt = (): Promise<unknown> =>
      chore().catch((error: unknown) => {
        // An outage has been logged already.
        if (this.available) this.#options.log.warn({ cause: messageOf(error) }, `could not ${purpose}`);
      });
    await attempt();
    // In a cluster the log opens only once its keys have arrived, and an hourly chore must not miss its turn for that.
    const pause = (): Promise<boolean> =>
      sleep(this.available ? intervalMs : SECOND, true, { signal, ref: false }).catch(() => false);
    const repeat = async (): Promise<void> => {
      while (await pause()) await attempt();
    };
    void repeat();
  }
}
