import type { RE2JS } from 're2js';

/** One instruction of an RE2 program. `runes` holds the ranges of characters that it consumes, if it consumes any. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: number[] | Int32Array;
  matchRune(rune: number): boolean;
}

// re2js does not export these numbers.
const FORKS = new Set([1, 2]);
const ASSERTION = 4;
const DEAD_ENDS = new Set([5, 6]);
const [TEXT_START, TEXT_END] = [4, 8];

const MAX_STATES = 4000;
const MAX_WORK = 200_000;

/**
 * Whether the pattern's automaton is small enough for RE2 to keep it whole, so that a character costs one look-up
 * however long the program is. Otherwise each character may cost a step of every instruction.
 */
export function surveyStates(pattern: RE2JS): { isSmall: boolean; work: number } {
  const { inst: program, start } = pattern.re2().prog as unknown as { inst: Instruction[]; start: number };
  if (program.some(({ op, arg }) => op === ASSERTION && arg !== TEXT_START && arg !== TEXT_END)) {
    return { isSmall: false, work: 0 };
  }
  const consumers = program.filter(({ runes }) => runes.length > 0);
  const sets = [...new Map(consumers.map((set) => [`${set.arg} ${set.runes.join()}`, set])).values()];
  const edges = new Set(sets.flatMap(({ runes }) => [...runes].flatMap(edgesAt)));
  let work = edges.size * sets.length;
  if (work > MAX_WORK) return { isSmall: false, work: 0 };
  // Characters that no instruction tells apart need trying only once.
  const kindOf = (rune: number): string => sets.map((set) => Number(set.matchRune(rune))).join('');
  const alphabet = [...new Map([0, ...edges].map((rune) => [kindOf(rune), rune])).values()];

  const states = new Map([['', consumersAfter([start], program, true)]]);
  for (const state of states.values()) {
    for (const rune of alphabet) {
      const moved = state.filter((at) => program[at]!.matchRune(rune)).map((at) => program[at]!.out);
      const next = consumersAfter([start, ...moved], program, false);
      states.set(`:${next.join()}`, next);
      work += 1 + state.length + next.length;
      if (work > MAX_WORK || states.size > MAX_STATES) return { isSmall: false, work };
    }
  }
  return { isSmall: true, work };
}

/** Where a range may begin or end. RE2 writes `[Aa]` as its capital and a flag. */
function edgesAt(rune: number): number[] {
  return [rune, rune + 1, String.fromCodePoint(rune).toLowerCase().codePointAt(0)!];
}

/** The instructions that wait for a character, of those that `entries` lead to without one. */
function consumersAfter(entries: number[], program: readonly Instruction[], atStart: boolean): number[] {
  const reached = new Set(entries);
  const consumers: number[] = [];
  for (const at of reached) {
    const { op, out, arg, runes } = program[at]!;
    if (runes.length > 0) consumers.push(at);
    else if (FORKS.has(op)) reached.add(out).add(arg);
    else if (op === ASSERTION ? atStart && arg === TEXT_START : !DEAD_ENDS.has(op)) reached.add(out);
  }
  return consumers.sort((a, b) => a - b);
}
