import { z } from 'zod';

/** What a registry entry says of a rollout: enough for gateways to share the calls out, and for people to follow it. */
export const rolloutNoticeSchema = z.object({
  revision: z.string(),
  id: z.string(),
  state: z.enum(['progressing', 'aborted']),
  /** The percentage of calls that the entry's candidate takes. 0 once aborted. */
  weight: z.int().min(0).max(100),
  /** Counted from 1. */
  step: z.int(),
  steps: z.array(z.object({ weight: z.int(), minCalls: z.int() })),
  maxFailureRate: z.number(),
  startedAt: z.string(),
  message: z.string(),
});

/** What a registry entry says of a SkillRepair, so that the gateway can show it with no right to read one. */
export const repairNoticeSchema = z.object({
  name: z.string(),
  revision: z.string(),
  state: z.enum(['open', 'approved', 'rejected', 'resolved']),
  /** The cause in one word, such as `OutputDrift`. */
  reason: z.string(),
  diagnosis: z.string(),
  /** In words. Absent if no sound one was found. */
  proposal: z.string().optional(),
  invocations: z.array(z.string()),
  openedAt: z.string(),
});

export type RolloutNotice = z.output<typeof rolloutNoticeSchema>;
export type RepairNotice = z.output<typeof repairNoticeSchema>;
