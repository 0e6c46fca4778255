import { z } from 'zod';
import { contractFields, settingFields } from './contract-fields.ts';
import { anyJson, expression, reference, text } from './fields.ts';

const step = z.strictObject({
  skill: reference('The skill to call.'),
  input: anyJson(
    'Its input: a template in which {{name.path}} reads the chain input or an earlier output. Default: {}.',
  ).optional(),
  outputAs: text('The name by which later templates read the output.', 63)
    .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'must be a name of letters, digits and underscores')
    .optional(),
  when: expression('Runs the step only if this is true. It reads `input` and earlier outputs by name.').optional(),
  onFailure: z.enum(['fail', 'continue']).default('fail').describe('With `continue`, a failed step counts as skipped.'),
});

export const chainSpecSchema = z
  .strictObject({
    ...contractFields,
    ...settingFields,
    steps: z
      .array(step)
      .min(1)
      .max(64)
      .describe('The calls to make. Independent steps without effects run in parallel.'),
    output: anyJson("A template for the chain's output. Default: the last step's output.").optional(),
  })
  .describe('Several skills that are called, listed and audited as one.');

export type ChainSpec = z.output<typeof chainSpecSchema>;
export type ChainStep = z.output<typeof step>;
