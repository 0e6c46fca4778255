import type { Json, JsonObject } from '../api/json.ts';
import { spend, withinBudget } from './budget.ts';
import { identityOf } from './canonical.ts';
import { tightenedLimits } from './schema-limits.ts';
import { linkSchema } from './schema-link.ts';
import {
  childrenAt,
  conjunctsOf,
  declaredKeys,
  NOTHING,
  reach,
  rejectUnknownFields,
  type SchemaNode,
  type TypeName,
} from './schema-node.ts';
import { addedRules } from './schema-rules.ts';
import { ALL_TYPES, listedValues, ownTypes, typeNameOf } from './schema-shapes.ts';
import { quoteAll } from './wording.ts';

export interface Interface {
  readonly inputSchema: JsonObject;
  readonly outputSchema: JsonObject;
  readonly unknownFields?: 'reject' | 'allow';
}

/** Subschemas that all apply to one value. */
type Parts = readonly SchemaNode[];
type Side = 'input' | 'output';

const MAX_CHANGES = 50;

/** What would break a caller written for `before`. Throws a `SchemaError` if a schema is not valid. */
export function breakingChanges(before: Interface, after: Interface): string[] {
  return [...changesIn('input', before, after), ...changesIn('output', before, after)];
}

function changesIn(side: Side, before: Interface, after: Interface): string[] {
  const schemaOf = (contract: Interface): JsonObject =>
    side === 'input' ? contract.inputSchema : contract.outputSchema;
  const closes = (contract: Interface): boolean => side === 'input' && contract.unknownFields !== 'allow';
  const schemas = [schemaOf(before), schemaOf(after)];
  if (closes(before) === closes(after) && identityOf(schemaOf(before)) === identityOf(schemaOf(after))) return [];
  const rootOf = (contract: Interface): SchemaNode => {
    const { root } = linkSchema(schemaOf(contract));
    return closes(contract) ? rejectUnknownFields(root) : root;
  };
  const [old, now] = [rootOf(before), rootOf(after)];
  const changes = withinBudget(schemas, () => new Comparison(side).compare([old], [now]));
  return (changes ?? [' is too intricate to compare with its last version']).map((change) => side + change);
}

/** Each change is worded to follow the name of the value, as in `.grams is now required`. */
class Comparison {
  readonly #side: Side;
  readonly #ids = new Map<SchemaNode, number>();
  readonly #results = new Map<string, string[]>();

  constructor(side: Side) {
    this.#side = side;
  }

  compare(before: Parts, after: Parts): string[] {
    const key = `${this.#keyOf(before)} ${this.#keyOf(after)}`;
    const known = this.#results.get(key);
    if (known) return known;
    // A pair met again inside itself has nothing new to report.
    this.#results.set(key, []);
    const changes = [...new Set(this.#compareAlternatives(alternativesOf(before), alternativesOf(after)))].slice(
      0,
      MAX_CHANGES,
    );
    this.#results.set(key, changes);
    return changes;
  }

  #keyOf(parts: Parts): string {
    for (const part of parts) if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    return parts.map((part) => this.#ids.get(part)).join();
  }

  /** All that one end may send must suit one alternative at the other: callers send inputs, and the skill outputs. */
  #compareAlternatives(before: Parts[], after: Parts[]): string[] {
    const isInput = this.#side === 'input';
    const [sent, taken] = isInput ? [before, after] : [after, before];
    return sent.flatMap((sender) =>
      typesOf(sender).flatMap((type) => {
        const takers = taken.filter((taker) => typesOf(taker).includes(type));
        if (takers.length === 0) return [` changed type from ${describeTypes(before)} to ${describeTypes(after)}`];
        const values = valuesOf(sender, type);
        const listed = takers.map((taker) => valuesOf(taker, type));
        // Alternatives that each list their values share the sender's out between them.
        const pooled = listed.every((list) => list !== undefined) ? listed.flat() : undefined;
        const outcomes = takers.map((taker, index) => [
          ...(listed[index] ? this.#compareValues(values, pooled ?? listed[index]) : []),
          ...(isInput ? this.#compareOfType(sender, taker, type) : this.#compareOfType(taker, sender, type)),
        ]);
        return outcomes.reduce((best, outcome) => (outcome.length < best.length ? outcome : best));
      }),
    );
  }

  #compareValues(sent: readonly Json[] | undefined, taken: readonly Json[]): string[] {
    const isInput = this.#side === 'input';
    if (!sent) return [` is ${isInput ? 'now' : 'no longer'} limited to ${quoteAll(taken)}`];
    const allowed = new Set(taken.map(identityOf));
    const others = sent.filter((value) => !allowed.has(identityOf(value)));
    return others.length === 0 ? [] : [` ${isInput ? 'no longer accepts' : 'may now be'} ${quoteAll(others)}`];
  }

  #compareOfType(before: Parts, after: Parts, type: TypeName): string[] {
    spend(100 * (before.length + after.length));
    const limits =
      this.#side === 'input' ? [...tightenedLimits(before, after, type), ...addedRules(before, after, type)] : [];
    const changes = limits.map((limit) => ` is narrowed by ${limit}`);
    if (type === 'object') changes.push(...this.#compareRequired(before, after), ...this.#compareFields(before, after));
    if (type !== 'array') return changes;
    const tuple = Math.max(0, ...[...before, ...after].map((part) => part.prefixItems?.length ?? 0));
    for (let index = 0; index <= tuple; index++) {
      const inner = this.compare(fieldOf(before, index), fieldOf(after, index));
      changes.push(...inner.map((change) => `[${index < tuple ? index : '*'}]${change}`));
    }
    return changes;
  }

  #compareRequired(before: Parts, after: Parts): string[] {
    const [old, now] = [before, after].map((parts) => new Set(parts.flatMap((part) => part.required ?? []))) as [
      Set<string>,
      Set<string>,
    ];
    if (this.#side === 'output') {
      const kept = new Set(declaredKeys(after));
      return [...old.difference(now).intersection(kept)].map((key) => `.${key} is no longer required`);
    }
    const hasDefault = (key: string): boolean =>
      reach(fieldOf(after, key), conjunctsOf).some(
        (part) => part.default !== undefined && typesOf([part]).includes(typeNameOf(part.default)),
      );
    const hadDefault = (key: string): boolean =>
      reach(fieldOf(before, key), conjunctsOf).some((part) => part.default !== undefined);
    return [...now]
      .filter((key) => !hasDefault(key) && (!old.has(key) || hadDefault(key)))
      .map((key) => `.${key} is now required`);
  }

  #compareFields(before: Parts, after: Parts): string[] {
    const kept = new Set(declaredKeys(after));
    const changes = declaredKeys(before).flatMap((key) => {
      const inner = kept.has(key) ? this.compare(fieldOf(before, key), fieldOf(after, key)) : [' was removed'];
      return inner.map((change) => `.${key}${change}`);
    });
    const [old, now] = [furtherFields(before), furtherFields(after)];
    if (old.some((part) => part[NOTHING])) return changes;
    if (now.some((part) => part[NOTHING]))
      return this.#side === 'input' ? [...changes, ' no longer accepts undeclared fields'] : changes;
    return [...changes, ...this.compare(old, now).map((change) => `.*${change}`)];
  }
}

/** Multiplies out `anyOf` and `oneOf`. */
function alternativesOf(nodes: Parts): Parts[] {
  const parts = reach(nodes, conjunctsOf);
  let alternatives: Parts[] = [parts];
  for (const branches of parts.flatMap((part) => [part.anyOf, part.oneOf])) {
    if (!branches) continue;
    const choices = branches.flatMap((branch) => alternativesOf([branch]));
    spend(100 * alternatives.length * choices.length);
    alternatives = alternatives.flatMap((chosen) => choices.map((choice) => [...chosen, ...choice]));
  }
  return alternatives;
}

function typesOf(parts: Parts): TypeName[] {
  spend(10 * parts.length);
  const limits = parts.map(ownTypes);
  return ALL_TYPES.filter((type) => limits.every((limit) => limit.includes(type)));
}

function describeTypes(alternatives: Parts[]): string {
  const types = new Set(alternatives.flatMap(typesOf));
  if (types.size === ALL_TYPES.length) return 'any';
  if (types.has('number')) types.delete('integer');
  return [...types].join(' or ') || 'nothing';
}

/** The only values of a type that can pass, if they can be listed. */
function valuesOf(parts: Parts, type: TypeName): readonly Json[] | undefined {
  const listed = parts.map(listedValues).find((values) => values !== undefined);
  if (listed) return listed.filter((value) => typeNameOf(value) === type);
  return type === 'null' ? [null] : type === 'boolean' ? [true, false] : undefined;
}

function fieldOf(parts: Parts, step: string | number): Parts {
  return parts.flatMap((part) => childrenAt(part, step));
}

function furtherFields(parts: Parts): Parts {
  return parts.flatMap((part) => part.additionalProperties ?? part.unevaluatedProperties ?? []);
}
