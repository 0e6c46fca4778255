import { z } from 'zod';
import { anyJson, exactlyOne, text } from './fields.ts';

export const HEADER_NAME = /^[A-Za-z0-9_.-]+$/;
export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const JSON_TYPE = /^[\w.-]+\/([\w.+-]+\+)?json$/;

const header = exactlyOne(
  z.strictObject({
    name: text('The header name.').regex(HEADER_NAME, 'must be an HTTP header name'),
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

const mcp = z
  .strictObject({ tool: text('The name of the tool on that server.') })
  .describe('Calls a tool of the streamable-HTTP MCP server at `url`, with the input as its arguments.');

const http = z
  .strictObject({
    method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default('GET').describe('The HTTP method.'),
    path: text('Added to `url`. Each {{field}} is replaced by that input field, percent-encoded.', 2048).optional(),
    query: z
      .record(z.string(), anyJson('A template.'))
      .optional()
      .describe('Query parameters, as templates. One without a value is left out, and a list repeats its name.'),
    separators: z
      .record(z.string(), z.enum([',', ' ', '|']))
      .optional()
      .describe('For a query parameter whose list is sent as one value, what joins the items.'),
    headers: z
      .record(z.string(), text('A template.', 4096))
      .optional()
      .describe('Headers that depend on the input, as templates. One without a value is left out.'),
    body: anyJson(
      'A template for the body. Default for POST, PUT and PATCH: the input fields that no other template names.',
    ).optional(),
    contentType: text(`A JSON media type, \`${FORM_TYPE}\`, or \`none\` to send no body. Default: JSON.`).optional(),
  })
  .describe('Calls one operation of the REST API at `url`.');

export const endpointSchema = z
  .strictObject({
    url: text('A Service in this namespace, or a host that the installation allows.', 2048),
    headers: z.array(header).max(32).optional().describe('Sent with every call.'),
    mcp: mcp.optional(),
    http: http.optional(),
  })
  .describe('Calls a service that is already running.');

export type Endpoint = z.output<typeof endpointSchema>;
export type HttpMapping = z.output<typeof http>;

/** The media type of the body that a mapping sends, if it sends one. */
export function bodyTypeOf({ method, body, contentType }: HttpMapping): string | undefined {
  const isSent = contentType !== 'none' && (body !== undefined || (method !== 'GET' && method !== 'DELETE'));
  return isSent ? (contentType ?? 'application/json') : undefined;
}

/** `Application/JSON; charset=utf-8` becomes `application/json`. */
export function mediaTypeOf(contentType: string | string[] | undefined = ''): string {
  return String(contentType).replace(/;.*/s, '').trim().toLowerCase();
}
