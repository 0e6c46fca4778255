import { Router, type Request } from 'express';
import { z } from 'zod';
import type { Json } from '../api/json.ts';
import { OUTCOMES } from '../api/outcome.ts';
import { Problem } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import { MAX_LABEL_LENGTH } from '../invoke/request.ts';
import { contentsOf } from '../ledger/group.ts';
import { findInvocation, listInvocations, type Invocation, type View } from '../ledger/query.ts';
import { checked } from './http.ts';
import { readerOf, type Services } from './services.ts';

const AUDIT_READ = 'audit:read';
const DEEPEST_PAYLOAD = 1000;

const term = z
  .string()
  .min(1)
  .max(4 * MAX_LABEL_LENGTH)
  .optional();
const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be a date or time such as 2027-01-02T15:04:05Z')
  .transform((text) => Date.parse(text))
  .optional();

const listQuery = z.strictObject({
  skill: term,
  agent: term,
  session: term,
  trace: term,
  outcome: z.enum(OUTCOMES).optional(),
  since: time,
  until: time,
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: z.string().optional(),
});

/** A payload that was not JSON, such as the body of an `invalid_json` call, is shown as text. */
function shown(payload: Buffer | undefined): Json | undefined {
  try {
    return payload && parseJson(payload, DEEPEST_PAYLOAD);
  } catch {
    return payload?.toString();
  }
}

function documentOf({ claims, receipt, input, output, notes, pruned, children }: Invocation): object {
  const { input: inputDigest, output: outputDigest, notes: _notesDigest, ...facts } = claims;
  const contents = contentsOf(claims, { input, output, notes });
  return {
    ...facts,
    input: shown(contents.input),
    output: shown(contents.output),
    notes: shown(contents.notes),
    // The stored bytes, which unlike the parsed forms can be checked against the receipt's digests.
    payloads: {
      input: inputDigest && { ...inputDigest, base64: input?.toString('base64') },
      output: outputDigest && { ...outputDigest, base64: output?.toString('base64') },
    },
    pruned,
    receipt,
    children: children.map(documentOf),
  };
}

export async function viewOf(services: Services, request: Request): Promise<View> {
  const { caller, hidden } = await readerOf(services, request);
  return { agent: caller.id, scopes: services.authorizer.scopesOf(caller, AUDIT_READ), hidden };
}

export function invocationRoutes(services: Services): Router {
  const { store } = services;
  return Router()
    .get('/invocations', async (request, response) => {
      const view = await viewOf(services, request);
      const { limit, cursor, ...filter } = checked(listQuery, request.query);
      response.json(await listInvocations(store, view, filter, { limit, cursor }));
    })
    .get('/invocations/:id', async (request, response) => {
      const invocation = await findInvocation(store, await viewOf(services, request), request.params.id);
      if (!invocation) throw new Problem('not_found', 'there is no such invocation among those that you may read');
      response.json(documentOf(invocation));
    });
}
