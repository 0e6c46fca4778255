import { distance } from 'fastest-levenshtein';

/** A caller chooses the word, and the distance takes quadratic time. */
const LONGEST_NAME = 100;

/** The closest of `names`, and how many edits away it is. Case is ignored. */
export function nearest(word: string, names: Iterable<string>): { name: string; edits: number } | undefined {
  const typed = word.slice(0, LONGEST_NAME).toLowerCase();
  let best: { name: string; edits: number } | undefined;
  for (const name of names) {
    const edits = distance(typed, name.slice(0, LONGEST_NAME).toLowerCase());
    if (!best || edits < best.edits) best = { name, edits };
  }
  return best;
}

/** The name that `word` is almost surely a misspelling of. */
export function meantBy(word: string, names: Iterable<string>): string | undefined {
  const best = nearest(word, names);
  return best && best.edits <= Math.min(2, word.length / 3) ? best.name : undefined;
}

/** A freer guess than `meantBy`, which also takes the start of a name. */
export function guess(word: string, names: readonly string[]): string | undefined {
  const best = nearest(word, names);
  return best && best.edits <= Math.max(2, word.length / 3) ? best.name : names.find((name) => name.startsWith(word));
}

/** The remedy for an unknown name: the likely one, or else all of them. */
export function suggest(word: string, names: readonly string[]): string {
  const likely = guess(word, names);
  if (likely !== undefined) return `did you mean ${likely}?`;
  return names.length > 0 ? `use one of ${names.join(', ')}` : 'remove it';
}
