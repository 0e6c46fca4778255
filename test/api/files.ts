import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { formatFault, loadManifests } from '../../src/api/manifests.ts';

/** A folder that lasts as long as the test. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'skillgate-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function load(files, loader = loadManifests) {
  const folder = folderWith(files);
  const found = await loader([folder]);
  return {
    ...found,
    specs: found.resources.map(({ resource }) => resource.spec as any),
    messages: found.faults.map((fault) => formatFault(fault).replaceAll(`${folder}/`, '')),
  };
}

/** A valid Skill of nine lines, and `extra` as the tenth. */
export const skillYaml = (extra = '', name = 'echo') => `apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata: {name: ${name}}
spec:
  id: test:run:${name}:v1
  description: 重复输入
  inputSchema: {type: object}
  outputSchema: {type: object}
  sandbox: {source: "export default (input) => input"}
  ${extra}
`;
