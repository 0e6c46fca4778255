/** The share of their letter triples that two terms must have in common (Dice's coefficient). */
const LEAST_SIMILARITY = 0.4;

function triplesOf(term: string): Set<string> {
  const padded = ` ${term} `;
  return new Set(Array.from({ length: term.length }, (_, index) => padded.slice(index, index + 3)));
}

/** Finds the known terms that are spelt nearly like another: typos, words run together, what a stemmer misses. */
export class Vocabulary {
  readonly #termsByTriple = new Map<string, Set<string>>();

  add(term: string): void {
    for (const triple of triplesOf(term)) {
      this.#termsByTriple.set(triple, (this.#termsByTriple.get(triple) ?? new Set<string>()).add(term));
    }
  }

  remove(term: string): void {
    for (const triple of triplesOf(term)) {
      const terms = this.#termsByTriple.get(triple);
      if (terms?.delete(term) && terms.size === 0) this.#termsByTriple.delete(triple);
    }
  }

  /** Each similar term, with its similarity from 0 to 1. */
  *near(term: string): Generator<[term: string, similarity: number]> {
    const shared = new Map<string, number>();
    for (const triple of triplesOf(term)) {
      for (const other of this.#termsByTriple.get(triple) ?? []) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
    for (const [other, count] of shared) {
      const similarity = (2 * count) / (term.length + other.length);
      if (other !== term && count > 1 && similarity >= LEAST_SIMILARITY) yield [other, similarity];
    }
  }
}
