import type { JsonObject } from '../api/json.ts';
import { parseJson } from './json.ts';
import { NOTHING, reach, type SchemaNode, subschemasOf, TARGET } from './schema-node.ts';

/**
 * A node as a 2020-12 schema that stands alone, with the `$defs` that it needs. Its parts may come from several linked
 * schemas, since references are numbered anew. The `omitted` keyword is left out at every depth.
 */
export function unlinkSchema(root: SchemaNode, omitted?: string): JsonObject {
  const nodes = reach([root], (part) => [...subschemasOf(part), part.not ?? part, part.propertyNames ?? part]);
  const targets = new Set(nodes.flatMap((part) => part[TARGET] ?? []));
  const numbers = new Map([...targets].map((target, number) => [target, number]));
  const whole = targets.size > 0 ? { ...root, $defs: Object.fromEntries([...targets].entries()) } : root;
  const isNode = new Set<unknown>([whole, ...nodes]);
  const text = JSON.stringify(whole, function (this: SchemaNode, key, value: unknown) {
    if (key !== '' && isNode.has(value) && (value as SchemaNode)[NOTHING]) return false;
    if (!isNode.has(this)) return value;
    if (key === omitted) return undefined;
    if (key === 'type' && this.type?.length === 1) return this.type[0];
    return key === '$ref' ? `#/$defs/${numbers.get(this[TARGET]!)}` : value;
  });
  return parseJson(text, Infinity) as JsonObject;
}
