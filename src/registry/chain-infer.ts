import { isJsonObject, type JsonObject } from '../api/json.ts';
import type { Fault, SkillChain } from '../api/resources.ts';
import { typeNameOf } from '../contract/schema-shapes.ts';
import { unlinkSchema } from '../contract/schema-unlink.ts';
import { follow, type Placement } from './chain-fit.ts';
import { planOf, type ChainPlan, type Resolve } from './chain-plan.ts';
import { allOf, ANY, fieldsOf, isSecret, memberOf, neededBy, type Shape } from './chain-shapes.ts';
import { frontOf } from './entry.ts';

/** One value that a chain needs or gives. */
interface Part {
  readonly path: Fault['path'];
  readonly shape: Shape;
  readonly isRequired: boolean;
}

/** Joins parts into one shape. A part keeps all that its own schema says, its secret fields above all. */
function assemble(parts: readonly Part[], depth: number = 0): Shape {
  const { here = [], deeper } = Object.groupBy(parts, ({ path }) => (path.length === depth ? 'here' : 'deeper'));
  const distinct = new Map(here.map(({ shape }) => [JSON.stringify(unlinkSchema(shape)), shape]));
  distinct.delete('{}');
  return allOf([...distinct.values(), ...(deeper || here.length === 0 ? [container(deeper ?? [], depth)] : [])]);
}

function container(parts: readonly Part[], depth: number): Shape {
  const members = [...Map.groupBy(parts, ({ path }) => path[depth])];
  const joined = members.map(([key, member]) => [String(key), assemble(member, depth + 1)] as const);
  // An index may count from the end, so any item may be one of these, or anything.
  if (typeof members[0]?.[0] === 'number')
    return { type: ['array'], items: { anyOf: [...joined.map(([, item]) => item), ANY] } };
  const required = members.filter(([, member]) => member.some((part) => part.isRequired)).map(([key]) => String(key));
  return { type: ['object'], ...(required.length > 0 && { required }), properties: Object.fromEntries(joined) };
}

function inputsOf({ references, slot }: Placement, isAlwaysRead: boolean): Part[] {
  return references.flatMap(({ root, path, whole }): Part[] => {
    if (root !== 'input') return [];
    const { shape, isRequired } = slot;
    // What goes into secret text is secret too.
    if (!whole) return [{ path, shape: isSecret(shape) ? { writeOnly: true } : ANY, isRequired: isAlwaysRead }];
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
    return hasMembers ? [] : [{ path: at, shape: { type: [typeNameOf(value)] }, isRequired: true }];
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
  const input = assemble([...read, ...tested.map((key) => ({ path: [key], shape: ANY, isRequired: false }))]);
  const last = plan.steps.at(-1)?.entry;
  return {
    inputSchema: unlinkSchema(input),
    outputSchema: output
      ? unlinkSchema(assemble(output.flatMap((placement) => outputsOf(placement, plan, input))))
      : ((last && frontOf(last).contract.outputSchema) ?? {}),
  };
}
