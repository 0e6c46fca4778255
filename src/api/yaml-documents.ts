import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Alias,
  type ParsedNode,
  type YAMLParseError,
} from 'yaml';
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

/** What pasting and old editors leave in a line, and the parser's own message would not point to. */
const UNSEEN_CAUSES: readonly (readonly [RegExp, string])[] = [
  [/\r[^\n]/, 'its lines end in CR alone; save it with LF or CRLF'],
  [/(?:^ *|:)[\u00a0\u3000]/, 'this line has a no-break or full-width space; type a plain one'],
  [/^```/, 'remove the Markdown fence'],
];

function causeOf({ message, pos: [offset] }: YAMLParseError, text: string): string {
  const start = text.lastIndexOf('\n', offset - 1) + 1;
  const [line = ''] = text.slice(start, start + 200).split('\n');
  return UNSEEN_CAUSES.find(([pattern]) => pattern.test(line))?.[1] ?? message;
}

/** YAML 1.1 has three more line ends than YAML 1.2 and JSON. */
function lineEndDoubts(text: string, { range }: ParsedNode, positionOf: (offset: number) => Position): Doubt[] {
  const found = /[\u0085\u2028\u2029]/.exec(text.slice(range[0], range[2]));
  if (!found) return [];
  const escape = `\\u${found[0].charCodeAt(0).toString(16).padStart(4, '0')}`;
  const { line } = positionOf(range[0] + found.index);
  const message = `kubectl takes an unseen character in line ${line} for a line end: remove it, or write "${escape}"`;
  return [{ path: [], reason: 'AmbiguousYaml', message, isBooleanWord: false }];
}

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
      faults.push(fileFault(file, `is not valid YAML: ${causeOf(errors[0], text)}`, positionOf(errors[0].pos[0])));
    if (errors[0] || !isMap(root)) continue;
    const forKubectl = root.has('apiVersion') || root.has('kind') || root.has('<<');
    const reader = new ValueReader(budget, forKubectl);
    if (forKubectl && !root.flow) reader.doubts.push(...lineEndDoubts(text, root, positionOf));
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
