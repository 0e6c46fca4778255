// The REST gateway of an afternoon's work: express, ajv on the input, and fetch.
import { Ajv } from 'ajv';
import { serveGuarded, SKILL_URL } from './guarded-app.ts';

const isValid = new Ajv().compile(JSON.parse(process.env.INPUT_SCHEMA!));

await serveGuarded((app) =>
  app.post('/skills/:id/invoke', async ({ body }, response) => {
    if (!isValid(body)) return void response.status(400).json({ errors: isValid.errors });
    const reply = await fetch(SKILL_URL, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(10_000),
    });
    response.status(reply.status).json(await reply.json());
  }),
);
