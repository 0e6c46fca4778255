import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Stands between a client and a gateway. `onRequest` and `onReply` may change what passes, for POSTs only. */
export async function startMiddle(gatewayUrl) {
  const middle = { url: '', paths: [], onRequest: undefined, onReply: undefined, close: undefined };
  const server = createServer(async (incoming, response) => {
    const { host: _host, connection: _connection, 'content-length': _length, ...headers } = incoming.headers;
    const isPost = incoming.method === 'POST';
    const request = { path: incoming.url, headers, body: isPost ? String(await buffer(incoming)) : undefined };
    middle.paths.push(request.path);
    if (isPost) middle.onRequest?.(request);
    const answer = await fetch(gatewayUrl + request.path, { ...request, method: incoming.method });
    const reply = { status: answer.status, headers: Object.fromEntries(answer.headers), body: await answer.text() };
    if (isPost) middle.onReply?.(reply, response);
    delete reply.headers['content-length'];
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  middle.url = `http://127.0.0.1:${server.address().port}`;
  middle.close = () => {
    server.closeAllConnections();
    server.close();
  };
  return middle;
}
