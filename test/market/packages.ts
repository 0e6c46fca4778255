import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { buildPackage } from '../../src/market/package.ts';
import { skill } from '../support/dev.ts';

export const publisher = generateKeyPairSync('ed25519');
export const stranger = generateKeyPairSync('ed25519');

export const TRUSTED = publisher.publicKey.export({ type: 'spki', format: 'pem' });

/** A sandbox skill as a package holds it: with no namespace. */
export const packagedSkill = (name, spec = {}) => ({
  ...skill(name, { sandbox: { source: 'export default (input) => input' }, ...spec }),
  metadata: { name },
});

/** A signed package. Unless told otherwise it holds one skill, `test:run:NAME:v1`. */
export function archiveOf({
  name,
  version = '1.0.0',
  description = `The ${name} package.`,
  dependencies = {},
  resources = [packagedSkill(name)],
  file = 'skills.yaml',
  code = {},
  key = publisher,
}) {
  const listed = resources.map((resource) => ({ file, resource }));
  const manifest = { name, version, description, dependencies, resources: listed, executables: [] };
  const files = new Map(Object.entries(code).map(([path, text]) => [path, Buffer.from(text as string)]));
  return buildPackage(manifest, files, key.privateKey);
}

/** Gives a function that makes folders from `{path: contents}`. They are removed after the file's tests. */
export function folders() {
  const root = mkdtempSync(join(tmpdir(), 'skillgate-market-'));
  afterAll(() => rmSync(root, { recursive: true }));
  return (files = {}) => {
    const folder = mkdtempSync(join(root, 'folder-'));
    for (const [path, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), contents as string);
    }
    return folder;
  };
}

/** Package files under the names that `pack` gives them, beside the trust file `trusted.pub`. */
export const packageFiles = (...packages) => ({
  'trusted.pub': TRUSTED,
  ...Object.fromEntries(packages.map((each) => [`${each.name}-${each.version ?? '1.0.0'}.spkg`, archiveOf(each)])),
});
