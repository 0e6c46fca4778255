import { isJsonObject, type Json } from '../../api/json.ts';
import { compilePattern } from '../../contract/pattern.ts';
import { draftOf } from '../../contract/schema-drafts.ts';
import { mapMembers } from '../../contract/values.ts';
import { quote } from '../../contract/wording.ts';

/** Whether the gateway can check a pattern. If not, `omissions` is told. */
export function keepsPattern(source: Json, omissions: Set<string>): boolean {
  try {
    if (typeof source === 'string') compilePattern(source);
    return true;
  } catch {
    omissions.add(`The gateway does not check the pattern ${quote(source)}.`);
    return false;
  }
}

/** Where a looser subschema would make the whole refuse more. */
const NEGATING = new Set(['not', 'if', 'oneOf']);

/** The schema without the patterns that the gateway cannot check, and otherwise as it was written. */
export function withCheckablePatterns(root: Json, omissions: Set<string>): Json {
  if (!isJsonObject(root)) return root;
  const { keywords } = draftOf(root, '');
  const visit = (node: Json): Json => {
    if (Array.isArray(node)) return node.map(visit);
    if (!isJsonObject(node)) return node;
    const schema = { ...node };
    if (node.pattern !== undefined && !keepsPattern(node.pattern, omissions)) delete schema.pattern;
    for (const [keyword, value] of Object.entries(node)) {
      const holds = NEGATING.has(keyword) ? undefined : keywords.get(keyword);
      if (holds === 'schema' || holds === 'list') schema[keyword] = visit(value);
      if (holds === 'map' && isJsonObject(value)) schema[keyword] = mapMembers(value, visit);
    }
    return schema;
  };
  return visit(root);
}
