/** New entries go to a shard below this size, so that an edit rewrites little. */
const FILL_BYTES = 96 * 1024;
/** An entry that would take a shared shard past this size moves out. */
const SPILL_BYTES = 256 * 1024;

interface Shard {
  readonly texts: Map<string, string>;
  bytes: number;
}

const sizeOf = (key: string, text: string | undefined): number =>
  text === undefined ? 0 : key.length + Buffer.byteLength(text);

/** Decides which shard holds each entry. An entry stays where it is unless it outgrows the place. */
export class Layout {
  readonly #shards: Shard[] = [];
  readonly #homes = new Map<string, number>();
  /** Where entries that are moving still have their old text. It stays until the new home has been written. */
  readonly #formerHomes = new Map<string, Set<number>>();

  /** Shards that have changed since the writer last took them from this set. */
  readonly dirty = new Set<number>();

  get count(): number {
    return this.#shards.length;
  }

  keys(): string[] {
    return [...this.#homes.keys()];
  }

  textsOf(index: number): Record<string, string> {
    return Object.fromEntries(this.#shard(index).texts);
  }

  /** Takes over a shard as it was found. */
  adopt(index: number, texts: Readonly<Record<string, string>>): void {
    this.#shard(index);
    for (const [key, text] of Object.entries(texts)) this.#moveIn(key, text, index);
  }

  set(key: string, text: string): void {
    const home = this.#homes.get(key);
    if (home !== undefined) {
      const { texts, bytes } = this.#shard(home);
      const growth = sizeOf(key, text) - sizeOf(key, texts.get(key));
      if (texts.get(key) === text) return;
      if (texts.size === 1 || growth <= 0 || bytes + growth <= SPILL_BYTES) return this.#write(home, key, text);
    }
    const size = sizeOf(key, text);
    const roomy = this.#shards.findIndex(
      ({ bytes, texts }) => bytes === 0 || (bytes + size <= FILL_BYTES && !texts.has(key)),
    );
    this.#moveIn(key, text, roomy < 0 ? this.count : roomy);
  }

  delete(key: string): void {
    const home = this.#homes.get(key);
    if (home === undefined) return;
    this.#homes.delete(key);
    this.#write(home, key, undefined);
    this.#leaveFormerHomes(key);
  }

  /** Notes that a shard was written with these texts, and returns the keys that are now stored as they should be. */
  written(index: number, texts: Readonly<Record<string, string>>): string[] {
    const current = this.#shard(index).texts;
    const stored = Object.keys(texts).filter(
      (key) => this.#homes.get(key) === index && current.get(key) === texts[key],
    );
    for (const key of stored) this.#leaveFormerHomes(key);
    return stored;
  }

  #moveIn(key: string, text: string, index: number): void {
    const home = this.#homes.get(key);
    if (home !== undefined) this.#formerHomes.set(key, (this.#formerHomes.get(key) ?? new Set<number>()).add(home));
    this.#homes.set(key, index);
    this.#write(index, key, text);
  }

  #leaveFormerHomes(key: string): void {
    for (const index of this.#formerHomes.get(key) ?? []) this.#write(index, key, undefined);
    this.#formerHomes.delete(key);
  }

  #write(index: number, key: string, text: string | undefined): void {
    const shard = this.#shard(index);
    shard.bytes += sizeOf(key, text) - sizeOf(key, shard.texts.get(key));
    if (text === undefined) shard.texts.delete(key);
    else shard.texts.set(key, text);
    this.dirty.add(index);
  }

  #shard(index: number): Shard {
    while (this.count <= index) {
      // The first shard records how many there are.
      this.dirty.add(0).add(this.count);
      this.#shards.push({ texts: new Map(), bytes: 0 });
    }
    return this.#shards[index] as Shard;
  }
}
