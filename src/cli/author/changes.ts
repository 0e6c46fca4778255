import { diffLines } from 'diff';
import { isJsonObject, type Json } from '../../api/json.ts';
import { formatPath } from '../../api/located.ts';
import type { Fault } from '../../api/resources.ts';
import { jsonEqual } from '../../contract/canonical.ts';

/** A line diff costs the square of its edits. Past this many, both texts are shown whole. */
const MOST_EDITS = 1000;

/** A line for each place where two values differ. */
export function changes(before: Json | undefined, after: Json | undefined, path: Fault['path']): string[] {
  const field = formatPath(path);
  if (before === undefined) return after === undefined ? [] : [`+ ${field}: ${JSON.stringify(after)}`];
  if (after === undefined) return [`- ${field}: ${JSON.stringify(before)}`];
  if (jsonEqual(before, after)) return [];
  if (isJsonObject(before) && isJsonObject(after)) {
    const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    return Object.keys({ ...before, ...after }).flatMap((key) => changes(was.get(key), is.get(key), [...path, key]));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => changes(item, after[index], [...path, index]));
  }
  if (typeof before === 'string' && typeof after === 'string' && (before + after).includes('\n')) {
    const edits = diffLines(before, after, { maxEditLength: MOST_EDITS })?.filter(
      ({ added, removed }) => added || removed,
    );
    if (edits)
      return [
        `~ ${field}:`,
        ...edits.flatMap(({ added, value }) =>
          value
            .trimEnd()
            .split('\n')
            .map((line) => `    ${added ? '+' : '-'} ${line}`),
        ),
      ];
  }
  return [`~ ${field}: ${JSON.stringify(before)} -> ${JSON.stringify(after)}`];
}
