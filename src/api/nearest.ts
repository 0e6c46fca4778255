import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `word` is probably a slip for. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best = closest(word, candidates);
  const isNear = distance(word.toLowerCase(), best.toLowerCase()) <= Math.max(2, word.length / 3);
  return isNear ? best : candidates.find((candidate) => candidate.startsWith(word));
}

/** The remedy for an unknown name: the likely one, or else all of them. */
export function suggest(word: string, candidates: readonly string[]): string {
  const likely = nearest(word, candidates);
  if (likely !== undefined) return `did you mean ${likely}?`;
  return candidates.length > 0 ? `use one of ${candidates.join(', ')}` : 'remove it';
}
