import { listen } from '../../gateway/listener.ts';
import { connectToCall } from '../caller/connection.ts';
import type { CallingFlags } from '../commands/connection-options.ts';
import { createProxy } from './relay.ts';

export interface ProxyFlags extends CallingFlags {
  readonly port: number;
  readonly maxInputBytes: number;
}

export async function proxy(flags: ProxyFlags): Promise<void> {
  const calls = connectToCall(flags);
  if (!flags.token && !flags.tokenFile) throw new Error('there is no token to attach: give --token-file or --token');
  // A gateway that is down must not keep the agent's pod from starting, but a bad file should.
  await calls.transport.tokens.current();
  if (flags.jwks) await calls.keys.prepare();

  const listener = await listen(createProxy(calls, flags.maxInputBytes), flags.port, '127.0.0.1');
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void listener.close().then(() => process.exit()));
  console.log(`Proxying to ${calls.transport.url}\n  REST  ${listener.url}/skills\n  MCP   ${listener.url}/mcp`);
}
