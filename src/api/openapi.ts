import { z } from 'zod';
import type { Json } from './json.ts';
import { CUSTOM_KINDS, type Fault, type CustomKind } from './resources.ts';

export const FREE_FORM = 'x-kubernetes-preserve-unknown-fields';

/** One node of a structural schema, the subset of OpenAPI that a CRD may use. */
export interface Field {
  readonly type?: string;
  readonly description?: string;
  readonly default?: Json;
  readonly enum?: readonly string[];
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Field>>;
  readonly additionalProperties?: Field;
  readonly items?: Field;
  readonly [keyword: string]: unknown;
}

const roots = new Map<CustomKind, Field>();

function structural(schema: z.ZodType, isApplied: boolean): Field {
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'openapi-3.0',
    unrepresentable: 'any',
    override: ({ jsonSchema: node, path }) => {
      // The API server refuses this keyword beside `properties`. It rejects or prunes unknown fields by itself.
      if (node.properties) delete node.additionalProperties;
      if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
      if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
      // Otherwise the API server would drop an example's `output: null`.
      if (node[FREE_FORM] && !node.type) node.nullable = true;
      // A server-side apply stores null for a mapping that it empties, unless it replaces that mapping whole.
      const canBeEmptied = node.type === 'object' && !node.required?.length && path.at(-2) === 'properties';
      if (isApplied && canBeEmptied) node['x-kubernetes-map-type'] = 'atomic';
    },
  }) as Field;
}

/** The `spec` and `status` of a kind, as the API server sees them. */
export function openApiOf(kind: CustomKind): Field {
  const root = roots.get(kind) ?? {
    type: 'object',
    description: CUSTOM_KINDS[kind].spec.description,
    required: ['spec'],
    properties: {
      spec: structural(CUSTOM_KINDS[kind].spec, true),
      status: structural(CUSTOM_KINDS[kind].status, false),
    },
  };
  roots.set(kind, root);
  return root;
}

/** The field at `path`. For a path that leads into free-form content, that is the field which holds the content. */
export function fieldAt(kind: CustomKind, path: Fault['path']): Field | undefined {
  let field: Field | undefined = openApiOf(kind);
  for (const part of path) {
    if (!field || field[FREE_FORM]) break;
    if (typeof part === 'number') field = field.items;
    else
      field =
        field.properties && Object.hasOwn(field.properties, part) ? field.properties[part] : field.additionalProperties;
  }
  return field;
}
