import { spend } from './budget.ts';
import { canonicalJson } from './canonical.ts';
import type { SchemaNode, TypeName } from './schema-node.ts';
import { unlinkSchema } from './schema-unlink.ts';

/** Keywords that are read together, and the type of value that they bind if there is only one. */
const RULES: readonly { keywords: readonly (keyof SchemaNode & string)[]; type?: TypeName }[] = [
  { keywords: ['not'] },
  { keywords: ['if', 'then', 'else'] },
  { keywords: ['contains', 'minContains', 'maxContains'], type: 'array' },
  { keywords: ['unevaluatedItems'], type: 'array' },
  { keywords: ['dependentRequired'], type: 'object' },
  { keywords: ['dependentSchemas'], type: 'object' },
  { keywords: ['propertyNames'], type: 'object' },
  { keywords: ['patternProperties'], type: 'object' },
];

/** The rules that `after` has and `before` lacks. Whether one such rule implies another is not worked out. */
export function addedRules(before: readonly SchemaNode[], after: readonly SchemaNode[], type: TypeName): string[] {
  return RULES.filter(({ keywords, type: bound = type }) => {
    const textsIn = (parts: readonly SchemaNode[]): Set<string> =>
      new Set(parts.filter((part) => part[keywords[0]!]).map((part) => textOf(part, keywords)));
    return bound === type && !textsIn(after).isSubsetOf(textsIn(before));
  }).map(({ keywords }) => `a new or changed "${keywords[0]}"`);
}

/** The same for the same rule, wherever its definitions stand and however it is described. */
function textOf(node: SchemaNode, keywords: readonly (keyof SchemaNode)[]): string {
  const rule: SchemaNode = Object.fromEntries(keywords.map((keyword) => [keyword, node[keyword]]));
  const text = canonicalJson(unlinkSchema(rule, 'description'));
  spend(20 * text.length);
  return text;
}
