import { createPrivateKey, type KeyObject } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { MANIFEST_NAME, readText } from '../../api/manifest-files.ts';
import { loadManifests, type Loaded } from '../../api/manifests.ts';
import { messageOf } from '../../api/problem.ts';
import type { Callable } from '../../api/resources.ts';
import type { PackagedResource } from '../../market/manifest.ts';
import { buildPackage, EXTENSION, openPackage } from '../../market/package.ts';
import { manifestOf } from '../author/convert.ts';
import { reportFaults } from '../author/lint.ts';
import { loadWorkspace } from '../author/workspace.ts';
import { DESCRIPTOR_FILE, readDescriptor } from './descriptor.ts';
import { readPackageFolder } from './package-folder.ts';

export interface PackFlags {
  readonly key: string;
  readonly out: string;
}

async function readKey(file: string): Promise<KeyObject> {
  try {
    const key = createPrivateKey(await readText(file));
    if (key.asymmetricKeyType === 'ed25519') return key;
    throw new Error(`its type is ${key.asymmetricKeyType}`);
  } catch (error) {
    throw new Error(`${file} is no Ed25519 private key in PEM form, as keygen writes (${messageOf(error)})`);
  }
}

/** The installer chooses the namespace, and what a cluster added to the metadata means nothing in another. */
function packaged(loaded: Loaded): PackagedResource {
  if (loaded.lacksWorkload) {
    throw new Error(`${loaded.file} does not say how it runs: put a skill.js beside it, or add container or endpoint`);
  }
  const { apiVersion, kind, metadata } = loaded.resource;
  const { name, labels } = metadata;
  const { 'kubectl.kubernetes.io/last-applied-configuration': _applied, ...annotations } = metadata.annotations ?? {};
  const kept = { name, labels, annotations: metadata.annotations && annotations };
  return { apiVersion, kind, metadata: kept, spec: manifestOf(loaded, {}).spec } as PackagedResource;
}

async function filesWithSecrets(dir: string, paths: Iterable<string>): Promise<string[]> {
  const found: string[] = [];
  for (const path of paths) {
    if (MANIFEST_NAME.test(path) && (await loadManifests([join(dir, path)])).secrets.length > 0) found.push(path);
  }
  return found;
}

export async function pack(dir: string, flags: PackFlags): Promise<void> {
  const key = await readKey(flags.key);
  const { files: code, executables, leftOut } = await readPackageFolder(dir);
  const { resources, secrets, faults } = await loadWorkspace([dir]);
  if (reportFaults(faults)) return;

  const pathOf = ({ file }: Loaded): string => relative(dir, file).split(sep).join('/');
  const skills = resources.filter((loaded) => loaded.resource.kind !== 'SkillGrant' && code.has(pathOf(loaded)));
  if (skills.length === 0) throw new Error(`there is no skill or chain in ${dir}`);
  for (const loaded of resources) {
    const { kind, metadata } = loaded.resource;
    if (kind === 'SkillGrant') leftOut.set(`SkillGrant ${metadata.name}`, 'access is for the installer to give');
  }
  const secretFiles = secrets.length > 0 ? await filesWithSecrets(dir, code.keys()) : [];
  for (const path of secretFiles) leftOut.set(`the Secrets in ${path}`, 'the installer brings their own');
  for (const path of [DESCRIPTOR_FILE, ...secretFiles, ...resources.map(pathOf)]) code.delete(path);

  const manifest = {
    ...(await readDescriptor(
      dir,
      skills.map(({ resource }) => resource as Callable),
    )),
    resources: skills.map((loaded) => ({ file: pathOf(loaded), resource: packaged(loaded) })),
    executables: [...executables.intersection(code)].sort(),
  };
  const archive = buildPackage(manifest, code, key);
  // What install would refuse is never written.
  await openPackage(archive);

  const file = join(flags.out, `${manifest.name}-${manifest.version}${EXTENSION}`);
  await mkdir(flags.out, { recursive: true });
  await writeFile(file, archive);
  for (const { resource } of manifest.resources) console.error(`packed    ${resource.spec.id as string}`);
  for (const path of [...code.keys()].sort()) console.error(`packed    ${path}`);
  for (const [what, why] of leftOut) console.error(`left out  ${what}: ${why}`);
  console.log(file);
}
