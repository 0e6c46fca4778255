import { issueDevToken } from '../../identity/dev-issuer.ts';
import type { Registry } from '../../registry/registry.ts';
import { shellQuote } from '../../api/shell.ts';
import { printable } from '../caller/terminal.ts';

const DAY_SECONDS = 86_400;

/** A token that may call every skill in the folder, read its records and publish packages, and a call to paste. */
export async function banner(url: string, registry: Registry, dataDir: string): Promise<string> {
  const entries = [...registry.skills()];
  const required = entries.flatMap(({ settings }) => settings.requiredPermissions);
  const permissions = new Set(['audit:read', 'market:publish', ...required]);
  const token = await issueDevToken(dataDir, 'demo', [...permissions], DAY_SECONDS);

  const [simplest] = entries
    .filter(({ settings }) => settings.state !== 'disabled')
    .flatMap(
      ({ serving }) =>
        serving?.contract.examples.map(({ input }) => ({ id: serving.contract.id, body: JSON.stringify(input) })) ?? [],
    )
    .sort((a, b) => a.body.length - b.body.length);
  const call = simplest
    ? `${url}/skills/${simplest.id}/invoke \\\n    -d ${shellQuote(printable(simplest.body))}`
    : `${url}/skills`;
  return [
    '',
    `Skillgate is listening on ${url}. The portal is at ${url}/docs, where the token below signs in.`,
    'Paste this into another terminal:',
    '',
    `  export SKILLGATE_URL=${url} SKILLGATE_TOKEN=${token}`,
    `  curl -i -H "Authorization: Bearer $SKILLGATE_TOKEN" ${call}`,
    '',
  ].join('\n');
}
