import { readFileSync } from 'node:fs';
import { messageOf } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import { SkillgateError } from '../../sdk/errors.ts';
import { Transport, type Reply, type TransportOptions } from '../../sdk/transport.ts';
import type { ConnectionFlags } from '../commands/connection-options.ts';

/** Above the deepest payload that a gateway can be set to take, inside a record. */
const DEEPEST = 1100;

export function transportOptionsOf({ url, token, tokenFile, signingKey }: ConnectionFlags): TransportOptions {
  // A variable that is set but empty counts as unset.
  const credentials = { token: token || undefined, tokenFile: tokenFile || undefined };
  return { url, ...credentials, signingKey: signingKey ? readFileSync(signingKey, 'utf8') : undefined };
}

export function connect(flags: ConnectionFlags): Transport {
  return new Transport(transportOptionsOf(flags));
}

/** A reply's JSON, with every number's digits kept for printing. */
export function jsonOf<Shape>({ body }: Pick<Reply, 'body'>): Shape {
  try {
    return parseJson(body, DEEPEST) as Shape;
  } catch (cause) {
    const message = `the answer is not from a Skillgate gateway: ${messageOf(cause)}`;
    throw new SkillgateError('bad_response', message, { executed: 'unknown', retryable: false, cause });
  }
}
