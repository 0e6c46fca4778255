import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { STRING_FORMATS } from '../../contract/schema-formats.ts';
import { portableSchema, type PortableSchema } from '../portable-schema.ts';

const PREFIX = '#/$defs/';
const DIALECT = 'https://json-schema.org/draft/2020-12/schema';

export interface ToolSchema {
  readonly schema: JsonObject;
  /** MCP demands an object here, so the skill's value travels as the one member of one. */
  readonly wrapped: boolean;
}

/** Whether, by its types alone, every value of a schema is an object, or some value may be. */
function isObject(quantifier: 'every' | 'some', { root, definitions }: PortableSchema): boolean {
  const verdicts = new Map<Json, boolean>();
  const judge = (node: Json): boolean => {
    const { type, $ref, allOf = [], anyOf, oneOf } = node as JsonObject;
    const known = verdicts.get(node);
    if (known !== undefined) return known;
    const signs = [
      ...(type ? [[type].flat()[quantifier]((name) => name === 'object')] : []),
      ...(typeof $ref === 'string' ? [judge(definitions.get($ref.slice(PREFIX.length)) ?? {})] : []),
      ...(allOf as Json[]).map(judge),
      ...[anyOf, oneOf].filter(Array.isArray).map((branches) => branches[quantifier](judge)),
    ];
    const verdict = quantifier === 'every' ? signs.includes(true) : !signs.includes(false);
    verdicts.set(node, verdict);
    return verdict;
  };
  return judge(root);
}

function bundle(root: JsonObject, { definitions }: PortableSchema): JsonObject {
  return definitions.size > 0 ? { ...root, $defs: Object.fromEntries(definitions) } : root;
}

function asObject(portable: PortableSchema, wrapped: boolean, key: string): ToolSchema {
  const { root, definitions } = portable;
  if (wrapped)
    return { schema: bundle({ type: 'object', properties: { [key]: root }, required: [key] }, portable), wrapped };
  // Clients show a model only the root's `properties`, and a recursive type's root is often a bare reference.
  const bare = typeof root.$ref === 'string' && Object.keys(root).length === 1 ? root.$ref : undefined;
  const shown = (bare && definitions.get(bare.slice(PREFIX.length))) || root;
  return { schema: bundle({ ...shown, type: 'object' }, portable), wrapped };
}

export function inputSchemaOf(source: JsonObject): ToolSchema {
  const portable = portableSchema(source, PREFIX);
  const { schema, wrapped } = asObject(portable, !isObject('some', portable), 'input');
  // References no longer use anchors, but MCP asks that a tool's 2020-12 keywords reach the client.
  for (const [name, original] of Object.entries(isJsonObject(source.$defs) ? source.$defs : {})) {
    const { $anchor, $id } = original as JsonObject;
    const definition = portable.definitions.get(name);
    if (definition && $anchor && !$id) definition.$anchor = $anchor;
  }
  return { schema: source.$schema === DIALECT ? { $schema: DIALECT, ...schema } : schema, wrapped };
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}

/** Clients check outputs again. Leaves out the rules by which they would refuse a verified one, or the whole list. */
function spareClients(node: JsonObject): void {
  const { format, multipleOf, pattern, patternProperties } = node;
  if (typeof format === 'string' && (format === 'uri' || !STRING_FORMATS.has(format))) delete node.format;
  if (multipleOf && !Number.isInteger(multipleOf)) delete node.multipleOf;
  if (typeof pattern === 'string' && !compiles(pattern)) delete node.pattern;
  if (patternProperties && !Object.keys(patternProperties).every(compiles)) {
    delete node.patternProperties;
    delete node.additionalProperties;
  }
}

/** Nothing for a schema that says nothing. Only the revision without a handshake allows any type of output. */
export function outputSchemaOf(source: JsonObject, modern: boolean): ToolSchema | undefined {
  const portable = portableSchema(source, PREFIX, spareClients);
  if (Object.keys(portable.root).length === 0) return undefined;
  const wrapped = !isObject('every', portable);
  if (modern && wrapped) return { schema: bundle(portable.root, portable), wrapped: false };
  return asObject(portable, wrapped, 'result');
}
