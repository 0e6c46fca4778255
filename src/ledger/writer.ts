import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import type { Chain } from './chain.ts';
import { type Draft, sizeOf } from './draft.ts';
import type { Intent } from './intents.ts';

const GROUP_RECORDS = 256;
const GROUP_BYTES = 2 ** 20;
const IDLE_TURN_MS = 0.03;
const GATHER_MS = 4;
const PATIENCE_MS = 5000;
const RETRY_MS = 250;

/** Things that must become durable together. */
export interface Job {
  readonly drafts: readonly Draft[];
  readonly intent?: Intent;
  /** The receipt is the first draft's. It is absent if that is no call, or gave way to another replica's record. */
  done(receipt: string | undefined): void;
  /** Someone is waiting, and the store has failed. */
  refuse(): void;
  /** Follows `refuse`, once it is known whether the drafts were stored after all. */
  settle(stored: boolean): void;
}

/** Group commit: whatever arrives while one group is being written makes the next, so nobody waits for a timer. */
export class Writer {
  readonly totals = { records: 0, groups: 0, failures: 0 };
  readonly #chain: Chain;
  readonly #log: Logger;
  readonly #onResume: () => void;
  readonly #queue: Job[] = [];
  #writing: readonly Job[] = [];
  #running: Promise<void> | undefined;
  #available = false;
  #closing = false;
  #retriedWhileClosing = 0;

  constructor(chain: Chain, log: Logger, onResume: () => void) {
    this.#chain = chain;
    this.#log = log;
    this.#onResume = onResume;
  }

  get available(): boolean {
    return this.#available;
  }

  get queued(): number {
    return this.#queue.length;
  }

  /** Resolves after the first attempt. If that fails, it goes on trying. */
  async open(): Promise<void> {
    try {
      await this.#chain.resume();
      this.#available = true;
    } catch (error) {
      this.#log.warn({ cause: messageOf(error) }, 'the audit log is not open yet, so calls are refused');
      this.#running = this.#run();
    }
  }

  add(job: Job): void {
    if (!this.#available) {
      job.refuse();
      return job.settle(false);
    }
    this.#queue.push(job);
    this.#running ??= this.#run();
  }

  /** Writes what it can, with one more attempt if the store is down. */
  async close(): Promise<void> {
    this.#closing = true;
    while (this.#running) await this.#running;
    this.#available = false;
  }

  async #run(): Promise<void> {
    do {
      await this.#gather();
      if (this.#available) await this.#flush();
      else if (!(await this.#recover()) && this.#closing) break;
    } while (this.#queue.length > 0 || !this.#available);
    this.#running = undefined;
  }

  /** A group costs as much as twenty records, so while the event loop has other work, more calls may join it. */
  async #gather(): Promise<void> {
    const began = performance.now();
    for (let turnBegan = began; ;) {
      await nextTurn();
      const now = performance.now();
      const idle = now - turnBegan < IDLE_TURN_MS;
      if (idle || now - began > GATHER_MS || this.#queue.length >= GROUP_RECORDS) return;
      turnBegan = now;
    }
  }

  async #flush(): Promise<void> {
    const jobs = (this.#writing = this.#take());
    const drafts: Draft[] = [];
    const intents: Intent[] = [];
    for (const job of jobs) {
      for (const draft of job.drafts) drafts.push(draft);
      if (job.intent) intents.push(job.intent);
    }
    // Callers are refused on time, but the chain must still hear how its write ended before it starts another.
    const watchdog = setTimeout(() => this.#fail(`the store took over ${PATIENCE_MS} ms to commit`), PATIENCE_MS);
    try {
      const { group, drafts: written } = await this.#chain.append(drafts, intents);
      this.totals.records += written.length;
      if (group) this.totals.groups++;
      this.#writing = [];
      if (!this.#available) return jobs.forEach((job) => job.settle(true));
      let place = 0;
      for (const job of jobs) {
        const first = job.drafts[0];
        const index = written === drafts ? place : written.findIndex(({ terms }) => terms === first?.terms);
        job.done(first?.terms && index >= 0 ? group?.receipt(index, first.salt) : undefined);
        place += job.drafts.length;
      }
    } catch (error) {
      this.#fail(messageOf(error));
    } finally {
      clearTimeout(watchdog);
    }
  }

  #take(): Job[] {
    let [count, records, bytes] = [0, 0, 0];
    for (const { drafts, intent } of this.#queue) {
      records += drafts.length || 1;
      bytes += sizeOf(drafts) + (intent?.row.bytes.length ?? 0);
      if (count > 0 && (records > GROUP_RECORDS || bytes > GROUP_BYTES)) break;
      count++;
    }
    return this.#queue.splice(0, count);
  }

  #fail(cause: string): void {
    if (!this.#available) return;
    this.#available = false;
    this.totals.failures++;
    this.#log.error({ cause }, 'the audit log takes no writes, so calls are refused until it does');
    for (const job of this.#writing) job.refuse();
    for (const job of this.#queue.splice(0)) this.add(job);
  }

  async #recover(): Promise<boolean> {
    await sleep(RETRY_MS);
    try {
      const stored = await this.#chain.resume();
      for (const job of this.#writing) job.settle(stored);
    } catch (error) {
      this.#log.debug({ cause: messageOf(error) }, 'the audit log still takes no writes');
      return false;
    }
    this.#writing = [];
    this.#log.info('the audit log takes writes');
    // A store that takes small writes and no large ones must not keep the process from ending.
    if (this.#closing && this.#retriedWhileClosing++ > 0) return false;
    this.#available = true;
    this.#onResume();
    return true;
  }
}
