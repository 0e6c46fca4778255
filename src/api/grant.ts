import { z } from 'zod';
import { exactlyOne, expression, text, whole } from './fields.ts';

const PAIRING = 'set issuer together with subject or group, and not otherwise';

const subjectFields = exactlyOne(
  z.strictObject({
    serviceAccount: z
      .strictObject({ namespace: text('Its namespace.'), name: text('Its name.') })
      .optional()
      .describe('A Kubernetes ServiceAccount.'),
    issuer: text('The OIDC issuer of `subject` or `group`.', 2048).optional(),
    subject: text("A token's `sub` claim.").optional(),
    group: text("One of a token's groups.").optional(),
    namespace: text("Lets that namespace's skills refer to these.").optional(),
    agent: text('An agent of `skillgate dev`.').optional(),
  }),
  ['serviceAccount', 'subject', 'group', 'namespace', 'agent'],
);

const subject = subjectFields
  .refine((value) => (value.issuer === undefined) === ((value.subject ?? value.group) === undefined), PAIRING)
  .meta({
    'x-kubernetes-validations': [
      ...((subjectFields.meta()?.['x-kubernetes-validations'] ?? []) as object[]),
      { rule: 'has(self.issuer) == (has(self.subject) || has(self.group))', message: PAIRING },
    ],
  });

const amount = (description: string): z.ZodOptional<z.ZodNumber> =>
  z.number().min(0).max(1e9).optional().describe(description);

export const grantSpecSchema = z
  .strictObject({
    subjects: z.array(subject).min(1).max(256).describe('Who receives the grant.'),
    skills: z
      .array(text('An id, a major version or a family, in which * stands for any text.'))
      .min(1)
      .max(256)
      .describe(
        "The skills that it covers, in this namespace. A grant in Skillgate's namespace reaches all namespaces.",
      ),
    permissions: z.array(text('One permission.')).max(256).default([]).describe('Permissions held for those skills.'),
    when: expression('The grant covers only calls whose `input` makes this true.').optional(),
    rateLimit: z
      .strictObject({
        perSecond: z.number().min(0.001).max(1e6).describe('The sustained rate.'),
        burst: whole('Calls allowed at once. Default: one second of the rate.', 1, 1_000_000).optional(),
      })
      .optional()
      .describe('Limits each caller, at each gateway replica.'),
    budget: z
      .strictObject({ perSession: amount('For each X-Session-ID.'), perDay: amount('For each UTC day.') })
      .optional()
      .describe("Limits the sum of `costEstimate` over each caller's calls, exactly across replicas."),
    publicKeys: z
      .array(text('An Ed25519 public key in PEM form.', 1024))
      .max(16)
      .optional()
      .describe('Requires X-Request-Signature, made with one of these keys.'),
  })
  .describe('Lets subjects call skills.');

export type GrantSpec = z.output<typeof grantSpecSchema>;
export type Subject = z.output<typeof subject>;
