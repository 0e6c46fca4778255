import { z } from 'zod';
import { contractFields, settingFields } from './contract-fields.ts';
import { endpointSchema } from './endpoint.ts';
import { anyObject, exactlyOne, text, whole } from './fields.ts';
import { rolloutSchema, scaleToZeroSchema } from './lifecycle.ts';
import { MAX_SANDBOX_MB } from './names.ts';

const words = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).max(256).optional().describe(description);

const container = z
  .strictObject({
    image: text('The image. It serves POST /invoke and GET /healthz on $PORT.', 1024),
    port: whole('The port to listen on, passed as $PORT.', 1, 65_535).default(8080),
    command: words("Replaces the image's entry point."),
    args: words("Replaces the image's arguments."),
    env: z.array(anyObject('One variable.')).max(256).optional().describe('Environment variables, as in a Pod.'),
    envFrom: z.array(anyObject('One source.')).max(64).optional().describe('Sources of variables, as in a Pod.'),
    resources: anyObject('Requests and limits, as in a Pod.').optional(),
  })
  .describe('Runs the skill from an image.');

const sandbox = z
  .strictObject({
    source: text('A JavaScript or TypeScript module whose default export maps input to output.', 65_536),
    memoryMb: whole('The memory that one call may use.', 1, MAX_SANDBOX_MB).default(5),
  })
  .describe('Runs the skill from source, with no network, files or environment.');

export const skillSpecSchema = exactlyOne(
  z
    .strictObject({
      ...contractFields,
      ...settingFields,
      container: container.optional(),
      sandbox: sandbox.optional(),
      endpoint: endpointSchema.optional(),
      replicas: whole('How many pods to run.', 0, 10_000).default(1),
      podTemplate: anyObject(
        'Merged into the pod template: volumes, service account, tolerations, sidecars.',
      ).optional(),
      rollout: rolloutSchema.optional(),
      scaleToZero: scaleToZeroSchema.optional(),
    })
    .describe('A callable service and the contract that it is held to.'),
  ['container', 'sandbox', 'endpoint'],
);

export type SkillSpec = z.output<typeof skillSpecSchema>;
export type Container = z.output<typeof container>;
export type Sandbox = z.output<typeof sandbox>;
