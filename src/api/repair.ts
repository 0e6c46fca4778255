import { z } from 'zod';
import { MAX_TIMEOUT_MS } from './contract-fields.ts';
import { exactlyOne, text, whole } from './fields.ts';
import { MAX_SANDBOX_MB } from './names.ts';

export const MAX_DIAGNOSIS_LENGTH = 1024;

const memory = text('The memory limit, such as 512Mi.', 32);

/** Every field that a repair may set. None decides who may call, what runs, or which answers pass. */
export const patchSchema = z
  .strictObject({
    timeoutMs: whole('A longer deadline.', 1, MAX_TIMEOUT_MS).optional(),
    replicas: whole('More pods.', 1, 10_000).optional(),
    maxConcurrency: whole('Calls in flight for each gateway replica.', 1, 100_000).optional(),
    retry: z
      .strictObject({ attempts: whole('Tries in all.', 1, 10) })
      .optional()
      .describe('As in a Skill.'),
    sandbox: z
      .strictObject({ memoryMb: whole('More memory for each call.', 1, MAX_SANDBOX_MB) })
      .optional()
      .describe('As in a Skill.'),
    container: z
      .strictObject({
        resources: z
          .strictObject({ limits: z.strictObject({ memory }).describe('As in a Pod.') })
          .describe('As in a Pod.'),
      })
      .optional()
      .describe('As in a Skill.'),
  })
  .describe("Merged into the skill's spec.");

export const proposalSchema = exactlyOne(
  z
    .strictObject({
      patch: patchSchema.optional(),
      rollback: text('An earlier revision, whose workload and examples are put back.').optional(),
      call: text("The id of the skill's maintenance skill, to call once.").optional(),
    })
    .describe('What might mend it. Nothing applies this but `skillgate repair approve`.'),
  ['patch', 'rollback', 'call'],
);

export const repairSpecSchema = z
  .strictObject({
    kind: z.enum(['Skill', 'SkillChain']).describe('The kind of the resource that fails.'),
    skill: text('Its name.'),
    revision: text('The revision that fails.'),
    decision: z
      .strictObject({
        state: z.enum(['approved', 'rejected']).describe('What a person decided.'),
        reason: text("The repair's `status.reason` at the time. A decision holds for no other.", 63),
        openedAt: text('Its `status.openedAt` at the time. An approval lapses when the repair opens again.'),
      })
      .optional()
      .describe('A note from `skillgate repair`. Setting it changes no skill.'),
  })
  .describe('Why one revision of a skill keeps failing, and what might mend it. The controller creates it.');

const failure = z.object({
  invocation: z.string().describe('The id of its audit record.'),
  at: z.string().describe("When it failed, by the gateway's clock."),
  code: z.string().describe("The problem's code."),
});

export const repairStatusSchema = z.object({
  state: z.enum(['open', 'approved', 'rejected', 'resolved']).describe('Where the repair stands.'),
  resolution: z.enum(['Recovered', 'Replaced']).optional().describe('How the revision stopped failing.'),
  openedAt: z.string().describe('When the repair last opened.'),
  reason: text('The cause, in one word.', 63),
  diagnosis: text('The cause and its remedy.', MAX_DIAGNOSIS_LENGTH),
  model: text('The model that wrote the diagnosis and proposal, if no rule did.').optional(),
  proposal: proposalSchema.optional(),
  summary: z.string().optional().describe('The proposal, in words.'),
  basis: z.string().describe('A digest of the contract and workload that the proposal was made for.'),
  failures: z.array(failure).max(10).describe('The last failed calls, oldest first. No payload is kept here.'),
});

export type Patch = z.output<typeof patchSchema>;
export type Proposal = z.output<typeof proposalSchema>;
export type RepairSpec = z.output<typeof repairSpecSchema>;
export type RepairStatus = z.output<typeof repairStatusSchema>;

/**
 * A person's decision counts from the moment it is written, for the cause that they saw. An approval is spent once the
 * revision has recovered. A rejection is not, or a flaky skill would ask the same question after every relapse.
 */
export function stateOf({ decision }: RepairSpec, { state, reason, openedAt }: RepairStatus): RepairStatus['state'] {
  if (state === 'resolved') return state;
  if (decision?.reason !== reason) return 'open';
  return decision.state === 'rejected' || decision.openedAt === openedAt ? decision.state : 'open';
}
