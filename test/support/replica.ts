import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { KINDS } from '../../src/api/resources.ts';
import { serve } from '../../src/cli/serve.ts';
import { createAuthenticator } from '../../src/identity/authenticator.ts';
import { devIssuer } from '../../src/identity/dev-issuer.ts';
import { openKeyring } from '../../src/ledger/key-folder.ts';
import { Registry } from '../../src/registry/registry.ts';
import { revisionOf, settingsOf } from '../../src/registry/revision.ts';
import { clientOf } from './dev.ts';

const parsed = (resource) => ({ ...resource, spec: KINDS[resource.kind].spec.parse(resource.spec) });

export const revisionFor = (resource) => revisionOf(parsed(resource));

/** The entry that a controller would publish once `resource` is proven. */
export function entryFor(resource, more = {}) {
  const { kind, metadata, spec } = parsed(resource);
  const place = { kind, namespace: metadata.namespace, name: metadata.name };
  if (kind === 'SkillGrant') return { ...place, spec };
  const settings = settingsOf(parsed(resource));
  return { ...place, settings, serving: revisionFor(resource), scaleToZero: spec.scaleToZero, ...more };
}

/** A real gateway in this process, whose registry and pods the test sets, as a controller and a cluster would. */
export async function startReplica(entries = [], options = {}) {
  const data = mkdtempSync(join(tmpdir(), 'skillgate-replica-'));
  const log = pino({ level: 'silent' });
  const registry = new Registry();
  const [pods, listeners] = [new Map(), new Set()];
  for (const entry of entries) registry.put(entry);
  const gateway = await serve({
    registry,
    backends: {
      originsOf: (_namespace, revision) => pods.get(revision) ?? [],
      subscribe(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    secrets: { read: () => Promise.reject(new Error('there are no Secrets here')) },
    authenticator: createAuthenticator([devIssuer(data)], log),
    keyring: openKeyring(data, log),
    namespace: 'skillgate',
    dataDir: data,
    host: '127.0.0.1',
    port: 0,
    maxInputBytes: 4 << 20,
    maxOutputBytes: 16 << 20,
    maxDepth: 100,
    log,
    ready: () => true,
    ...options,
  });
  return {
    ...(await clientOf(gateway.url, data)),
    registry,
    control: gateway.control,
    setPods(revision, origins) {
      pods.set(revision.name, origins);
      for (const listener of listeners) listener();
    },
    async stop() {
      await gateway.close();
      rmSync(data, { recursive: true, force: true });
    },
  };
}
