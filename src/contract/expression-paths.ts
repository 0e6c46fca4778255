import type { Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { select } from './expression-operators.ts';
import type { Selector } from './expression-syntax.ts';
import { lengthOf, memberOf, type Step } from './values.ts';

type Path = readonly (Step | Selector)[];

/** A path with a selector yields a list, and a last step `.length` counts that list. */
export function compilePath(path: Path): (start: Json | undefined) => Json | undefined {
  if (path.every((step) => typeof step !== 'object')) {
    return (start) => {
      let value = start;
      for (const step of path) value = read(value, step);
      return value;
    };
  }
  const counts = path.at(-1) === 'length' && !isDescent(path.at(-2));
  const steps = counts ? path.slice(0, -1) : path;
  return (start) => {
    const found = start === undefined ? undefined : gather(start, steps);
    return counts ? found?.length : found;
  };
}

export function pathText(name: string, path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === 'object') return isDescent(step) ? '..' : `[${step.select}]`;
    return typeof step === 'string' && /^[\p{L}_$][\p{L}\d_$]*$/u.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return name + steps.join('').replaceAll('...', '..');
}

function isDescent(step: Step | Selector | undefined): boolean {
  return typeof step === 'object' && step.select === '..';
}

function read(value: Json | undefined, step: Step): Json | undefined {
  if (step !== 'length') return memberOf(value, step);
  if (typeof value !== 'string') return Array.isArray(value) ? value.length : memberOf(value, step);
  spend(value.length);
  return lengthOf(value);
}

/** Every selected value must have the next step. Only `..`, which is a search, may pass over those that lack it. */
function gather(start: Json, steps: Path): Json[] | undefined {
  let values = [start];
  for (const [index, step] of steps.entries()) {
    spend(4 * values.length);
    const next: Json[] = [];
    for (const value of values) {
      const found = typeof step === 'object' ? select(step.select, value) : memberOf(value, step);
      if (found === undefined) {
        if (!isDescent(steps[index - 1])) return undefined;
      } else if (typeof step === 'object') for (const item of found as Json[]) next.push(item);
      else next.push(found);
    }
    values = next;
  }
  return values;
}
