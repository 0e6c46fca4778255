import { unescape } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import { meantBy } from '../api/nearest.ts';
import { type Draft, draftOf } from './schema-drafts.ts';
import { SchemaError } from './schema-node.ts';
import { memberOf, pointerTo, stepsOf } from './values.ts';
import { quote } from './wording.ts';

/** A subschema as its author wrote it. */
export interface Place {
  readonly schema: JsonObject | boolean;
  readonly pointer: string;
  readonly resource: Resource;
}

/** The part of a schema that one `$id` names. */
export interface Resource {
  readonly uri: string;
  readonly pointer: string;
  readonly anchors: Map<string, Place>;
  /** `$recursiveAnchor` is kept here too, under the empty name. */
  readonly dynamicAnchors: Map<string, Place>;
}

const ROOT_URI = 'schema://local/';

/** Checks a schema against its draft, and finds what each reference in it means. Nothing is ever fetched. */
export class SchemaIndex {
  readonly draft: Draft;
  readonly warnings: string[] = [];
  readonly #root: JsonObject;
  readonly #places = new Map<string, Place>();
  readonly #resources = new Map<string, Resource>();

  constructor(root: JsonObject) {
    this.#root = root;
    this.draft = draftOf(root, '');
    this.draft.assertValid(root, '');
    this.#add(root, '', this.#addResource(ROOT_URI, ''));
  }

  at(pointer: string): Place {
    return this.#places.get(pointer)!;
  }

  resolve(from: Place, keyword: string, reference: string): Place {
    const [address = '', fragment = ''] = reference.split('#');
    const resource = address ? this.#resources.get(URL.parse(address, from.resource.uri)?.href ?? '') : from.resource;
    const found = resource && this.#find(resource, fragment);
    if (found) return found;
    const cause = resource ? 'leads to no schema' : 'is remote, and nothing is fetched: copy its schema into $defs';
    throw new SchemaError(`${keyword} ${quote(reference)} ${cause}`, pointerTo(from.pointer, keyword));
  }

  /** In draft-07, the keywords beside a `$ref` count for nothing. */
  ignoresSiblings(schema: JsonObject): boolean {
    return this.draft.name === 'draft-07' && schema.$ref !== undefined;
  }

  #find(resource: Resource, fragment: string): Place | undefined {
    if (fragment && !fragment.startsWith('/')) return resource.anchors.get(fragment);
    const pointer = resource.pointer + unescape(fragment);
    if (!this.#places.has(pointer)) {
      // It leads under a keyword of another vocabulary, such as OpenAPI's `components`.
      const follow = (value: Json | undefined, step: string): Json | undefined =>
        memberOf(value, Array.isArray(value) ? Number(step) : step);
      const schema = stepsOf(pointer).reduce(follow, this.#root);
      if (schema === undefined) return undefined;
      this.draft.assertValid(schema, pointer);
      this.#add(schema, pointer, resource);
    }
    return this.#places.get(pointer);
  }

  #add(schema: Json, pointer: string, parent: Resource): void {
    if (typeof schema === 'boolean') this.#places.set(pointer, { schema, pointer, resource: parent });
    if (!isJsonObject(schema) || this.#places.has(pointer)) return;
    const { resource } = this.#name(schema, pointer, parent);
    for (const [keyword, value] of Object.entries(schema)) {
      const holds = this.draft.keywords.get(keyword);
      this.#review(schema, keyword, pointer);
      if (holds === undefined || holds === 'value' || holds === 'other') continue;
      const at = pointerTo(pointer, keyword);
      if (holds === 'schema' && !Array.isArray(value)) this.#add(value, at, resource);
      else
        for (const [key, child] of Object.entries(value ?? {})) {
          // Draft-07's meta-schema does not look inside `$defs`.
          if (keyword === '$defs' && this.draft.name === 'draft-07') this.draft.assertValid(child, pointerTo(at, key));
          this.#add(child, pointerTo(at, key), resource);
        }
    }
  }

  #name(schema: JsonObject, pointer: string, parent: Resource): Place {
    const id = typeof schema.$id === 'string' && !this.ignoresSiblings(schema) ? schema.$id : '';
    const [address, fragment] = id.split('#');
    const uri = address ? URL.parse(address, parent.uri)?.href : parent.uri;
    if (uri === undefined) throw new SchemaError(`$id ${quote(id)} is not a URI`, `${pointer}/$id`);
    const resource = uri === parent.uri ? parent : this.#addResource(uri, pointer);
    const place = { schema, pointer, resource };
    this.#places.set(pointer, place);
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor !== 'string' || !anchor) continue;
      if ((resource.anchors.get(anchor) ?? place) !== place)
        throw new SchemaError(`The anchor ${quote(anchor)} is used twice`, pointer);
      resource.anchors.set(anchor, place);
    }
    if (typeof schema.$dynamicAnchor === 'string') resource.dynamicAnchors.set(schema.$dynamicAnchor, place);
    if (schema.$recursiveAnchor === true && resource.pointer === pointer) resource.dynamicAnchors.set('', place);
    return place;
  }

  #addResource(uri: string, pointer: string): Resource {
    if (this.#resources.has(uri)) throw new SchemaError(`$id ${quote(uri)} is used twice`, `${pointer}/$id`);
    const resource = { uri, pointer, anchors: new Map(), dynamicAnchors: new Map() };
    this.#resources.set(uri, resource);
    return resource;
  }

  #review(schema: JsonObject, keyword: string, pointer: string): void {
    if (keyword === '$async') throw new SchemaError('$async is not supported', `${pointer}/$async`);
    if (keyword === '$schema' && draftOf(schema, pointer) !== this.draft) {
      throw new SchemaError(`$schema must name one draft throughout, here ${this.draft.name}`, `${pointer}/$schema`);
    }
    const holds = this.draft.keywords.get(keyword);
    if (holds === undefined && !keyword.startsWith('x-')) {
      const meant = meantBy(keyword, this.draft.keywords.keys());
      const hint = meant ? `; did you mean ${quote(meant)}?` : '';
      this.warnings.push(`${pointerTo(pointer, keyword)} is not a keyword of ${this.draft.name} and is ignored${hint}`);
    } else if (
      holds !== undefined &&
      holds !== 'other' &&
      this.ignoresSiblings(schema) &&
      !KEPT_BESIDE_REF.has(keyword)
    ) {
      this.warnings.push(
        `${pointerTo(pointer, keyword)} is ignored, as draft-07 ignores keywords beside $ref; use allOf`,
      );
    }
  }
}

/** Keywords that constrain nothing, and so keep their meaning beside a draft-07 `$ref`. */
export const KEPT_BESIDE_REF: ReadonlySet<string> = new Set([
  'default',
  'writeOnly',
  'description',
  'definitions',
  '$defs',
]);
