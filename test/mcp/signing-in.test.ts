import { text } from 'node:stream/consumers';
import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { createAuthenticator } from '../../src/identity/authenticator.ts';
import { oidcIssuer } from '../../src/identity/oidc-issuer.ts';
import { listen } from '../import/support.ts';
import { freePorts } from '../support/daemon.ts';
import { grant, skill } from '../support/dev.ts';
import { toolOf } from '../support/mcp.ts';
import { entryFor, startReplica } from '../support/replica.ts';
import { startSkills } from '../support/skill-server.ts';

/** An OIDC provider that follows RFC 8707: a token's audience is the resource that the client asked for. */
async function startProvider() {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const provider = await listen(async (request, response) => {
    const issuer = provider.origin;
    const send = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (request.url === '/keys') return send({ keys: [await exportJWK(publicKey)] });
    if (request.url === '/token') {
      const aud = new URLSearchParams(await text(request)).get('resource');
      const token = new SignJWT({ iss: issuer, sub: 'robot', aud }).setProtectedHeader({ alg: 'ES256' });
      return send({ token_type: 'Bearer', access_token: await token.setExpirationTime('1h').sign(privateKey) });
    }
    if (request.url !== '/.well-known/openid-configuration') return response.writeHead(404).end();
    return send({
      issuer,
      jwks_uri: `${issuer}/keys`,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ['code'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['ES256'],
    });
  });
  return provider;
}

test('from a 401, the official client finds the OIDC issuer, signs in and calls a skill', async () => {
  const [provider, skills] = await Promise.all([startProvider(), startSkills({ echo: (input) => input })]);
  const issuer = provider.origin;
  const [port] = await freePorts(1);
  const audience = `http://127.0.0.1:${port}/mcp`;
  const resources = [
    skill('echo', skills.endpoint('echo')),
    grant('robot', { subjects: [{ issuer, subject: 'robot' }], skills: ['*'] }),
  ];
  const authenticator = createAuthenticator([oidcIssuer({ issuer, audience })], pino({ level: 'silent' }));
  const gateway = await startReplica(
    resources.map((resource) => entryFor(resource)),
    { port, authenticator, issuers: [issuer] },
  );
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(async () => {
    await client.close();
    await Promise.all([gateway.stop(), provider.close(), skills.close()]);
  });

  const authProvider = new ClientCredentialsProvider({
    clientId: 'robot',
    clientSecret: 'secret',
    expectedIssuer: issuer,
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(`${audience}?skills=test:*`), { authProvider }));
  const { structuredContent } = await client.callTool({ name: toolOf('echo'), arguments: { n: 1 } });
  expect(structuredContent).toEqual({ n: 1 });
});
