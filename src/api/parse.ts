import { z } from 'zod';
import { isExactNumber, isJsonObject } from './json.ts';
import { API_VERSION, MAX_NAME_LENGTH } from './names.ts';
import { suggest } from './nearest.ts';
import { KINDS, type Fault, type Kind, type Resource } from './resources.ts';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const NAME_RULE = 'must be lower-case letters, digits and hyphens, with a letter or digit at each end';
const texts = z.record(z.string(), z.string()).optional();
const unread = z.unknown().optional();

export const metadataSchema = z.strictObject({
  name: z
    .string()
    .max(MAX_NAME_LENGTH)
    .regex(new RegExp(`^${LABEL}(\\.${LABEL})*$`), NAME_RULE),
  namespace: z
    .string()
    .max(63)
    .regex(new RegExp(`^${LABEL}$`), NAME_RULE)
    .default('default'),
  labels: texts,
  annotations: texts,
  uid: z.string().optional(),
  generation: z.int().optional(),
  creationTimestamp: z.string().optional(),
  deletionGracePeriodSeconds: unread,
  deletionTimestamp: unread,
  finalizers: unread,
  generateName: unread,
  managedFields: unread,
  ownerReferences: unread,
  resourceVersion: unread,
  selfLink: unread,
});

const SCHEMAS = new Map<unknown, z.ZodType>(
  Object.entries(KINDS).map(([kind, { spec, status }]) => [
    kind,
    z.strictObject({
      apiVersion: z.literal(API_VERSION),
      kind: z.literal(kind),
      metadata: metadataSchema,
      spec,
      // Status is the controller's, and a flaw in it must not condemn the author's spec.
      status: status.optional().catch(undefined),
    }),
  ]),
);

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

export function isKind(kind: unknown): kind is Kind {
  return SCHEMAS.has(kind);
}

function wrongType(expected: string, input: unknown): string {
  const isScalar = typeof input === 'number' || typeof input === 'boolean' || isExactNumber(input);
  if (expected === 'string' && isScalar) return 'must be text: put it in quotes';
  if (expected === 'number' && typeof input === 'string') return 'must be a number, without quotes or a unit';
  return `must be ${TYPE_NAMES[expected] ?? expected}`;
}

function outOfRange(origin: string, bound: string): string {
  if (origin === 'string') return `must have ${bound} characters`;
  return origin === 'array' ? `must have ${bound} items` : `must be ${bound}`;
}

const wording: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return wrongType(issue.expected, issue.input);
    case 'invalid_value':
      return `must be ${issue.values.join(' or ')}`;
    case 'too_big':
      return outOfRange(issue.origin, `at most ${issue.maximum}`);
    case 'too_small':
      if (issue.minimum === 1 && issue.origin !== 'number') return 'must not be empty';
      return outOfRange(issue.origin, `at least ${issue.minimum}`);
    case 'unrecognized_keys':
      // Only here is the object's schema at hand. `faultsOf` splits the lines again.
      return issue.keys.map((key) => suggest(key, Object.keys((issue.inst as z.ZodObject).shape))).join('\n');
    default:
      return undefined;
  }
};

function faultsOf(issue: z.core.$ZodIssue): Fault[] {
  const path = issue.path as Fault['path'];
  if (issue.code !== 'unrecognized_keys') {
    return [{ path, reason: 'InvalidSpec', message: issue.input === undefined ? 'is required' : issue.message }];
  }
  const remedies = issue.message.split('\n');
  return issue.keys.map((key, index) => ({
    path: [...path, key],
    reason: 'InvalidSpec',
    message: `unknown field; ${remedies[index]}`,
  }));
}

/** Checks a value against a schema and fills in its defaults. */
export function parseWith<T>(schema: z.ZodType<T>, raw: unknown): { resource: T } | { faults: Fault[] } {
  const result = schema.safeParse(raw, { error: wording, reportInput: true });
  return result.success ? { resource: result.data } : { faults: result.error.issues.flatMap(faultsOf) };
}

/** Checks the shape of a resource, from a file or from the API server, and fills in its defaults. */
export function parseResource(raw: unknown): { resource: Resource } | { faults: Fault[] } {
  const kind = isJsonObject(raw) ? raw.kind : undefined;
  const schema = SCHEMAS.get(kind);
  if (schema) return parseWith(schema as z.ZodType<Resource>, raw);
  const remedy = suggest(typeof kind === 'string' ? kind : '?', Object.keys(KINDS));
  return { faults: [{ path: ['kind'], reason: 'InvalidSpec', message: `is no kind of ${API_VERSION}; ${remedy}` }] };
}
