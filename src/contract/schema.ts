import { LRUCache } from 'lru-cache';
import type { Json, JsonObject } from '../api/json.ts';
import { messageOf, Problem, type SchemaFault } from '../api/problem.ts';
import { withinBudget } from './budget.ts';
import { documentOf, type JsonDocument } from './json.ts';
import { Defaults } from './schema-defaults.ts';
import { faultsOf } from './schema-faults.ts';
import { type LinkedSchema, linkSchema } from './schema-link.ts';
import { rejectUnknownFields, SchemaError, type SchemaNode } from './schema-node.ts';
import { Secrets } from './schema-secrets.ts';
import { Validator } from './schema-validator.ts';

export { SchemaError };

export interface CompiledSchema {
  /** Empty if the document is valid. Its `hasExactNumbers` need not allow for what `fillDefaults` added. */
  check(document: JsonDocument): readonly SchemaFault[];
  /** Changes `value` in place, and says whether it did. Throws a `too_large` problem if it would grow out of bounds. */
  fillDefaults(value: Json): boolean;
  readonly hasSecrets: boolean;
  /** The values of `writeOnly` and `format: password` fields, whether or not `value` is valid. */
  secretsIn(value: Json): Json[];
  /** A copy with those fields replaced by "[redacted]". */
  redact(value: Json): Json;
  /** Reading this generates code for each default, so it is for authors' tools and not for bulk loading. */
  readonly warnings: readonly string[];
}

const VALID: readonly SchemaFault[] = Object.freeze([]);
const TOO_COSTLY: readonly SchemaFault[] = [
  {
    pointer: '',
    message: 'takes too much work to check against the schema; send a smaller or less deeply nested value',
  },
];
/** Generating code can overflow the stack only for a schema far larger than this. */
const SURELY_COMPILES = 150;

/**
 * Generated code is most of a schema's memory, about 3 kB for each subschema, so only the schemas in recent use keep
 * theirs. A small one makes it again in about a millisecond. A large one would stall other callers, and never loses it.
 */
const sizeCalculation = (_validator: Validator, linked: LinkedSchema): number => linked.pointers.size;
const recent = {
  quick: new LRUCache({ max: 4000, maxSize: 20_000, sizeCalculation }),
  thorough: new LRUCache({ max: 200, maxSize: 4000, sizeCalculation }),
};
type Mode = keyof typeof recent;

/** Most fields with a default are like many others, but for the default. */
const fieldValidators = new LRUCache<string, { node: SchemaNode; validator: Validator }>({
  max: 500,
  maxEntrySize: 1000,
  sizeCalculation: (_entry, text) => text.length,
});

/** Throws a `SchemaError` unless the schema can be enforced. That verdict is cheap: code is generated at first use. */
export function compileSchema(
  schema: JsonObject,
  options: { unknownFields?: 'reject' | 'allow' } = {},
): CompiledSchema {
  return new Schema(linkSchema(schema), options.unknownFields === 'reject');
}

/** A validator for a field that refers to nothing, with the node that it was made for. */
function sharedFor(field: SchemaNode): { node: SchemaNode; validator: Validator } {
  const text = JSON.stringify({ ...field, default: undefined });
  const shared = fieldValidators.get(text) ?? { node: field, validator: new Validator([], { allErrors: false }) };
  fieldValidators.set(text, shared);
  return shared;
}

class Schema implements CompiledSchema {
  readonly hasSecrets: boolean;
  readonly #linked: LinkedSchema;
  readonly #root: SchemaNode;
  readonly #hasDefaults: boolean;
  readonly #hasExactDefaults: boolean;
  readonly #kept: Partial<Record<Mode, Validator>> = {};
  #defaults: Defaults | undefined;
  #secrets: Secrets | undefined;

  constructor(linked: LinkedSchema, rejectsUnknown: boolean) {
    const nodes = [...linked.pointers.keys()];
    const defaults = nodes.map((node) => node.default).filter((value) => value !== undefined);
    this.#linked = linked;
    this.#root = rejectsUnknown ? rejectUnknownFields(linked.root) : linked.root;
    this.#hasDefaults = defaults.length > 0;
    this.#hasExactDefaults = documentOf(defaults).hasExactNumbers;
    this.hasSecrets = nodes.some((node) => node.writeOnly);
    if (nodes.length <= SURELY_COMPILES && !nodes.some((node) => node.dependentRequired)) return;
    try {
      this.#validator('quick').compile(this.#root);
    } catch (error) {
      throw new SchemaError(`The schema is too large to compile: ${messageOf(error)}`, '');
    }
  }

  get warnings(): readonly string[] {
    const broken = this.#hasDefaults ? this.#loadDefaults().broken : [];
    const pointers = new Set(broken.map((field) => this.#linked.pointers.get(field)));
    return [
      ...this.#linked.warnings,
      ...[...pointers].map((at) => `${at} has a default that breaks its own schema, so it is not filled in`),
    ];
  }

  check({ value, hasExactNumbers }: JsonDocument): readonly SchemaFault[] {
    const exact = hasExactNumbers || this.#hasExactDefaults;
    const first = this.#faults(this.#validator('quick'), this.#root, value, exact);
    if (first === VALID || first === undefined) return first ?? TOO_COSTLY;
    // Valid values never pay for collecting every fault. If there are too many to collect, the first will do.
    const all = this.#faults(this.#validator('thorough'), this.#root, value, exact);
    return all?.length ? all : first;
  }

  fillDefaults(value: Json): boolean {
    if (!this.#hasDefaults) return false;
    const defaults = this.#loadDefaults();
    const changed = withinBudget(value, () => defaults.fill(this.#linked.root, value));
    if (changed === undefined)
      throw new Problem('too_large', 'The input is too large once its defaults are filled in.');
    return changed;
  }

  secretsIn(value: Json): Json[] {
    return this.hasSecrets ? this.#loadSecrets().separate(value).secrets : [];
  }

  redact(value: Json): Json {
    return this.hasSecrets ? this.#loadSecrets().separate(value).redacted : value;
  }

  #faults(validator: Validator, node: SchemaNode, value: Json, exact: boolean): readonly SchemaFault[] | undefined {
    try {
      return withinBudget(value, () => {
        const errors = validator.errorsIn(node, value, exact);
        return errors ? faultsOf(errors, validator) : VALID;
      });
    } finally {
      validator.forget();
    }
  }

  #validator(mode: Mode): Validator {
    const linked = this.#linked;
    const known = this.#kept[mode] ?? recent[mode].get(linked);
    if (known) return known;
    const validator = new Validator(linked.definitions, { allErrors: mode === 'thorough' });
    if (linked.pointers.size > SURELY_COMPILES) this.#kept[mode] = validator;
    else recent[mode].set(linked, validator);
    return validator;
  }

  #loadDefaults(): Defaults {
    return (this.#defaults ??= new Defaults(this.#linked.root, (field, value) => {
      const isAlone = this.#linked.definitions.length === 0;
      const { node, validator } = isAlone ? sharedFor(field) : { node: field, validator: this.#validator('quick') };
      return this.#faults(validator, node, value, this.#hasExactDefaults) === VALID;
    }));
  }

  #loadSecrets(): Secrets {
    return (this.#secrets ??= new Secrets(this.#linked.root));
  }
}
