import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * Serves each handler at `/NAME`, and keeps what it was sent. A handler gets the parsed input and the exchange. What it
 * returns is the answer (a string goes out as it is); if it returns nothing, answering is left to it.
 */
export async function startSkills(handlers, options = {}) {
  const calls = Object.fromEntries(Object.keys(handlers).map((name) => [name, []]));
  const server = createServer(options, async (request, response) => {
    const name = request.url.slice(1).split(/[/?]/)[0];
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    if (!handlers[name]) return void response.writeHead(404).end();
    const call = { body, input: body ? JSON.parse(body) : undefined, headers: request.headers, request, response };
    calls[name].push(call);
    const answer = await handlers[name](call.input, call);
    if (answer !== undefined) response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    origin,
    server,
    calls,
    endpoint: (name) => ({ endpoint: { url: `${origin}/${name}` } }),
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}

/** An endpoint on a port that was free a moment ago, and so refuses connections. */
export async function deadEndpoint() {
  const skills = await startSkills({});
  await skills.close();
  return skills.endpoint('gone');
}
