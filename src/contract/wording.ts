import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 100;
const LONGEST_LIST = 20;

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

/** The name that `word` is probably a misspelling of. */
export function meantBy(word: string, names: Iterable<string>): string | undefined {
  const best = nearest(word, names);
  return best && best.edits <= Math.min(2, word.length / 3) ? best.name : undefined;
}

export function shorten(text: string): string {
  return text.length > 2 * LONGEST_NAME ? `${text.slice(0, 2 * LONGEST_NAME).toWellFormed()}…` : text;
}

export function quote(value: unknown): string {
  return shorten(JSON.stringify(value));
}

export function quoteAll(values: readonly unknown[]): string {
  const shown = values.slice(0, LONGEST_LIST).map(quote).join(', ');
  return values.length > LONGEST_LIST ? `${shown} and ${values.length - LONGEST_LIST} more` : shown;
}
