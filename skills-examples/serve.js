// All that a skill container must do, with no SDK: POST /invoke and GET /healthz on $PORT.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** 422 blames the input, and the caller reads the message. 503 says that nothing was done. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function serve(skill) {
  async function answer(request) {
    if (request.method === 'GET' && request.url === '/healthz') return {};
    if (request.method === 'POST' && request.url === '/invoke') return skill(await json(request));
    throw new Refusal(404, 'Not found');
  }

  const server = createServer(async (request, response) => {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    try {
      send(200, await answer(request));
    } catch (error) {
      if (error instanceof Refusal) return send(error.status, { message: error.message });
      console.error(error);
      send(500, { message: 'The skill failed; its log says why.' });
    }
  });
  server.listen(Number(process.env.PORT ?? 8080), process.env.HOST);
  process.once('SIGTERM', () => server.close());
}
