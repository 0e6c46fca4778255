import { readFileSync } from 'node:fs';
import { Calls } from '../../sdk/calls.ts';
import { Transport, type Reply, type TransportOptions } from '../../sdk/transport.ts';
import { readAnswer } from '../../sdk/values.ts';
import type { CallingFlags, ConnectionFlags } from '../commands/connection-options.ts';

function optionsOf({ url, token, tokenFile, signingKey }: ConnectionFlags): TransportOptions {
  // A variable that is set but empty counts as unset.
  const credentials = { token: token || undefined, tokenFile: tokenFile || undefined };
  return { url, ...credentials, signingKey: signingKey ? readFileSync(signingKey, 'utf8') : undefined };
}

export function connect(flags: ConnectionFlags): Transport {
  return new Transport(optionsOf(flags));
}

export function connectToCall(flags: CallingFlags): Calls {
  return new Calls({ ...optionsOf(flags), jwks: flags.jwks || undefined });
}

/** A reply's JSON, with every number's digits kept for printing. */
export function jsonOf<Shape>({ body }: Pick<Reply, 'body'>): Shape {
  return readAnswer(body).value as Shape;
}
