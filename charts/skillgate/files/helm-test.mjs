import { equal, ok } from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const get = (path, headers) => fetch(`http://skillgate-gateway${path}`, { headers, signal: AbortSignal.timeout(10_000) });
const authorization = `Bearer ${readFileSync('/var/run/skillgate/token', 'utf8')}`;

equal((await get('/readyz')).status, 200, 'The gateway is not ready.');
equal((await get('/skills')).status, 401, 'The gateway let in a caller without a token.');
equal((await get('/skills', { authorization })).status, 200, "The gateway refused this pod's ServiceAccount token.");
const { keys } = await (await get('/.well-known/jwks.json')).json();
ok(keys.length > 0, 'The gateway publishes no signing key.');
console.log('The gateway is ready, checks tokens and publishes its signing keys.');
