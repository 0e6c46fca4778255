import { distance } from 'fastest-levenshtein';
import { familyOf, MAX_ID_LENGTH } from '../api/id.ts';

/** On each side of a reference, in each order. So a miss costs the same in a catalog of any size. */
const NEIGHBOURS = 64;

interface Named {
  readonly id: string;
}

type Keyed<Skill> = readonly (readonly [key: string, skill: Skill])[];

const orders = new WeakMap<readonly Named[], Keyed<Named>>();

function backwards(id: string): string {
  return familyOf(id).split('').reverse().join('');
}

function byEnding<Skill extends Named>(skills: readonly Skill[]): Keyed<Skill> {
  const order =
    (orders.get(skills) as Keyed<Skill> | undefined) ??
    skills.map((skill) => [backwards(skill.id), skill] as const).sort(([a], [b]) => (a < b ? -1 : 1));
  orders.set(skills, order);
  return order;
}

function around<Item>(sorted: readonly Item[], isBefore: (item: Item) => boolean): Item[] {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return sorted.slice(Math.max(0, low - NEIGHBOURS), low + NEIGHBOURS);
}

/**
 * The skills whose ids a reference resembles, best first. `skills` is in the order of ids, and is never changed.
 * A slip leaves the start or the end of an id as it was, so only those that sort beside it by either are compared.
 */
export function nearest<Skill extends Named>(skills: readonly Skill[], written: string): IteratorObject<Skill> {
  const reference = written.slice(0, MAX_ID_LENGTH);
  const ending = backwards(reference);
  const candidates = new Set([
    ...around(skills, ({ id }) => id < reference),
    ...around(byEnding(skills), ([key]) => key < ending).map(([, skill]) => skill),
  ]);
  const furthest = Math.max(3, reference.length / 4);
  const scoreOf = ({ id }: Skill): number =>
    id.includes(reference) ? furthest : distance(reference, id.slice(0, reference.length + 3));
  return Array.from(candidates, (skill) => ({ skill, score: scoreOf(skill) }))
    .filter(({ score }) => score <= furthest + 2)
    .sort((a, b) => a.score - b.score)
    .values()
    .map(({ skill }) => skill);
}
