import type { Json } from '../../api/json.ts';
import { MCP_HEADERS } from '../../api/mcp.ts';
import type { Exchange } from './exchange.ts';

/** Request ids repeat between clients that share an identity, so without a session no call is safe to cancel. */
function keyOf({ caller, response }: Exchange, requestId: Json | undefined): string | undefined {
  const session = response.req.headers[MCP_HEADERS.sessionId];
  return session && JSON.stringify([caller.id, session, requestId]);
}

/** The calls on this replica that `notifications/cancelled` can stop. */
export class Cancellations {
  readonly #running = new Map<string, () => void>();

  /** Calls `stop` if the client cancels the request or hangs up before its answer. */
  watch(exchange: Exchange, stop: () => void): void {
    const { response, message } = exchange;
    if (response.destroyed) return stop();
    const key = keyOf(exchange, message.id);
    if (key) this.#running.set(key, stop);
    response.on('close', () => {
      if (key && this.#running.get(key) === stop) this.#running.delete(key);
      if (!response.writableEnded) stop();
    });
  }

  cancel(notification: Exchange): void {
    const key = keyOf(notification, notification.message.params.requestId);
    if (key) this.#running.get(key)?.();
  }
}
