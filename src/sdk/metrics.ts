import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';

/** Named apart from the gateway's `skill_invoke_*`, so that a sum over both counts no call twice. */
export class SkillMetrics {
  readonly #registry = new Registry();
  readonly #calls = new Counter({
    name: 'skill_handler_calls_total',
    help: 'Calls answered by this process, by HTTP status.',
    labelNames: ['status'],
    registers: [this.#registry],
  });
  readonly #duration = new Histogram({
    name: 'skill_handler_duration_seconds',
    help: 'Time from the arrival of a call to its answer.',
    registers: [this.#registry],
  });
  readonly type: string = this.#registry.contentType;

  constructor() {
    collectDefaultMetrics({ register: this.#registry });
  }

  startCall(): (status: number) => void {
    const stopTimer = this.#duration.startTimer();
    return (status) => {
      stopTimer();
      this.#calls.inc({ status });
    };
  }

  text(): Promise<string> {
    return this.#registry.metrics();
  }
}
