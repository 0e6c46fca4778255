import { z } from 'zod';
import { anyJson, expression, jsonSchema, reference, text, whole } from './fields.ts';
import { ID_PATTERN, MAX_ID_LENGTH } from './id.ts';

export const MAX_TIMEOUT_MS = 900_000;

const hook = z.strictObject({
  name: text('Names the check in errors and audit records.', 63),
  type: z
    .enum(['jsonpath', 'skill'])
    .default('jsonpath')
    .describe('`jsonpath` checks the output itself; `skill` asks another skill.'),
  expression: expression(
    'Must be true. `$` is the output (for `skill`, that of the checking skill) and `input` the input.',
  ),
  skill: reference('The checking skill.').optional(),
  input: anyJson("The checking skill's input: a template over `input` and `output`. Default: the output.").optional(),
  errorMessage: text('What the caller is told when the check fails.', 1024).optional(),
  debug: z.boolean().optional().describe('Records the values that the expression saw.'),
});

const example = z.strictObject({
  name: text('Names the example in status.', 63),
  input: anyJson('The input to send.'),
  output: anyJson('The exact output to expect. Without it, any output that meets the contract passes.').optional(),
  safe: z.boolean().optional().describe('Lets the example run although the skill has effects.'),
});

/** What can change without a new revision. */
export const settingFields = {
  description: text('What the skill does. Agents choose skills by this text.', 32_768),
  displayName: text('A name for people.').optional(),
  owner: text('Whom to ask about the skill.').optional(),
  knownLimits: z
    .array(text('One limit.', 1024))
    .max(64)
    .optional()
    .describe('What the skill does badly or not at all.'),
  state: z
    .enum(['active', 'deprecated', 'disabled'])
    .default('active')
    .describe('`deprecated` stays callable and is flagged in a header.'),
  requiredPermissions: z
    .array(text('One permission.'))
    .max(64)
    .default([])
    .describe('A caller must hold all of these.'),
  maxConcurrency: whole(
    'Calls in flight for each gateway replica. Further calls wait in a bounded queue.',
    1,
    100_000,
  ).default(100),
  retry: z
    .strictObject({ attempts: whole('Tries in all, the first included.', 1, 10) })
    .optional()
    .describe('Repeats a failed call inside its deadline. A write is repeated only if it did not run.'),
  costEstimate: z.number().min(0).max(1e6).optional().describe("What one call takes from a grant's budget."),
  dependencies: z
    .array(reference('One skill.'))
    .max(64)
    .optional()
    .describe('Skills that must be published before this one first is.'),
};

/** What callers are promised. A change makes a new revision, which must be proven. */
export const contractFields = {
  id: z
    .string()
    .max(MAX_ID_LENGTH)
    .regex(ID_PATTERN, 'must look like domain:verb:noun:v1 or domain:verb:noun:v1.2.3, in lower case')
    .describe('domain:verb:noun:vMAJOR[.MINOR[.PATCH]]'),
  inputSchema: jsonSchema('The JSON Schema that every input must meet.'),
  outputSchema: jsonSchema('The JSON Schema that every output must meet.'),
  unknownFields: z
    .enum(['reject', 'allow'])
    .default('reject')
    .describe('What to do with top-level input keys that the schema does not declare.'),
  timeoutMs: whole('The deadline of a call. Default: 10000, or 200 for a sandbox.', 1, MAX_TIMEOUT_MS).optional(),
  effects: z
    .enum(['none', 'idempotent', 'write'])
    .optional()
    .describe('What a call changes. Default: `write`, or `none` for a sandbox or a chain.'),
  verificationHooks: z.array(hook).max(32).default([]).describe('Checks that every output must pass.'),
  examples: z.array(example).max(64).default([]).describe('Calls that a revision must pass before it takes traffic.'),
  fallback: z
    .strictObject({
      skill: reference("Called when this skill fails; its answer must meet this skill's contract.").optional(),
      value: anyJson("Returned inside the error, as the problem's `fallback` member.").optional(),
    })
    .optional()
    .describe('What to do when the skill fails.'),
  routes: z
    .array(z.strictObject({ when: expression('A condition on `input`.'), skill: reference('The substitute.') }))
    .max(32)
    .optional()
    .describe("The first route that matches sends the call to a substitute, which must meet this skill's contract."),
  requiresContext: z.boolean().optional().describe("Passes on the input's `_context`, cut to the last three turns."),
  actions: z
    .record(z.string(), reference('The skill that performs the action.'))
    .optional()
    .describe('When the output names one of these in `action`, its skill is called with the other fields.'),
};

export const settingsSchema = z.object(settingFields);
export const contractSchema = z.object(contractFields);

export type Settings = z.output<typeof settingsSchema>;
export type Hook = z.output<typeof hook>;
export type Example = z.output<typeof example>;
export type Effects = 'none' | 'idempotent' | 'write';
