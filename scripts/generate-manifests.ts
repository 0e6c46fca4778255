import { execFileSync } from 'node:child_process';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { parseAllDocuments, stringify } from 'yaml';

const HEADER = '# Generated from charts/skillgate by `npm run generate`. Change it through a kustomize overlay.\n';

/** The chart with its default values, less what only Helm acts on. */
export function renderManifests(): string {
  const args = ['template', 'skillgate', 'charts/skillgate', '--namespace=skillgate', '--skip-tests'];
  const documents = parseAllDocuments(execFileSync('helm', args, { encoding: 'utf8' })).map((document) => {
    document.deleteIn(['metadata', 'labels', 'app.kubernetes.io/managed-by']);
    return stringify(document.toJS(), { compat: 'yaml-1.1', lineWidth: 120 });
  });
  return HEADER + documents.join('---\n');
}

if (import.meta.main) {
  rmSync('charts/skillgate/files/crds', { recursive: true, force: true });
  cpSync('crds', 'charts/skillgate/files/crds', { recursive: true });
  writeFileSync('manifests/skillgate.yaml', renderManifests());
}
