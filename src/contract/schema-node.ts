import type { Json } from '../api/json.ts';
import type { Numeric } from './numbers.ts';
import type { JsonType, Step } from './values.ts';

export class SchemaError extends Error {
  /** Where in the schema the fault is. */
  readonly pointer: string;

  constructor(message: string, pointer: string) {
    super(message);
    this.pointer = pointer;
  }
}

export type TypeName = JsonType | 'integer';
export type Matcher = { test(text: string): boolean };

/** The node that `$ref` leads to. */
export const TARGET = Symbol('target');
/** Marks the schema `false`. Where it refuses further keys, it lists the declared ones. */
export const NOTHING = Symbol('nothing');
/** The compiled keys of `patternProperties`, with their schemas. */
export const PATTERNS = Symbol('patterns');

/** A subschema of any draft, restated in 2020-12 with its references resolved. It is still a valid JSON Schema. */
export interface SchemaNode {
  $ref?: string;
  [TARGET]?: SchemaNode;
  [NOTHING]?: readonly string[];
  [PATTERNS]?: readonly (readonly [Matcher, SchemaNode])[];
  type?: TypeName[];
  enum?: Json[];
  const?: Json;
  default?: Json;
  writeOnly?: boolean;
  format?: string;
  pattern?: string;
  multipleOf?: Numeric;
  minimum?: Numeric;
  maximum?: Numeric;
  exclusiveMinimum?: Numeric;
  exclusiveMaximum?: Numeric;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  minProperties?: number;
  maxProperties?: number;
  minContains?: number;
  maxContains?: number;
  uniqueItems?: boolean;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  allOf?: SchemaNode[];
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  not?: SchemaNode;
  if?: SchemaNode;
  then?: SchemaNode;
  else?: SchemaNode;
  dependentSchemas?: Record<string, SchemaNode>;
  properties?: Record<string, SchemaNode>;
  patternProperties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  unevaluatedProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  prefixItems?: SchemaNode[];
  items?: SchemaNode;
  contains?: SchemaNode;
  unevaluatedItems?: SchemaNode;
}

export function nothing(declared: readonly string[] = []): SchemaNode {
  return { not: {}, [NOTHING]: declared };
}

function present(nodes: (SchemaNode | undefined)[]): SchemaNode[] {
  return nodes.filter((node) => node !== undefined);
}

/** The subschemas that always apply to the same value. */
export function conjunctsOf(node: SchemaNode): SchemaNode[] {
  return present([node[TARGET], ...(node.allOf ?? [])]);
}

/** The subschemas that may describe the same value. */
export function branchesOf(node: SchemaNode): SchemaNode[] {
  const { anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  const conditional = present([node.if, node.then, node.else]);
  return [...conjunctsOf(node), ...anyOf, ...oneOf, ...conditional, ...Object.values(dependentSchemas)];
}

/** The subschemas of a value's members and items. */
export function childrenOf(node: SchemaNode): SchemaNode[] {
  const { properties = {}, patternProperties = {}, prefixItems = [] } = node;
  const rest = [
    node.additionalProperties,
    node.unevaluatedProperties,
    node.items,
    node.contains,
    node.unevaluatedItems,
  ];
  return [...Object.values(properties), ...Object.values(patternProperties), ...prefixItems, ...present(rest)];
}

/** The given nodes, and all that `next` leads to from them. */
export function reach(start: Iterable<SchemaNode>, next: (node: SchemaNode) => Iterable<SchemaNode>): SchemaNode[] {
  const found = new Set(start);
  for (const node of found) for (const other of next(node)) found.add(other);
  return [...found];
}

export function propertyOf(node: SchemaNode, key: string): SchemaNode | undefined {
  return node.properties && Object.hasOwn(node.properties, key) ? node.properties[key] : undefined;
}

/** The subschemas that this node alone gives to one member or item. Matching a key spends from the budget. */
export function childrenAt(node: SchemaNode, step: Step): SchemaNode[] {
  if (typeof step === 'number') return present([node.prefixItems?.[step] ?? node.items]);
  const matched = node[PATTERNS]?.filter(([pattern]) => pattern.test(step)).map(([, child]) => child) ?? [];
  const named = present([propertyOf(node, step), ...matched]);
  return named.length > 0 ? named : present([node.additionalProperties]);
}

export function declaredKeys(nodes: readonly SchemaNode[]): string[] {
  return [...new Set(nodes.flatMap((node) => [...Object.keys(node.properties ?? {}), ...(node.required ?? [])]))];
}

/** Whether a value's schemas list `properties` and say no word on further keys. */
export function isPlainObject(node: SchemaNode): boolean {
  const speaks = (part: SchemaNode): unknown =>
    part.additionalProperties ?? part.patternProperties ?? part.unevaluatedProperties ?? part.propertyNames;
  return reach([node], conjunctsOf).some((part) => part.properties) && !reach([node], branchesOf).some(speaks);
}

/** `unknownFields: reject`. The root is wrapped, not changed, as nested values may refer to it. */
export function rejectUnknownFields(root: SchemaNode): SchemaNode {
  if (!isPlainObject(root)) return root;
  const keys = declaredKeys(reach([root], branchesOf));
  return {
    allOf: [root],
    properties: Object.fromEntries(keys.map((key) => [key, {}])),
    additionalProperties: nothing(keys),
  };
}

export function subschemasOf(node: SchemaNode): SchemaNode[] {
  return [...branchesOf(node), ...childrenOf(node)];
}

/** The `goals`, and those of `nodes` that have one somewhere beneath them. */
export function leadingTo(goals: readonly SchemaNode[], nodes: readonly SchemaNode[]): Set<SchemaNode> {
  const edges = nodes.flatMap((parent) => subschemasOf(parent).map((child) => ({ parent, child })));
  const into = Map.groupBy(edges, ({ child }) => child);
  return new Set(reach(goals, (node) => into.get(node)?.map(({ parent }) => parent) ?? []));
}
