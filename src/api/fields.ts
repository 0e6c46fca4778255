import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from './json.ts';

const FREE_FORM = { 'x-kubernetes-preserve-unknown-fields': true };

export const anyJson = (description: string): z.ZodType<Json, Json> =>
  z.custom<Json>((value) => value !== undefined, 'is required').meta({ description, ...FREE_FORM });

export const anyObject = (description: string): z.ZodType<JsonObject, JsonObject> =>
  z.custom<JsonObject>(isJsonObject, 'must be a mapping').meta({ description, type: 'object', ...FREE_FORM });

/** A JSON Schema. As JSON text it keeps its key order and nulls, which `kubectl apply` may not. */
export const jsonSchema = (description: string): z.ZodType<JsonObject | string, JsonObject | string> =>
  z
    .custom<JsonObject | string>((value) => isJsonObject(value) || typeof value === 'string', 'must be a JSON Schema')
    .meta({ description: `${description} A mapping, or the same as JSON text.`, ...FREE_FORM });

export const text = (description: string, maxLength: number = 253): z.ZodString =>
  z.string().min(1).max(maxLength).describe(description);

export const whole = (description: string, min: number, max: number): z.ZodInt =>
  z.int().min(min).max(max).describe(description);

export const expression = (description: string): z.ZodString => text(description, 4096);

export const reference = (description: string): z.ZodString =>
  text(`${description} An id with at least a major version, or the name of a resource in this namespace.`);

/** Requires exactly one of `keys`, in `lint` and in the API server alike. */
export function exactlyOne<Schema extends z.ZodObject>(schema: Schema, keys: readonly string[]): Schema {
  const message = `set exactly one of ${keys.join(', ')}`;
  // CEL reserves some words, and Kubernetes escapes fields that are named after them.
  const tests = keys.map((key) => `has(self.${key === 'namespace' ? '__namespace__' : key})`);
  return schema
    .refine((value: Record<string, unknown>) => keys.filter((key) => value[key] !== undefined).length === 1, message)
    .meta({
      ...schema.meta(),
      'x-kubernetes-validations': [{ rule: `[${tests.join(', ')}].exists_one(x, x)`, message }],
    });
}
