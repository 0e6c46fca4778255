const RECORDS_PER_SECOND = 10;
const BURST = 50;

/** Tells the odd refusal, which is worth a record, from a flood, which could fill the disk at no cost to its sender. */
export class FloodMeter {
  #allowance = BURST;
  #checkedAt = performance.now();

  isFlood(): boolean {
    const now = performance.now();
    this.#allowance = Math.min(BURST, this.#allowance + ((now - this.#checkedAt) * RECORDS_PER_SECOND) / 1000);
    this.#checkedAt = now;
    if (this.#allowance < 1) return true;
    this.#allowance--;
    return false;
  }
}
