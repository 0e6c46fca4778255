import type { Json, JsonObject } from '../api/json.ts';
import { messageOf } from '../api/problem.ts';
import { doubleOf, isNumeric } from './numbers.ts';
import { compilePattern, type Pattern } from './pattern.ts';
import { KEPT_BESIDE_REF, type Place, SchemaIndex } from './schema-index.ts';
import {
  branchesOf,
  type Matcher,
  NOTHING,
  nothing,
  PATTERNS,
  SchemaError,
  type SchemaNode,
  TARGET,
  type TypeName,
} from './schema-node.ts';
import { mapMembers, pointerTo } from './values.ts';
import { quote } from './wording.ts';

export interface LinkedSchema {
  readonly root: SchemaNode;
  /** What `#/$defs/N` refers to. */
  readonly definitions: readonly SchemaNode[];
  /** Every node, with its place in the author's schema. */
  readonly pointers: ReadonlyMap<SchemaNode, string>;
  readonly warnings: readonly string[];
}

/** For each dynamic anchor, the outermost schema that declared it on the way here. */
type DynamicScope = ReadonlyMap<string, Place>;

const MAX_NODES = 5000;
const MAX_DEPTH = 200;
const MAX_PATTERN_WEIGHT = 50_000;
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
const COUNT = /^(?:min|max)[A-Z]/;

/**
 * Restates a schema of any draft as plain 2020-12, so that the rest of this folder knows one dialect and ajv resolves
 * nothing. A dynamic reference becomes a static one: its target is copied for each scope that it can be reached in.
 */
export function linkSchema(schema: JsonObject): LinkedSchema {
  if (isDeeperThan(MAX_DEPTH, schema))
    throw new SchemaError(`The schema is nested more than ${MAX_DEPTH} levels deep`, '');
  return new Linker(new SchemaIndex(schema)).link();
}

function isDeeperThan(levels: number, value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((member: Json) => isDeeperThan(levels - 1, member));
}

class Linker {
  readonly #index: SchemaIndex;
  readonly #pointers = new Map<SchemaNode, string>();
  readonly #targets = new Map<string, { number: number; node: SchemaNode; place: Place; scope: DynamicScope }>();
  readonly #patterns = new Set<Pattern>();
  #patternWeight = 0;

  constructor(index: SchemaIndex) {
    this.#index = index;
  }

  link(): LinkedSchema {
    const root = this.#restate(this.#index.at(''), new Map());
    // The map grows as the targets' own references are met.
    for (const { node, place, scope } of this.#targets.values()) this.#restate(place, scope, node);
    const definitions = [...this.#targets.values()].map(({ node }) => node);
    const finished = new Map<SchemaNode, boolean>();
    for (const node of definitions) this.#refuseLoops(node, finished, 0);
    return { root, definitions, pointers: this.#pointers, warnings: this.#index.warnings };
  }

  #restate(place: Place, outer: DynamicScope, node: SchemaNode = {}): SchemaNode {
    const { schema, pointer, resource } = place;
    if (this.#pointers.set(node, pointer).size > MAX_NODES) {
      throw new SchemaError(`The schema has more than ${MAX_NODES} subschemas`, '');
    }
    if (typeof schema === 'boolean') return schema ? node : Object.assign(node, nothing());
    const scope = resource.dynamicAnchors.size > 0 ? new Map([...resource.dynamicAnchors, ...outer]) : outer;
    const child = (at: string): SchemaNode => this.#restate(this.#index.at(at), scope);
    const fields = node as Record<string, unknown>;
    for (const [keyword, value] of Object.entries(schema)) {
      if (this.#index.ignoresSiblings(schema) && !KEPT_BESIDE_REF.has(keyword)) continue;
      const restated = this.#restateKeyword(keyword, value, pointer, child);
      if (restated !== undefined) fields[keyword] = restated;
    }
    modernise(node, schema);
    if (this.#index.draft.name === '2019-09' && node.contains) {
      // Here `contains` leaves its items unevaluated, and nothing under `not` counts as evaluated.
      const { contains, minContains = 1, maxContains } = fields;
      const counted = { contains, minContains, ...(maxContains === undefined ? {} : { maxContains }) } as SchemaNode;
      node.allOf = [...(node.allOf ?? []), { not: { type: ['array'], not: counted } }];
      for (const keyword of ['contains', 'minContains', 'maxContains']) delete fields[keyword];
    }
    compilePatterns(node, (source, keyword) => this.#compilePattern(source, pointerTo(pointer, keyword)));
    this.#linkReferences(node, place, schema, scope);
    return node;
  }

  #restateKeyword(keyword: string, value: Json, pointer: string, child: (at: string) => SchemaNode): unknown {
    const holds = this.#index.draft.keywords.get(keyword);
    if (holds === 'value') return COUNT.test(keyword) && isNumeric(value) ? doubleOf(value) : value;
    if (holds === undefined || holds === 'other' || keyword === '$defs' || keyword === 'definitions') return undefined;
    const at = pointerTo(pointer, keyword);
    if (Array.isArray(value)) return value.map((_, index) => child(pointerTo(at, index)));
    if (holds === 'schema') return child(at);
    // Under `dependencies`, a member may be a list of names.
    return mapMembers(value as JsonObject, (member, key) =>
      Array.isArray(member) ? member : child(pointerTo(at, key)),
    );
  }

  #linkReferences(node: SchemaNode, from: Place, schema: JsonObject, scope: DynamicScope): void {
    for (const keyword of REFERENCES) {
      const reference = schema[keyword];
      if (typeof reference !== 'string' || !this.#index.draft.keywords.has(keyword)) continue;
      let place = this.#index.resolve(from, keyword, reference);
      const anchor = reference.split('#')[1] ?? '';
      if (keyword !== '$ref' && place.resource.dynamicAnchors.get(anchor) === place) place = scope.get(anchor) ?? place;
      const key = JSON.stringify([place.pointer, ...[...scope].map(([name, { pointer }]) => [name, pointer])]);
      const target = this.#targets.get(key) ?? { number: this.#targets.size, node: {}, place, scope };
      this.#targets.set(key, target);
      const link = { $ref: `#/$defs/${target.number}`, [TARGET]: target.node };
      if (node.$ref) node.allOf = [...(node.allOf ?? []), link];
      else Object.assign(node, link);
    }
  }

  #compilePattern(source: string, pointer: string): Pattern {
    let pattern: Pattern;
    try {
      pattern = compilePattern(source);
    } catch (error) {
      throw new SchemaError(`The pattern ${quote(source)} cannot be enforced: ${messageOf(error)}`, pointer);
    }
    if (!this.#patterns.has(pattern)) this.#patternWeight += pattern.weight;
    this.#patterns.add(pattern);
    if (this.#patternWeight <= MAX_PATTERN_WEIGHT) return pattern;
    throw new SchemaError('The patterns repeat too much in all; state long lengths with maxLength', pointer);
  }

  #refuseLoops(node: SchemaNode, finished: Map<SchemaNode, boolean>, depth: number): void {
    if (finished.get(node)) return;
    if (finished.has(node) || depth > MAX_DEPTH) {
      const cause = finished.has(node) ? 'back to itself' : `through more than ${MAX_DEPTH} schemas`;
      throw new SchemaError(`$ref leads ${cause} without reaching a member or an item`, this.#pointers.get(node) ?? '');
    }
    finished.set(node, false);
    for (const next of [...branchesOf(node), ...(node.not ? [node.not] : [])])
      this.#refuseLoops(next, finished, depth + 1);
    finished.set(node, true);
  }
}

interface OlderNode extends SchemaNode {
  additionalItems?: SchemaNode;
  dependencies?: Record<string, SchemaNode | string[]>;
}

function modernise(node: OlderNode, schema: JsonObject): void {
  if (node.type) node.type = [...new Set([node.type, schema.nullable === true ? 'null' : []].flat())] as TypeName[];
  if (schema.format === 'password' || schema.writeOnly === true) node.writeOnly = true;
  if (Array.isArray(node.items)) {
    node.prefixItems = node.items as SchemaNode[];
    if (node.additionalItems) node.items = node.additionalItems;
    else delete node.items;
  }
  if (node.additionalItems) delete node.additionalItems;
  if (node.dependencies) {
    const rules = Object.entries(node.dependencies).map(([key, rule]): SchemaNode =>
      Array.isArray(rule) ? { dependentRequired: { [key]: rule } } : { dependentSchemas: { [key]: rule } },
    );
    if (rules.length > 0) node.allOf = [...(node.allOf ?? []), ...rules];
    delete node.dependencies;
  }
  if (node.additionalProperties?.[NOTHING]) node.additionalProperties[NOTHING] = Object.keys(node.properties ?? {});
}

function compilePatterns(node: SchemaNode, compile: (source: string, keyword: string) => Matcher): void {
  if (node.pattern !== undefined) compile(node.pattern, 'pattern');
  // ajv passes over a key named __proto__ in both maps, so each is respelled as a pattern.
  const named = Object.entries(node.properties ?? {}).filter(([key]) => key === '__proto__');
  const patterns = [
    ...named.map(([, child]) => ['^(?:__proto__)$', child] as const),
    ...Object.entries(node.patternProperties ?? {}).map(
      ([key, child]) => [key === '__proto__' ? '(?:__proto__)' : key, child] as const,
    ),
  ];
  if (patterns.length === 0) return;
  node.patternProperties = Object.fromEntries(patterns);
  node[PATTERNS] = patterns.map(([source, child]) => [compile(source, 'patternProperties'), child]);
}
