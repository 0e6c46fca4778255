interface Share {
  running: number;
  readonly waiting: (() => void)[];
}

/** Limits slow work that namespaces share. One with none running never waits, so no namespace can hold up another. */
export class Turns {
  readonly #limit: number;
  readonly #shares = new Map<string, Share>();
  #running = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  async take<T>(namespace: string, work: () => Promise<T>): Promise<T> {
    const share = this.#shares.get(namespace) ?? { running: 0, waiting: [] };
    this.#shares.set(namespace, share);
    await new Promise<void>((resolve) => {
      share.waiting.push(resolve);
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running--;
      if (--share.running === 0 && share.waiting.length === 0) this.#shares.delete(namespace);
      this.#admit();
    }
  }

  /** The turn goes to the namespace that has the least running. */
  #admit(): void {
    const [next] = [...this.#shares.values()]
      .filter(({ waiting }) => waiting.length > 0)
      .sort((a, b) => a.running - b.running);
    if (!next || (next.running > 0 && this.#running >= this.#limit)) return;
    next.running++;
    this.#running++;
    next.waiting.shift()?.();
  }
}
