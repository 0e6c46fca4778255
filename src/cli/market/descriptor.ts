import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseId } from '../../api/id.ts';
import { formatFault } from '../../api/located.ts';
import { readText } from '../../api/manifest-files.ts';
import { parseWith } from '../../api/parse.ts';
import type { Callable } from '../../api/resources.ts';
import { readDocuments } from '../../api/yaml-documents.ts';
import { descriptorSchema, type Descriptor } from '../../market/manifest.ts';

export const DESCRIPTOR_FILE = 'package.yaml';

/** A lone skill lends the package its name, version and description. */
function inferred([only, other]: readonly Callable[]): Partial<Descriptor> {
  if (!only || other) return {};
  const { id, description } = only.spec;
  return { name: only.metadata.name.replaceAll('.', '-'), version: parseId(id)?.version.join('.'), description };
}

export async function readDescriptor(dir: string, skills: readonly Callable[]): Promise<Descriptor> {
  const file = join(dir, DESCRIPTOR_FILE);
  if (!existsSync(file)) {
    const parsed = parseWith(descriptorSchema, inferred(skills));
    if ('resource' in parsed) return parsed.resource;
    throw new Error(`write a ${file} that gives the package a name and a version`);
  }
  const [document, extra] = readDocuments(file, await readText(file)).documents;
  if (!document || extra) throw new Error(`${file} must hold one mapping, with a name and a version`);
  const written = Object.entries(document.value as object).filter(([, value]) => value !== null);
  const parsed = parseWith(descriptorSchema, { ...inferred(skills), ...Object.fromEntries(written) });
  if ('resource' in parsed) return parsed.resource;
  throw new Error(parsed.faults.map(document.locate).map(formatFault).join('\n'));
}
