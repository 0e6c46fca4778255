import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';

const DEEPEST = 4;
const STRUCTURE = new Set(['type', 'properties', 'required', 'items', 'description', 'title', '$defs', 'definitions']);
const BLANKS: Readonly<Record<string, Json>> = { string: '', integer: 0, number: 0, boolean: false, array: [] };

export interface Field {
  readonly path: string;
  readonly type: string;
  readonly required: boolean;
  readonly description: string | undefined;
  /** Every other keyword, such as `minimum: 1`. */
  readonly rules: readonly string[];
}

const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);

function typeOf({ type, items }: JsonObject): string {
  const names = listOf(type).filter((name) => typeof name === 'string');
  return type === 'array' && objectOf(items).type ? `${typeOf(objectOf(items))}[]` : names.join(' | ');
}

/** The declared properties, flattened for reading. The schema itself is shown too, and is what counts. */
export function fieldsOf(schema: Json | undefined, prefix = '', depth = 0): Field[] {
  const { properties, required, items } = objectOf(schema);
  if (depth > DEEPEST) return [];
  if (isJsonObject(items)) return fieldsOf(items, `${prefix}[]`, depth + 1);
  return Object.entries(objectOf(properties)).flatMap(([name, value]) => {
    const property = objectOf(value);
    const path = prefix ? `${prefix}.${name}` : name;
    const field = {
      path,
      type: typeOf(property),
      required: listOf(required).includes(name),
      description: typeof property.description === 'string' ? property.description : undefined,
      rules: Object.entries(property)
        .filter(([keyword]) => !STRUCTURE.has(keyword))
        .map(([keyword, rule]) => `${keyword}: ${JSON.stringify(rule)}`),
    };
    return [field, ...fieldsOf(property, path, depth + 1)];
  });
}

/** A starting point for a skill that has no example: its required fields, to be filled in. */
export function blankOf(schema: Json | undefined): Json {
  const { type, properties, required, default: preset, const: constant, enum: choices, minimum } = objectOf(schema);
  const [name] = listOf(type);
  const blank =
    preset ?? constant ?? listOf(choices)[0] ?? minimum ?? (typeof name === 'string' ? BLANKS[name] : undefined);
  const keys = listOf(required).filter((key) => typeof key === 'string');
  return blank ?? Object.fromEntries(keys.map((key) => [key, blankOf(objectOf(properties)[key])]));
}
