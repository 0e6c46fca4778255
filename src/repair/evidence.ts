import type { Failure, Measurement } from '../api/failure.ts';
import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import type { Proposal } from '../api/repair.ts';
import type { Callable } from '../api/resources.ts';
import { stepsOf } from '../contract/values.ts';

/** A revision that took calls before the failing one did. */
export interface Predecessor {
  readonly name: string;
  readonly resource: Callable;
}

interface PodEvidence {
  readonly ready: number;
  /** A container that the kernel killed for its memory while the calls were failing. */
  readonly outOfMemory?: string;
  readonly trouble?: { readonly reason: string; readonly message: string };
  /** Such as `Secret keys`. */
  readonly mounts: readonly string[];
}

/** All that a diagnosis may rest on. */
export interface Evidence {
  /** As the failing revision has it, with today's settings and annotations. */
  readonly resource: Callable;
  readonly timeoutMs: number;
  readonly outputSchema: JsonObject;
  /** At least one, oldest first. */
  readonly failures: readonly Failure[];
  /** Calls that the revision has answered well, as far as the running gateways know, and the slowest of the latest. */
  readonly passes: number;
  readonly slowestMs?: number;
  /** Absent for a revision that needs none. */
  readonly pods?: PodEvidence;
  /** The last one, unless it was replaced while it was failing too. */
  readonly predecessor?: Predecessor;
  readonly measurement?: Measurement;
}

export interface Finding {
  readonly reason: string;
  readonly diagnosis: string;
  readonly proposal?: Proposal;
  readonly model?: string;
}

export function commonest(values: readonly string[]): string | undefined {
  const groups = [...Map.groupBy(values, (value) => value)];
  return groups.sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** What `describe` most often says, if it has something to say of most failures. */
export function mostly(
  { failures }: Evidence,
  describe: (failure: Failure) => string | false | undefined,
): string | undefined {
  const said = failures.flatMap((failure) => describe(failure) || []);
  return said.length * 2 > failures.length ? commonest(said) : undefined;
}

function* declaredNames(schema: Json | undefined): Generator<string> {
  if (Array.isArray(schema)) for (const item of schema) yield* declaredNames(item);
  if (!isJsonObject(schema)) return;
  if (isJsonObject(schema.properties)) yield* Object.keys(schema.properties);
  if (Array.isArray(schema.required)) yield* schema.required.filter((name) => typeof name === 'string');
  yield* declaredNames(Object.values(schema));
}

/** Words a failure's schema faults. A key that the schema does not name is data, so it becomes `*`, as an index does. */
export function faultDescriber({ outputSchema }: Evidence): (failure: Failure) => string[] {
  const declared = new Set(declaredNames(outputSchema));
  const fieldOf = (pointer: string): string =>
    ['output', ...stepsOf(pointer).map((step) => (declared.has(step) ? step : '*'))].join('.');
  return ({ faults = [] }) => [...new Set(faults.map(({ pointer, message }) => `${fieldOf(pointer)} ${message}`))];
}
