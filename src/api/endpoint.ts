import { z } from 'zod';
import { exactlyOne, text } from './fields.ts';

const header = exactlyOne(
  z.strictObject({
    name: text('The header name.').regex(/^[A-Za-z0-9_.-]+$/, 'must be an HTTP header name'),
    value: text('A value that is no secret.', 4096)
      .regex(/^[ -~]+$/, 'must be printable ASCII')
      .optional(),
    secretKeyRef: z
      .strictObject({ name: text("A Secret in the Skill's namespace."), key: text('A key of that Secret.') })
      .optional()
      .describe('Where the gateway reads the value.'),
  }),
  ['value', 'secretKeyRef'],
);

export const endpointSchema = z
  .strictObject({
    url: text('A Service in this namespace, or a host that the installation allows.', 2048),
    headers: z.array(header).max(32).optional().describe('Sent with every call.'),
  })
  .describe('Calls a service that is already running.');

export type Endpoint = z.output<typeof endpointSchema>;
export type EndpointHeader = z.output<typeof header>;
