import type { Example } from '../../api/contract-fields.ts';
import type { JsonObject } from '../../api/json.ts';
import { jsonBytes } from '../../invoke/input.ts';
import type { LiveSkill } from '../../invoke/live-skill.ts';
import { JSON_TYPE } from '../http.ts';
import { toolNameOf } from '../mcp/tool-names.ts';
import { descriptionOf } from '../mcp/tools.ts';
import { portableSchema } from '../portable-schema.ts';
import { ANSWER_HEADERS, OTHER_RESPONSES, PARAMETERS } from './components.ts';
import { schemaFor30 } from './version-3-0.ts';

export type Version = '3.0' | '3.1';

/** One skill's share of the document, as JSON members without the braces around them. */
export interface Fragments {
  readonly path: Buffer;
  readonly schemas: Buffer;
}

const SCHEMAS = '#/components/schemas/';

export function membersOf(object: object): Buffer {
  return jsonBytes(object).subarray(1, -1);
}

/** The tool's name with the rest of the version, since every release has an operation of its own. */
function operationIdOf(id: string): string {
  return [toolNameOf(id), ...id.split('.').slice(1)].join('_');
}

function examplesOf(examples: readonly Example[], part: 'input' | 'output'): object | undefined {
  const given = examples.filter((example) => example[part] !== undefined);
  if (given.length === 0) return undefined;
  return Object.fromEntries(given.map((example) => [example.name, { value: example[part] }]));
}

export function fragmentsOf(skill: LiveSkill, version: Version): Fragments {
  const { id, contract, settings } = skill;
  const operationId = operationIdOf(id);
  const schemas: Record<string, JsonObject> = {};
  const contentOf = (part: 'input' | 'output'): object => {
    const name = `${operationId}.${part}`;
    const { root, definitions } = portableSchema(contract[`${part}Schema`], `${SCHEMAS}${name}.`);
    const inDialect = (schema: JsonObject): JsonObject => (version === '3.0' ? schemaFor30(schema) : schema);
    schemas[name] = inDialect(root);
    for (const [key, definition] of definitions) schemas[`${name}.${key}`] = inDialect(definition);
    return { [JSON_TYPE]: { schema: { $ref: SCHEMAS + name }, examples: examplesOf(contract.examples, part) } };
  };
  const post = {
    operationId,
    summary: settings.displayName ?? id,
    description: descriptionOf(skill),
    tags: id.split(':', 1),
    deprecated: settings.state === 'deprecated' || undefined,
    parameters: PARAMETERS,
    requestBody: { required: true, content: contentOf('input') },
    responses: {
      200: { description: "The skill's verified output.", headers: ANSWER_HEADERS, content: contentOf('output') },
      ...OTHER_RESPONSES,
    },
  };
  return { path: membersOf({ [`/skills/${id}/invoke`]: { post } }), schemas: membersOf(schemas) };
}
