import { LRUCache } from 'lru-cache';
import { waitFor } from '../call.ts';
import type { Link } from './adapter.ts';
import { McpSession } from './mcp-session.ts';

const MAX_SESSIONS = 10_000;

/** A session may hold what earlier calls left there, so one is shared by a server's tools but never by two agents. */
export class McpSessions {
  readonly #open = new LRUCache<string, McpSession>({ max: MAX_SESSIONS });
  /** For each handshake under way, the calls that wait for it. */
  readonly #waiting = new Map<string, Set<() => void>>();

  async sessionFor(url: URL, link: Link): Promise<McpSession> {
    const key = JSON.stringify([url.href, link.agent, link.headers]);
    for (;;) {
      const session = this.#open.get(key);
      if (session && !session.stale) return session;
      const waiting = this.#waiting.get(key);
      if (!waiting) return this.#greet(key, url, link);
      // A handshake runs under its own call's deadline. If it fails, the next call makes another.
      await waitFor(link.call, (done) => {
        waiting.add(done);
        return () => void waiting.delete(done);
      });
    }
  }

  async #greet(key: string, url: URL, link: Link): Promise<McpSession> {
    const waiting = new Set<() => void>();
    this.#waiting.set(key, waiting);
    try {
      const session = await McpSession.open(url, link);
      this.#open.set(key, session);
      return session;
    } finally {
      this.#waiting.delete(key);
      for (const wake of waiting) wake();
    }
  }
}
