import { isAlias, isMap, isScalar, isSeq, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isJsonObject, type Json, type JsonObject } from './json.ts';
import type { Fault } from './resources.ts';
import { booleanWord, isStableKey, readScalar } from './yaml-scalars.ts';

type Path = Fault['path'];

/** A place that does not mean one thing to every reader. */
export interface Doubt extends Fault {
  /** Set for a word such as `yes`, which is harmless in a field that can only be a boolean. */
  readonly isBooleanWord?: boolean;
}

/** Stops the reading of a file. */
export class YamlError extends Error {
  readonly offset: number;

  constructor(message: string, node: ParsedNode) {
    super(message);
    this.offset = node.range[0];
  }
}

const MAX_DEPTH = 100;
const PLAIN_TAGS = new Set([undefined, ...['str', 'map', 'seq'].map((name) => `tag:yaml.org,2002:${name}`)]);
/** Kubernetes' own fields that are customarily written in octal. */
const FILE_MODE = /^spec\.podTemplate\..*\.(mode|defaultMode)$/;

const isUnquoted = (node: Scalar): boolean => node.type === 'PLAIN' && node.tag === undefined;

/** Turns one document's nodes, in which every scalar is still text, into the JSON that kubectl would send. */
export class ValueReader {
  readonly doubts: Doubt[] = [];
  readonly targets = new Map<Alias, ParsedNode>();
  readonly #anchors = new Map<string, ParsedNode>();
  readonly #anchored = new Set<ParsedNode>();
  readonly #budget: { characters: number };
  readonly #forKubectl: boolean;

  /** A document that is not `forKubectl` is in a plain format, where `on` and `y` are ordinary words. */
  constructor(budget: { characters: number }, forKubectl: boolean) {
    this.#budget = budget;
    this.#forKubectl = forKubectl;
  }

  read(node: ParsedNode | null, path: Path = [], depth: number = 0): Json {
    if (node === null) return null;
    if (depth > MAX_DEPTH)
      throw new YamlError(`is nested over ${MAX_DEPTH} levels deep, or an alias holds itself`, node);
    if (isAlias(node)) return this.read(this.#follow(node), path, depth);
    this.#enter(node, path);
    if (isMap(node)) return this.#mapping(node, path, depth + 1);
    if (isSeq(node)) return node.items.map((item, index) => this.read(item, [...path, index], depth + 1));
    return this.#scalar(node, path);
  }

  #enter(node: Exclude<ParsedNode, Alias>, path: Path): void {
    this.#budget.characters -= 4 + (isScalar(node) ? node.source.length : 0);
    if (this.#budget.characters < 0) throw new YamlError('aliases make this file too large: use fewer of them', node);
    if (!PLAIN_TAGS.has(node.tag)) this.#doubt(path, `the tag ${node.tag} is not supported: remove it`);
    // Reading a node again through an alias must not bring back an anchor that was redefined since.
    if (node.anchor && !this.#anchored.has(node)) {
      this.#anchored.add(node);
      this.#anchors.set(node.anchor, node);
    }
  }

  #follow(alias: Alias.Parsed): ParsedNode {
    const target = this.targets.get(alias) ?? this.#anchors.get(alias.source);
    if (!target)
      throw new YamlError(
        `no &${alias.source} comes before this alias in its document; if it is text, put it in quotes`,
        alias,
      );
    this.targets.set(alias, target);
    return target;
  }

  #scalar(node: Scalar.Parsed, path: Path): Json {
    const text = node.source;
    if (!isUnquoted(node)) return text;
    const word = this.#forKubectl ? booleanWord(text) : undefined;
    if (word !== undefined) {
      this.#doubt(path, `kubectl reads ${text} as ${word}: write "${text}" in quotes, or write ${word}`, true);
      return word;
    }
    const { value, doubt } = readScalar(text);
    const isFileMode = /^0[0-7]{3}$/.test(text) && FILE_MODE.test(path.slice(path.indexOf('spec')).join('.'));
    if (doubt !== undefined && !isFileMode) this.#doubt(path, doubt);
    return value;
  }

  #mapping(node: YAMLMap.Parsed, path: Path, depth: number): JsonObject {
    const entries = new Map<string, Json>();
    const own = new Set<string>();
    for (const pair of node.items) {
      const key = isAlias(pair.key) ? this.#follow(pair.key) : pair.key;
      if (!isScalar(key)) throw new YamlError('a key must be text; if this is a {{template}}, put it in quotes', key);
      const name = key.source;
      this.#enter(key, path);
      if (name === '<<' && isUnquoted(key)) {
        for (const [merged, value] of this.#merged(this.read(pair.value, path, depth), key)) {
          if (!own.has(merged)) entries.set(merged, value);
          else if (this.#forKubectl)
            this.#doubt([...path, merged], 'kubectl lets the << below override this key: move << above it');
        }
        continue;
      }
      if (own.has(name))
        throw new YamlError(`the key ${name} appears twice: remove one, or put --- between documents`, key);
      if (this.#forKubectl && isUnquoted(key) && !isStableKey(name)) {
        this.#doubt([...path, name], `kubectl does not read the key ${name} as text: write "${name}" in quotes`);
      }
      own.add(name);
      entries.set(name, this.read(pair.value, [...path, name], depth));
    }
    return Object.fromEntries(entries);
  }

  /** Of several merged mappings the first wins, so it comes last. */
  #merged(value: Json, key: ParsedNode): [string, Json][] {
    const sources = Array.isArray(value) ? value.toReversed() : [value];
    if (!sources.every(isJsonObject)) throw new YamlError('<< takes a mapping, or a list of mappings', key);
    return sources.flatMap((source) => Object.entries(source));
  }

  #doubt(path: Path, message: string, isBooleanWord: boolean = false): void {
    this.doubts.push({ path, reason: 'AmbiguousYaml', message, isBooleanWord });
  }
}
