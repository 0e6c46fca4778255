import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '../../api/loopback.ts';
import { Problem } from '../../api/problem.ts';

/** Whoever reaches the proxy acts as its agent. A web page can reach loopback, so browsers are turned away. */
export function refuseBrowsers({ host = '', origin, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
  // After DNS rebinding, a page counts as same-origin but still sends its own host name.
  if (!isLoopback(host.toLowerCase().replace(/:\d+$/, '')))
    throw new Problem('forbidden', 'the proxy answers only to localhost and 127.0.0.1');
  if (origin !== undefined || (site !== undefined && site !== 'none')) {
    throw new Problem('forbidden', 'the proxy takes no request from a web page');
  }
}
