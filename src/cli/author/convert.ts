import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { JsonObject } from '../../api/json.ts';
import { loadManifests, type Loaded, type LocatedFault } from '../../api/manifests.ts';
import { droppedNulls, nullFaults } from '../../api/nulls.ts';
import { parseResource } from '../../api/parse.ts';
import { toYaml } from '../../api/yaml-text.ts';
import { admit } from '../../registry/admission.ts';
import { reportFaults } from './lint.ts';
import { loadWorkspace } from './workspace.ts';

export interface ConvertOptions {
  readonly image?: string;
  readonly endpoint?: string;
  readonly namespace?: string;
}

/** A flag replaces how the file says that the skill runs. */
function withWorkload(
  { resource, written, lacksWorkload, file }: Loaded,
  { image, endpoint }: ConvertOptions,
): JsonObject {
  const spec = written.spec as JsonObject;
  if (resource.kind !== 'Skill' || (image ?? endpoint) === undefined) {
    if (lacksWorkload)
      throw new Error(`${file} does not say how it runs: add --image or --endpoint, or put a skill.js beside it`);
    return { ...spec };
  }
  const { container, endpoint: oldEndpoint, sandbox, ...rest } = spec;
  // A sandbox has no effects by default, and its examples rely on that.
  if (sandbox) rest.effects ??= 'none';
  if (image !== undefined) return { ...rest, container: { ...(container as JsonObject), image } };
  return { ...rest, endpoint: { ...(oldEndpoint as JsonObject), url: endpoint ?? '' } };
}

export function manifestOf(loaded: Loaded, options: ConvertOptions): JsonObject {
  const { namespace } = options;
  const spec = withWorkload(loaded, options);
  for (const field of ['inputSchema', 'outputSchema']) {
    if (droppedNulls(spec[field]).length > 0) spec[field] = `${JSON.stringify(spec[field], undefined, 2)}\n`;
  }
  const metadata = { ...(loaded.written.metadata as JsonObject), ...(namespace !== undefined && { namespace }) };
  return { ...loaded.written, metadata, spec };
}

function faultsOf(manifest: JsonObject, { locate }: Loaded): LocatedFault[] {
  const parsed = parseResource(manifest);
  return [...nullFaults(manifest), ...('faults' in parsed ? parsed.faults : admit(parsed.resource))].map(locate);
}

export async function convert(file: string, options: ConvertOptions): Promise<void> {
  if ((await stat(file)).isDirectory()) throw new Error(`${file} is a folder: name one file`);
  const alone = await loadManifests([file]);
  // A plain chain's contract comes from the skills around it.
  const hasChain = alone.resources.some(({ format }) => format === 'chain');
  const { resources, faults } = hasChain ? await loadWorkspace([file, dirname(file)]) : alone;
  if (reportFaults(faults.filter((fault) => fault.file === file))) return;
  const converted = resources
    .filter((loaded) => loaded.file === file)
    .map((loaded) => ({ loaded, manifest: manifestOf(loaded, options) }));
  if (converted.length === 0)
    throw new Error(`${file} holds no skill: expected skill_id, or name with version or steps`);
  if (reportFaults(converted.flatMap(({ loaded, manifest }) => faultsOf(manifest, loaded)))) return;
  process.stdout.write(converted.map(({ manifest }) => toYaml(manifest)).join('---\n'));
}
