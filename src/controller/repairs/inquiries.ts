import { LRUCache } from 'lru-cache';
import type { Measurement } from '../../api/failure.ts';
import { messageOf } from '../../api/problem.ts';
import type { Evidence, Finding } from '../../repair/evidence.ts';
import { consult, type Model } from '../../repair/model.ts';
import { diagnose, UNEXPLAINED } from '../../repair/rules.ts';
import { patienceFor } from '../../repair/timeout.ts';
import type { Term } from '../cluster/caches.ts';
import type { Gateways } from '../publishing/gateways.ts';

/** A model costs money, so a repair that reopens sooner gets the same answer. */
const ADVICE_LIFE_MS = 60 * 60_000;
const RETRY_MS = 60_000;
const MAX_KEPT = 10_000;

/** Of several replicas' measurements, one that did not end well counts first. */
const OUTCOMES: readonly Measurement['outcome'][] = ['silent', 'failed', 'answered', 'nothing-to-run'];

/** Answers that take a while. Asking gives what is known so far, and starts the question if nobody has. */
class Answers<T> {
  readonly #term: Term;
  readonly #known: LRUCache<string, { answer?: T }>;

  constructor(term: Term, ttl?: number) {
    this.#term = term;
    this.#known = new LRUCache({ max: MAX_KEPT, ttl });
  }

  forget(subject: string): void {
    this.#known.delete(subject);
  }

  of(subject: string, ask: () => Promise<T>, answered: () => void): T | undefined {
    if (!this.#known.has(subject)) {
      this.#known.set(subject, {});
      ask().then(
        (answer) => {
          this.#known.set(subject, { answer });
          answered();
        },
        (error: unknown) => {
          this.#known.set(subject, {}, { ttl: RETRY_MS });
          if (!this.#term.signal.aborted)
            this.#term.log.warn({ subject, error: messageOf(error) }, 'A diagnosis lacks an answer');
        },
      );
    }
    return this.#known.get(subject)?.answer;
  }
}

/** Diagnoses at once from what is known, and meanwhile asks the gateways or the model for what is not. */
export class Inquiries {
  readonly #signal: AbortSignal;
  readonly #gateways: Gateways;
  readonly #model: Model | undefined;
  readonly #measurements: Answers<Measurement>;
  readonly #advice: Answers<Finding>;

  constructor(term: Term, gateways: Gateways, model: Model | undefined) {
    this.#signal = term.signal;
    this.#gateways = gateways;
    this.#model = model;
    this.#measurements = new Answers(term);
    this.#advice = new Answers(term, ADVICE_LIFE_MS);
  }

  /** `worthAsking` says whether a better finding of this reason would be used. `wake` is called when one has come. */
  findingOf(
    key: string,
    revision: string,
    evidence: Evidence,
    worthAsking: (finding: Finding) => boolean,
    wake: () => void,
  ): Finding {
    const finding = diagnose(evidence);
    const model = this.#model;
    if (!worthAsking(finding)) return finding;
    if (finding.reason === 'Timeout') {
      const measure = (): Promise<Measurement> => this.#measure(key, revision, patienceFor(evidence.timeoutMs));
      return diagnose({
        ...evidence,
        measurement: this.#measurements.of(`latency of ${key}/${revision}`, measure, wake),
      });
    }
    if (finding.reason !== UNEXPLAINED || !model) return finding;
    return (
      this.#advice.of(`model on ${key}/${revision}`, () => consult(model, evidence, this.#signal), wake) ?? finding
    );
  }

  /** If it fails again, its latency may be another. */
  recovered(key: string, revision: string): void {
    this.#measurements.forget(`latency of ${key}/${revision}`);
  }

  async #measure(key: string, revision: string, timeoutMs: number): Promise<Measurement> {
    const all = await this.#gateways.measure({ key, revision, timeoutMs });
    const [worst] = all.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || b.ms - a.ms);
    if (!worst) throw new Error('no gateway replica is ready');
    return worst;
  }
}
