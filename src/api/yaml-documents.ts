import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type Alias, type ParsedNode } from 'yaml';
import type { Json } from './json.ts';
import { fileFault, type Locate, type LocatedFault, type Position } from './located.ts';
import type { Fault } from './resources.ts';
import { ValueReader, YamlError, type Doubt } from './yaml-values.ts';

export interface YamlDocument {
  readonly value: Json;
  readonly doubts: readonly Doubt[];
  readonly locate: Locate;
  /** A scalar as it is written: `1.10`, where its value is 1.1. */
  textAt(path: Fault['path']): string | undefined;
}

/** Aliases may make a file this many times longer, or this long. */
const ALIAS_GROWTH = 10;
const ALIAS_ALLOWANCE = 1 << 20;

/** Follows `path` as far as the document has it. */
function descend(
  root: ParsedNode,
  path: Fault['path'],
  targets: Map<Alias, ParsedNode>,
): { node: ParsedNode | null; offset: number } {
  const resolved = (node: ParsedNode | null): ParsedNode | null => (isAlias(node) ? (targets.get(node) ?? null) : node);
  let node: ParsedNode | null = root;
  let offset = root.range[0];
  for (const part of path) {
    const pair: { key: ParsedNode; value: ParsedNode | null } | undefined = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === String(part))
      : undefined;
    const item: ParsedNode | undefined = isSeq(node) ? node.items[Number(part)] : undefined;
    const start = pair?.key ?? item;
    if (!start) return { node: null, offset };
    offset = start.range[0];
    node = resolved(pair ? pair.value : start);
  }
  return { node, offset };
}

/** Reads YAML or JSON text. A document that cannot be read is a fault, and leaves the others as they are. */
export function readDocuments(file: string, text: string): { documents: YamlDocument[]; faults: LocatedFault[] } {
  const lineCounter = new LineCounter();
  const positionOf = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  const budget = { characters: ALIAS_ALLOWANCE + ALIAS_GROWTH * text.length };
  const documents: YamlDocument[] = [];
  const faults: LocatedFault[] = [];
  // The library's check for repeated keys takes quadratic time, so ValueReader makes its own.
  const options = { schema: 'failsafe', lineCounter, uniqueKeys: false, prettyErrors: false };

  for (const { contents: root, errors } of parseAllDocuments(text, options)) {
    if (errors[0])
      faults.push(fileFault(file, `is not valid YAML: ${errors[0].message}`, positionOf(errors[0].pos[0])));
    if (errors[0] || !isMap(root)) continue;
    const reader = new ValueReader(budget, root.has('apiVersion') || root.has('kind') || root.has('<<'));
    try {
      documents.push({
        value: reader.read(root),
        doubts: reader.doubts,
        locate: ({ path, reason, message }) => ({
          file,
          ...positionOf(descend(root, path, reader.targets).offset),
          path,
          reason,
          message,
        }),
        textAt: (path) => {
          const { node } = descend(root, path, reader.targets);
          return isScalar(node) ? node.source : undefined;
        },
      });
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      faults.push(fileFault(file, error.message, positionOf(error.offset)));
      if (budget.characters < 0) break;
    }
  }
  return { documents, faults };
}
