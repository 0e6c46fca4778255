import { messageOf } from '../../api/problem.ts';
import type { Proof } from '../../registry/control.ts';
import type { Revision } from '../../registry/entry.ts';
import type { Gateways } from '../publishing/gateways.ts';
import type { Snapshot } from '../resources/controller-revision.ts';
import { Turns } from './turns.ts';

/** Few enough that a mass apply does not crowd out callers. */
const MAX_RUNNING = 32;

const RETRY_MS = {
  undecided: { least: 500, most: 30_000 },
  failed: { least: 30_000, most: 900_000 },
};

/** Waiting as long as the trouble has lasted doubles the delay each time, with no count of attempts to store. */
function retryDelayMs(verdict: 'undecided' | 'failed', lastedMs: number): number {
  return Math.min(Math.max(lastedMs, RETRY_MS[verdict].least), RETRY_MS[verdict].most);
}

interface Trial {
  readonly revision: string;
  readonly began: number;
  dueAt: number;
  /** Waiting for its turn, or running. */
  underWay: boolean;
  proof?: Proof;
}

/** Has the gateway run candidates' examples, in the background, and wakes the resource with the result. */
export class Proofs {
  readonly #gateways: Gateways;
  readonly #wake: (key: string, delayMs: number) => void;
  readonly #trials = new Map<string, Trial>();
  readonly #turns = new Turns(MAX_RUNNING);

  constructor(gateways: Gateways, wake: (key: string, delayMs: number) => void) {
    this.#gateways = gateways;
    this.#wake = wake;
  }

  latest(key: string, revision: string | undefined): Proof | undefined {
    const trial = this.#trials.get(key);
    return trial?.revision === revision ? trial?.proof : undefined;
  }

  /** Starts an attempt if one is due. `failedSince` is when this revision first failed, perhaps before a restart. */
  pursue(key: string, { resource, revision }: Snapshot, failedSince: number | undefined): void {
    const now = Date.now();
    let trial = this.#trials.get(key);
    if (trial?.revision !== revision.name) {
      const dueAt = failedSince === undefined ? now : now + retryDelayMs('failed', now - failedSince);
      trial = { revision: revision.name, began: failedSince ?? now, dueAt, underWay: false };
      this.#trials.set(key, trial);
    }
    if (trial.underWay) return;
    if (trial.dueAt > now) this.#wake(key, trial.dueAt - now);
    else {
      trial.underWay = true;
      void this.#turns.take(resource.metadata.namespace, () => this.#attempt(key, revision, trial));
    }
  }

  forget(key: string): void {
    this.#trials.delete(key);
  }

  async #attempt(key: string, { name, contract }: Revision, trial: Trial): Promise<void> {
    // The revision may have been replaced or deleted while it waited.
    if (this.#trials.get(key) !== trial) return;
    const total = contract.examples.length;
    trial.proof = await this.#gateways
      .prove({ key, revision: name }, total * contract.timeoutMs)
      .catch((error): Proof => ({ verdict: 'undecided', passed: 0, total, message: messageOf(error) }));
    const { verdict } = trial.proof;
    trial.dueAt = verdict === 'proven' ? Infinity : Date.now() + retryDelayMs(verdict, Date.now() - trial.began);
    trial.underWay = false;
    this.#wake(key, 0);
  }
}
