import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import { spend } from './budget.ts';
import { childrenAt, childrenOf, conjunctsOf, leadingTo, reach, type SchemaNode, subschemasOf } from './schema-node.ts';
import { certainFor } from './schema-shapes.ts';
import { mapNumbers, setMember, sizeOf } from './values.ts';

/** What to do with an object or a list that one node describes. */
interface Plan {
  readonly defaults: readonly {
    readonly key: string;
    readonly value: Json;
    readonly size: number;
    readonly field: SchemaNode;
  }[];
  /** The nodes with something to fill further down. */
  readonly parents: readonly SchemaNode[];
}

/** Fills in the defaults of fields. Those of an alternative count only if no other alternative has the value's type. */
export class Defaults {
  /** The fields whose default breaks the field's own schema, and is never filled in. */
  readonly broken: SchemaNode[] = [];
  readonly #usable = new Map<SchemaNode, Json>();
  readonly #plans = { object: new Map<SchemaNode, Plan>(), array: new Map<SchemaNode, Plan>() };
  readonly #relevant: ReadonlySet<SchemaNode>;
  /** The fields whose defaults are being filled in, so that a recursive one stops. */
  readonly #filling = new Set<SchemaNode>();

  constructor(root: SchemaNode, accepts: (field: SchemaNode, value: Json) => boolean) {
    const nodes = reach([root], subschemasOf);
    for (const field of nodes.flatMap((node) => Object.values(node.properties ?? {}))) {
      const value = reach([field], conjunctsOf).find((part) => part.default !== undefined)?.default;
      if (value === undefined) continue;
      if (accepts(field, value)) this.#usable.set(field, value);
      else this.broken.push(field);
    }
    const hasDefaults = (node: SchemaNode): boolean =>
      Object.values(node.properties ?? {}).some((field) => this.#usable.has(field));
    this.#relevant = leadingTo(nodes.filter(hasDefaults), nodes);
  }

  fill(node: SchemaNode, value: Json): boolean {
    const isList = Array.isArray(value);
    if (!this.#relevant.has(node) || !(isList || isJsonObject(value))) return false;
    const { defaults, parents } = this.#plan(node, isList ? 'array' : 'object');
    spend(10 + defaults.length);
    let changed = false;
    for (const parent of parents) {
      for (const [step, member] of isList ? value.entries() : Object.entries(value)) {
        spend(10);
        if (typeof member !== 'object') continue;
        for (const child of childrenAt(parent, step)) changed = this.fill(child, member) || changed;
      }
    }
    for (const { key, value: original, size, field } of defaults) {
      if (Object.hasOwn(value, key) || this.#filling.has(field)) continue;
      spend(10 + 4 * size);
      setMember(value as JsonObject, key, typeof original === 'object' ? this.#expand(field, original) : original);
      changed = true;
    }
    return changed;
  }

  #expand(field: SchemaNode, original: Json): Json {
    const copy = mapNumbers(original, (number) => number);
    this.#filling.add(field);
    try {
      this.fill(field, copy);
    } finally {
      this.#filling.delete(field);
    }
    return copy;
  }

  #plan(node: SchemaNode, type: 'object' | 'array'): Plan {
    let plan = this.#plans[type].get(node);
    if (plan) return plan;
    const parts = reach([node], (part) => certainFor(type, part));
    const fields = type === 'object' ? parts.flatMap((part) => Object.entries(part.properties ?? {})) : [];
    plan = {
      defaults: fields.flatMap(([key, field]) => {
        const value = this.#usable.get(field);
        return value === undefined ? [] : [{ key, value, size: key.length + sizeOf(value), field }];
      }),
      parents: parts.filter((part) => childrenOf(part).some((child) => this.#relevant.has(child))),
    };
    this.#plans[type].set(node, plan);
    return plan;
  }
}
