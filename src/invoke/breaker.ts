const FAULTS_TO_OPEN = 10;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 8000;

/** Stops calls to a revision that keeps failing, and lets one through after each pause to see if it is back. */
export class Breaker {
  #faults = 0;
  #pauseMs = FIRST_PAUSE_MS;
  #pausedUntil = 0;

  get open(): boolean {
    return this.#faults >= FAULTS_TO_OPEN;
  }

  /** How long the caller must wait; 0 lets the call go ahead. */
  waitMs(now: number): number {
    if (!this.open) return 0;
    if (now < this.#pausedUntil) return this.#pausedUntil - now;
    // The trial may hang or be cancelled, so the next pause starts now rather than when it ends.
    this.#pauseMs = Math.min(this.#pauseMs * 2, LONGEST_PAUSE_MS);
    this.#pausedUntil = now + this.#pauseMs;
    return 0;
  }

  succeeded(): void {
    this.#faults = 0;
  }

  failed(now: number): void {
    if (++this.#faults !== FAULTS_TO_OPEN) return;
    this.#pauseMs = FIRST_PAUSE_MS;
    this.#pausedUntil = now + FIRST_PAUSE_MS;
  }
}
