import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crdOf } from '../src/api/crds.ts';
import { GROUP } from '../src/api/names.ts';
import { openApiOf, type Field } from '../src/api/openapi.ts';
import { CUSTOM_KINDS, type CustomKind } from '../src/api/resources.ts';
import { toYaml } from '../src/api/yaml-text.ts';

const ROOT = join(import.meta.dirname, '..');
const REFERENCE = 'docs/resources.md';
const MARKER = '<!-- The rest of this page is written by `node scripts/generate-crds.ts`. -->';
const HEADER = '# Written by `node scripts/generate-crds.ts` from src/api.\n';

function typeOf(field: Field): string {
  if (field.enum) return field.enum.map((value) => `\`${value}\``).join(', ');
  if (field.items) return `list of ${typeOf(field.items)}`;
  if (field.additionalProperties) return `map of ${typeOf(field.additionalProperties)}`;
  const { minimum, maximum } = field as { minimum?: number; maximum?: number };
  return maximum === undefined ? (field.type ?? 'any') : `${field.type}, ${minimum} to ${maximum}`;
}

function rowsOf(parent: Field, prefix: string): string[] {
  return Object.entries(parent.properties ?? {}).flatMap(([name, field]) => {
    const fallback = field.default === undefined ? '' : `\`${JSON.stringify(field.default)}\``;
    const rules = ((field.items ?? field)['x-kubernetes-validations'] ?? []) as { message: string }[];
    const meaning = [field.description, ...rules.map(({ message }) => `Rule: ${message}.`)].join(' ');
    const cells = [
      `\`${prefix}${name}\``,
      typeOf(field),
      parent.required?.includes(name) ? 'required' : fallback,
      meaning,
    ];
    return [`| ${cells.join(' | ')} |`, ...rowsOf(field.items ?? field, `${prefix}${name}${field.items ? '[]' : ''}.`)];
  });
}

/** A field that an earlier kind has in the same form is named, not repeated. */
function fieldTables(kinds: readonly CustomKind[]): string {
  const firstKind = new Map<string, CustomKind>();
  const sections = kinds.map((kind) => {
    const rows = rowsOf(openApiOf(kind), '').filter((row) => !row.startsWith('| `status` '));
    for (const row of rows) if (!firstKind.has(row)) firstKind.set(row, kind);
    const byKind = Map.groupBy(rows, (row) => firstKind.get(row));
    const shared = [...byKind].flatMap(([other, same]) => {
      const names = same.flatMap((row) => /^\| (`\w+\.\w+`)/.exec(row)?.[1] ?? []);
      return other === kind || names.length === 0
        ? []
        : [`\nAs in a [${other}](#${other?.toLowerCase()}): ${names.join(', ')}.`];
    });
    return [
      `## ${kind}\n`,
      '| Field | Type | Default | Meaning |',
      '|---|---|---|---|',
      ...(byKind.get(kind) ?? []),
      ...shared,
    ].join('\n');
  });
  return sections.join('\n\n');
}

/** The text of each generated file, by its path in the repository. */
export function generatedFiles(): Map<string, string> {
  const kinds = Object.keys(CUSTOM_KINDS) as CustomKind[];
  const [prose] = readFileSync(join(ROOT, REFERENCE), 'utf8').split(MARKER);
  return new Map([
    ...kinds.map((kind) => [`crds/${CUSTOM_KINDS[kind].plural}.${GROUP}.yaml`, HEADER + toYaml(crdOf(kind))] as const),
    [REFERENCE, `${prose}${MARKER}\n\n${fieldTables(kinds)}\n`],
  ]);
}

if (import.meta.main) {
  for (const [path, text] of generatedFiles()) writeFileSync(join(ROOT, path), text);
}
