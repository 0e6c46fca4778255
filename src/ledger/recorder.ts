import type { Logger } from 'pino';
import { type Executed, Problem } from '../api/problem.ts';
import { Backlog } from './backlog.ts';
import type { Chain } from './chain.ts';
import { type Draft, draftCall, draftEvent, withholds } from './draft.ts';
import type { Counts } from './events.ts';
import { draftIntent } from './intents.ts';
import type { Keyring } from './keyring.ts';
import type { CallRecord, Outcome, Recorder } from './record.ts';
import { type Job, Writer } from './writer.ts';

const ignore = (): void => {};

function unavailable(executed: Executed): Problem {
  const detail = 'The audit log cannot be written, and no call is answered without a record.';
  return new Problem('audit_unavailable', detail, { executed, retryAfterSeconds: 1 });
}

/** Turns calls into jobs for the writer, and sees to it that each ends up in the log once, outages included. */
export class CallRecorder implements Recorder {
  readonly writer: Writer;
  readonly #keyring: Keyring;
  readonly #digestsOnly: boolean;
  readonly #backlog = new Backlog();
  /** The calls for which the store may hold an intent. */
  readonly #intended = new Set<string>();
  readonly #unanswered: string[] = [];
  #counted: { readonly since: number; readonly counts: Counts } | undefined;

  constructor(chain: Chain, keyring: Keyring, log: Logger, digestsOnly: boolean) {
    this.writer = new Writer(chain, log, () => this.#catchUp());
    this.#keyring = keyring;
    this.#digestsOnly = digestsOnly;
  }

  get available(): boolean {
    return this.writer.available;
  }

  /** Calls and events that are held only in memory. */
  get queued(): number {
    return this.writer.queued + this.#backlog.length;
  }

  intend(call: CallRecord, deadline: number): Promise<void> {
    if (!this.available) return Promise.reject(unavailable('no'));
    this.#intended.add(call.id);
    return this.write({ drafts: [], intent: draftIntent(call, deadline, this.#digestsOnly, this.#keyring) });
  }

  commit(call: CallRecord, descendants: readonly CallRecord[]): Promise<string> {
    return new Promise((resolve, reject) => {
      const withheld = withholds(call, descendants);
      const drafts = [this.#draft(call, withheld)];
      for (const descendant of descendants) drafts.push(this.#draft(descendant, withheld));
      const refuse = (): void => reject(unavailable(call.executed));
      this.writer.add({
        drafts,
        done: (receipt) => (receipt ? resolve(receipt) : refuse()),
        refuse,
        settle: (stored) => {
          const ran = call.executed !== 'no' || drafts.length > 1 || drafts[0]?.settles !== undefined;
          if (stored) this.#unanswered.push(call.id);
          else if (!this.#backlog.keepCall(drafts, ran)) this.count('audit_unavailable');
        },
      });
    });
  }

  /** One attempt, for what its author can repeat. */
  write(work: Pick<Job, 'drafts' | 'intent'>): Promise<void> {
    return new Promise((resolve, reject) => {
      this.writer.add({ ...work, done: () => resolve(), refuse: () => reject(unavailable('no')), settle: ignore });
    });
  }

  count(outcome: Outcome): void {
    const { counts } = (this.#counted ??= { since: Date.now(), counts: {} as Counts });
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }

  /** Stores what has been counted as one record. While the store is down, the counting goes on instead. */
  writeCounts(): void {
    if (!this.#counted || !this.available) return;
    this.#writeEventually([draftEvent({ kind: 'counted', ...this.#counted })]);
    this.#counted = undefined;
  }

  #draft(call: CallRecord, withheld: boolean): Draft {
    const intended = this.#intended.size > 0 && this.#intended.delete(call.id);
    return draftCall(call, this.#digestsOnly, withheld, intended ? call.id : undefined);
  }

  #catchUp(): void {
    for (const drafts of this.#backlog.drain()) this.#writeEventually(drafts);
    const calls = this.#unanswered.splice(0);
    if (calls.length > 0) this.#writeEventually([draftEvent({ kind: 'unanswered', calls })]);
    this.writeCounts();
  }

  #writeEventually(drafts: readonly Draft[]): void {
    const settle = (stored: boolean): void => (stored ? undefined : this.#backlog.keep(drafts));
    this.writer.add({ drafts, done: ignore, refuse: ignore, settle });
  }
}
