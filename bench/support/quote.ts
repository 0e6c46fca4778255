// The small call that every gateway is measured on.
import { idOf, skill } from '../../test/support/dev.ts';
import type { Call } from './load.ts';

export const PERMISSION = 'read:rates';
export const PARCEL = { grams: 1200, from: 'SW1A 1AA', to: 'EH1 1YZ' };
export const ANSWER = '{"cents":695,"currency":"GBP"}';
/** Part of the answer, however it is wrapped. */
export const PRICE = '"cents":695';

export const SCHEMAS = {
  inputSchema: {
    type: 'object',
    required: ['grams', 'from', 'to'],
    properties: { grams: { type: 'integer', minimum: 1 }, from: { type: 'string' }, to: { type: 'string' } },
  },
  outputSchema: {
    type: 'object',
    required: ['cents', 'currency'],
    properties: { cents: { type: 'integer' }, currency: { enum: ['GBP', 'EUR'] } },
  },
};

/** Where a gateway listens, and a token that it accepts. */
export interface Door {
  readonly url: string;
  readonly token: string;
}

/** A Skill with both schemas, a permission and a hook. */
export function quoteSkill(name: string, skillUrl: string, more: object = {}) {
  return skill(name, {
    ...SCHEMAS,
    requiredPermissions: [PERMISSION],
    verificationHooks: [{ name: 'plausible', type: 'jsonpath', expression: '$.cents > 0 && $.cents < 50000' }],
    endpoint: { url: `${skillUrl}/invoke` },
    ...more,
  });
}

export function get({ url, token }: Door, path: string): Call {
  return { url: url + path, headers: { authorization: `Bearer ${token}` } };
}

export function restCall(door: Door, name: string, body: string | Buffer = JSON.stringify(PARCEL)): Call {
  const { url, headers } = get(door, `/skills/${idOf(name)}/invoke`);
  return { url, headers: { ...headers, 'content-type': 'application/json' }, body, expected: PRICE };
}

export function mcpRequest(door: Door, method: string, params: object = {}): Call {
  const { url, headers } = get(door, '/mcp');
  const mcp = { accept: 'application/json, text/event-stream', 'mcp-protocol-version': '2025-11-25' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return { url, headers: { ...headers, ...mcp, 'content-type': 'application/json' }, body, expected: '"result"' };
}

export function mcpCall(door: Door, tool: string): Call {
  return { ...mcpRequest(door, 'tools/call', { name: tool, arguments: PARCEL }), expected: PRICE };
}
