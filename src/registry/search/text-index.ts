import { termsOf } from './terms.ts';
import { Vocabulary } from './vocabulary.ts';

export interface Searchable {
  readonly title: string;
  readonly body: string;
}

interface Document {
  readonly key: string;
  readonly terms: readonly string[];
  readonly length: number;
}

/** BM25's k1 and b. */
const SATURATION = 3;
const LENGTH_WEIGHT = 0.5;
const TITLE_WEIGHT = 3;
const NEAR_TERM_WEIGHT = 0.55;
/** Above 1, so that one rare word outweighs a few common ones in a request that is a whole sentence. */
const RARITY_POWER = 1.3;

const MAX_QUERY_TERMS = 64;

/** Ranks short texts by BM25. A term that is spelt nearly the same counts for a part. */
export class TextIndex {
  readonly #documents = new Map<string, Document>();
  /** For each term, its weighted count in each document that has it. */
  readonly #postings = new Map<string, Map<Document, number>>();
  readonly #vocabulary = new Vocabulary();
  #totalLength = 0;

  put(key: string, { title, body }: Searchable): void {
    this.remove(key);
    const [titleTerms, bodyTerms] = [termsOf(title), termsOf(body)];
    const counts = new Map<string, number>();
    for (const term of titleTerms) counts.set(term, TITLE_WEIGHT);
    for (const term of bodyTerms) counts.set(term, (counts.get(term) ?? 0) + 1);

    const document = { key, terms: [...counts.keys()], length: titleTerms.length + bodyTerms.length };
    this.#documents.set(key, document);
    this.#totalLength += document.length;
    for (const [term, count] of counts) {
      const postings = this.#postings.get(term) ?? new Map<Document, number>();
      if (postings.size === 0) this.#vocabulary.add(term);
      this.#postings.set(term, postings.set(document, count));
    }
  }

  remove(key: string): void {
    const document = this.#documents.get(key);
    if (!document) return;
    this.#documents.delete(key);
    this.#totalLength -= document.length;
    for (const term of document.terms) {
      const postings = this.#postings.get(term);
      if (!postings?.delete(document) || postings.size > 0) continue;
      this.#postings.delete(term);
      this.#vocabulary.remove(term);
    }
  }

  /** The keys of the documents that match, best first. */
  search(query: string): string[] {
    const scores = new Map<Document, number>();
    for (const term of new Set(termsOf(query)).values().take(MAX_QUERY_TERMS)) {
      const frequency = this.#postings.get(term)?.size ?? 0;
      this.#score(scores, term, 1, frequency);
      for (const [near, similarity] of this.#vocabulary.near(term)) {
        this.#score(scores, near, NEAR_TERM_WEIGHT * similarity, frequency);
      }
    }
    return [...scores].sort(([a, x], [b, y]) => y - x || (a.key < b.key ? -1 : 1)).map(([{ key }]) => key);
  }

  /** A rare misspelling must not beat the common word itself, so no term counts as rarer than `leastFrequency`. */
  #score(scores: Map<Document, number>, term: string, weight: number, leastFrequency: number): void {
    const postings = this.#postings.get(term);
    if (!postings) return;
    const { size } = this.#documents;
    const frequency = Math.max(postings.size, leastFrequency);
    const rarity = Math.log(1 + (size - frequency + 0.5) / (frequency + 0.5)) ** RARITY_POWER;
    const meanLength = this.#totalLength / size;
    postings.forEach((count, document) => {
      const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * document.length) / meanLength);
      scores.set(document, (scores.get(document) ?? 0) + (weight * rarity * count) / (count + damping));
    });
  }
}
