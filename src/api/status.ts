import { z } from 'zod';

const condition = z.object({
  type: z.string().describe('Ready, Reconciling, Stalled, or a warning.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().describe('The cause, in one word.'),
  message: z.string().describe('The cause and its remedy.'),
  observedGeneration: z.int().optional().describe('The generation that the condition describes.'),
  lastTransitionTime: z.string().describe('When `status` last changed.'),
});

export const statusSchema = z.object({
  observedGeneration: z.int().default(-1).describe('The generation that the controller last acted on.'),
  conditions: z.array(condition).optional().describe('Ready=True means that the current spec is published.'),
});

export const skillStatusSchema = statusSchema.extend({
  servingRevision: z.string().optional().describe('The proven revision that takes calls.'),
  candidateRevision: z.string().optional().describe('The revision that is being proven.'),
  examples: z.string().optional().describe('Examples passed, out of all.'),
  rollout: z.string().optional().describe("The candidate's step out of all, and its share of calls or `aborted`."),
  imageDigest: z.string().optional().describe('The image that passed the examples.'),
  replicas: z.int().optional().describe('Pods of the serving revision.'),
  readyReplicas: z.int().optional().describe('Those that are ready.'),
  selector: z.string().optional().describe("Selects the skill's pods, for autoscalers."),
});

export type Condition = z.output<typeof condition>;
export type Status = z.output<typeof statusSchema>;
export type SkillStatus = z.output<typeof skillStatusSchema>;
