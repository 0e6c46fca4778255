/** A number that a double would round, kept as its digits. `JSON.stringify` writes them back unchanged. */
export interface ExactNumber {
  readonly rawJSON: string;
}

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

const rawJson = JSON as unknown as { rawJSON(digits: string): ExactNumber; isRawJSON(value: unknown): boolean };

export function exactNumber(digits: string): ExactNumber {
  return rawJson.rawJSON(digits);
}

export function isExactNumber(value: unknown): value is ExactNumber {
  return rawJson.isRawJSON(value);
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isExactNumber(value);
}
