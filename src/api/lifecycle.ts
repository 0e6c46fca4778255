import { z } from 'zod';
import { MAX_TIMEOUT_MS } from './contract-fields.ts';
import { whole } from './fields.ts';

const DAY_SECONDS = 86_400;

const step = z.strictObject({
  weight: whole('The share of calls that the new revision takes, in percent.', 1, 100),
  minCalls: whole('The calls that it must answer before the next step.', 1, 1_000_000).default(50),
});

export const rolloutSchema = z
  .strictObject({
    steps: z.array(step).min(1).max(16).describe('After the last step, the new revision takes every call.'),
    maxFailureRate: z
      .number()
      .min(0)
      .max(1)
      .default(0.02)
      .describe('Aborts when more of the calls in a step fail. Bad outputs and failed hooks count as failures.'),
    deadlineSeconds: whole('Aborts when the steps take longer.', 1, 30 * DAY_SECONDS).default(600),
  })
  .describe('Moves calls to a proven revision in steps, and back if it fails them.');

export const scaleToZeroSchema = z
  .strictObject({
    idleSeconds: whole('How long the skill must go without a call.', 1, 30 * DAY_SECONDS).default(300),
    wakeSeconds: whole('How long a call waits for a pod, on top of its timeout.', 1, MAX_TIMEOUT_MS / 1000).default(60),
  })
  .describe('Stops the pods of an idle skill. The next call waits, and wakes it.');

export type Rollout = z.output<typeof rolloutSchema>;
export type ScaleToZero = z.output<typeof scaleToZeroSchema>;
