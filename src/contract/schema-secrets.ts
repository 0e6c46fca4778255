import { isJsonObject, type Json } from '../api/json.ts';
import { meantBy } from '../api/nearest.ts';
import { spend, withinBudget } from './budget.ts';
import {
  branchesOf,
  childrenAt,
  declaredKeys,
  leadingTo,
  propertyOf,
  reach,
  type SchemaNode,
  subschemasOf,
} from './schema-node.ts';
import { typeNameOf, typesIn } from './schema-shapes.ts';
import { mapMembers, type Step } from './values.ts';

const REDACTED = '[redacted]';

/**
 * Finds `writeOnly` and `format: password` values. Refused values are recorded too, so it errs towards hiding: every
 * alternative counts, as does a value of the wrong type in place of a secret's parent, and a secret's misspelled key.
 */
export class Secrets {
  readonly #root: SchemaNode;
  readonly #relevant: ReadonlySet<SchemaNode>;
  readonly #branches = new Map<SchemaNode, SchemaNode[]>();

  constructor(root: SchemaNode) {
    const nodes = reach([root], subschemasOf);
    this.#root = root;
    this.#relevant = leadingTo(
      nodes.filter((node) => node.writeOnly),
      nodes,
    );
  }

  /** A copy with each secret replaced, and the secrets. Parts that hold none are shared with `value`. */
  separate(value: Json): { redacted: Json; secrets: Json[] } {
    const secrets: Json[] = [];
    const redacted = withinBudget(value, () => this.#visit([this.#root], value, secrets));
    return redacted === undefined ? { redacted: REDACTED, secrets: [value] } : { redacted, secrets };
  }

  #visit(candidates: readonly SchemaNode[], value: Json, secrets: Json[]): Json {
    const nodes = candidates.filter((node) => this.#relevant.has(node));
    if (nodes.length === 0) return value;
    const parts = nodes.length === 1 ? this.#branchesOf(nodes[0]!) : reach(nodes, branchesOf);
    spend(20 * parts.length);
    const type = typeNameOf(value);
    if (
      parts.some((part) => part.writeOnly) ||
      (value !== null && !nodes.some((node) => typesIn(node).includes(type)))
    ) {
      secrets.push(value);
      return REDACTED;
    }
    if (Array.isArray(value)) return value.map((item, index) => this.#visit(describing(parts, index), item, secrets));
    if (!isJsonObject(value)) return value;
    return mapMembers(value, (member, key) => this.#visit(describing(parts, key), member, secrets));
  }

  #branchesOf(node: SchemaNode): SchemaNode[] {
    if (!this.#branches.has(node)) this.#branches.set(node, reach([node], branchesOf));
    return this.#branches.get(node)!;
  }
}

function describing(parts: readonly SchemaNode[], step: Step): SchemaNode[] {
  spend(10 * parts.length);
  const isItem = typeof step === 'number';
  const isDeclared = isItem || parts.some((part) => propertyOf(part, step));
  const meant = isDeclared ? undefined : misspelled(step, declaredKeys(parts));
  const found = parts.flatMap((part) => {
    const children = childrenAt(part, step);
    const rest = children.length > 0 ? undefined : isItem ? part.unevaluatedItems : part.unevaluatedProperties;
    return [...children, rest, isItem ? part.contains : meant === undefined ? undefined : propertyOf(part, meant)];
  });
  return found.filter((node) => node !== undefined);
}

function misspelled(key: string, declared: readonly string[]): string | undefined {
  spend(30 * declared.length);
  return meantBy(key, declared);
}
