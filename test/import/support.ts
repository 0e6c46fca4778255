import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { verifyReceipt } from '../../src/ledger/receipt.ts';

export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}

export const scratch = () => mkdtempSync(join(tmpdir(), 'skillgate-import-'));

export const textOfFolder = (folder) =>
  readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .join('---\n');

export const secret = (name, stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });

/** The claims of an answer's receipt, which must cover these very bytes. */
export async function claimsOf(dev, answer, input) {
  const { body: keys } = await dev.send('/.well-known/jwks.json');
  const evidence = { input: Buffer.from(JSON.stringify(input)), output: Buffer.from(answer.text) };
  return (await verifyReceipt(answer.receipt, keys, evidence)).claims;
}
