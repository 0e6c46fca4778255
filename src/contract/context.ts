import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';

export const CONTEXT_KEY = '_context';

const TURNS_KEPT = 3;

/** Removes the conversation state from an input, and returns it. */
export function takeContext(input: Json): Json | undefined {
  if (!isJsonObject(input)) return undefined;
  const context = input[CONTEXT_KEY];
  if (context !== undefined) delete input[CONTEXT_KEY];
  return context;
}

export function isContext(context: Json): context is JsonObject {
  return isJsonObject(context) && (context.turns === undefined || Array.isArray(context.turns));
}

/** The input as a skill with `requiresContext` receives it. */
export function withContext(input: JsonObject, { turns, user }: JsonObject): JsonObject {
  const context: JsonObject = { turns: Array.isArray(turns) ? turns.slice(-TURNS_KEPT) : [] };
  if (user !== undefined) context.user = user;
  return { ...input, [CONTEXT_KEY]: context };
}
