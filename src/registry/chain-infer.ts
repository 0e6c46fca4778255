import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import type { Fault, SkillChain } from '../api/resources.ts';
import { parseJson } from '../contract/json.ts';
import { follow, type Placement } from './chain-fit.ts';
import { planOf, type ChainPlan, type Resolve } from './chain-plan.ts';
import { ANY, fieldsOf, memberOf, neededBy, typeOfValue, type Shape } from './chain-shapes.ts';

/** One value that a chain needs or gives. */
interface Part {
  readonly path: Fault['path'];
  readonly shape: Shape;
  readonly isRequired: boolean;
}

const described = (schema: JsonObject): Shape => ({ schema, root: schema });

/** Joins parts into one schema. A part keeps all that its own schema says, its secret fields above all. */
function assemble(parts: readonly Part[]): JsonObject {
  const definitions = new Map<JsonObject, { name: string; schema?: Json }>();
  const moved = (schema: JsonObject, name: string): JsonObject => {
    const { $id: _id, $schema: _dialect, ...body } = schema;
    const redirect = (key: string, value: unknown): unknown =>
      key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, `#/$defs/${name}`) : value;
    return parseJson(JSON.stringify(body, redirect)) as JsonObject;
  };

  function copy({ schema, root }: Shape): JsonObject {
    if (!JSON.stringify(schema).includes('"$ref"')) return moved(schema, '');
    const { name } = definitions.get(root) ?? { name: `source${definitions.size + 1}` };
    definitions.set(root, { name, schema: moved(root, name) });
    return moved(schema, name);
  }

  function container(group: readonly Part[], depth: number): JsonObject {
    const members = [...Map.groupBy(group, ({ path }) => path[depth])];
    const joined = members.map(([key, member]) => [String(key), join(member, depth + 1)] as const);
    // Drafts disagree on how to describe one position of a list, so any item may be one of these, or anything.
    if (typeof members[0]?.[0] === 'number')
      return { type: 'array', items: { anyOf: [...joined.map(([, item]) => item), {}] } };
    const required = members.filter(([, member]) => member.some((part) => part.isRequired)).map(([key]) => String(key));
    return { type: 'object', ...(required.length > 0 && { required }), properties: Object.fromEntries(joined) };
  }

  function join(group: readonly Part[], depth: number): JsonObject {
    const { here = [], deeper } = Object.groupBy(group, ({ path }) => (path.length === depth ? 'here' : 'deeper'));
    const all = [...here.map(({ shape }) => copy(shape)), ...(deeper ? [container(deeper, depth)] : [])];
    const distinct = new Map(all.map((schema) => [JSON.stringify(schema), schema]));
    distinct.delete('{}');
    const allOf = [...distinct.values()];
    return allOf.length > 1 ? { allOf } : (allOf[0] ?? {});
  }

  const schema = parts.length > 0 ? join(parts, 0) : container([], 0);
  const $schema = parts.map(({ shape }) => shape.root.$schema).find(Boolean);
  const moves = Object.fromEntries([...definitions.values()].map(({ name, schema: root = {} }) => [name, root]));
  const $defs = { ...(isJsonObject(schema.$defs) && schema.$defs), ...moves };
  return { ...($schema !== undefined && { $schema }), ...schema, ...(definitions.size > 0 && { $defs }) };
}

function inputsOf({ references, slot }: Placement, isAlwaysRead: boolean): Part[] {
  return references.flatMap(({ root, path, whole }): Part[] => {
    if (root !== 'input') return [];
    const { shape, isRequired } = slot;
    if (!whole) {
      // What goes into secret text is secret too.
      const isSecret = shape.schema.writeOnly === true || shape.schema.format === 'password';
      return [{ path, shape: isSecret ? described({ writeOnly: true }) : ANY, isRequired: isAlwaysRead }];
    }
    if (path.length > 0 || fieldsOf(shape).length === 0)
      return [{ path, shape, isRequired: isAlwaysRead && isRequired }];
    const needed = neededBy(shape);
    return fieldsOf(shape).map((key) => ({
      path: [key],
      shape: memberOf(shape, key),
      isRequired: isAlwaysRead && needed.includes(key),
    }));
  });
}

function outputsOf({ at, value, references: [reference] }: Placement, plan: ChainPlan, input: Shape): Part[] {
  if (!reference?.whole) {
    const hasMembers = (Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length > 0;
    return hasMembers ? [] : [{ path: at, shape: described({ type: typeOfValue(value) }), isRequired: true }];
  }
  const shape = follow(plan.named.get(reference.root)?.output ?? input, reference);
  return [{ path: at, shape: typeof shape === 'string' ? ANY : shape, isRequired: false }];
}

/** The schemas of a plain chain: it takes what its steps read from `input`, and gives what its output is made of. */
export function inferChainContract(
  chain: SkillChain,
  resolve: Resolve,
): { inputSchema: JsonObject; outputSchema: JsonObject } {
  const plan = planOf(chain, resolve);
  const output = plan.outputInto(ANY);
  const read = [
    ...plan.steps.flatMap(({ placements, when }) => placements.flatMap((placement) => inputsOf(placement, !when))),
    ...(output ?? []).flatMap((placement) => inputsOf(placement, true)),
  ];
  const tested = plan.steps
    .flatMap(({ spec }) => [...(spec.when ?? '').matchAll(/(?<![\w.])input(?:\.(\w+)|\[['"](.+?)['"]\])/g)])
    .map(([, dotted, quoted]) => dotted ?? quoted ?? '')
    .filter((key) => !read.some(({ path }) => path[0] === key));
  const inputSchema = assemble([...read, ...tested.map((key) => ({ path: [key], shape: ANY, isRequired: false }))]);
  const last = plan.steps.at(-1)?.output ?? ANY;
  return {
    inputSchema,
    outputSchema: output
      ? assemble(output.flatMap((placement) => outputsOf(placement, plan, described(inputSchema))))
      : last.root,
  };
}
