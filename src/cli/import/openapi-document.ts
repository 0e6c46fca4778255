import { unescape } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { memberOf, stepsOf } from '../../contract/values.ts';

/** An OpenAPI document, and what its references lead to. */
export class OpenApiDocument {
  readonly root: JsonObject;
  /** In 3.0, schemas are a dialect of their own, in which the keywords beside a `$ref` do not constrain. */
  readonly isVersion30: boolean;

  constructor(root: Json | undefined) {
    if (memberOf(root, 'swagger') !== undefined) throw new Error('this is Swagger 2.0: convert it to OpenAPI 3 first');
    const version = JSON.stringify(memberOf(root, 'openapi') ?? null).replaceAll('"', '');
    if (!isJsonObject(root) || !/^3($|\.[01](\.|$))/.test(version))
      throw new Error('this is not an OpenAPI 3.0 or 3.1 document: it needs a line such as "openapi: 3.1.0"');
    this.root = root;
    this.isVersion30 = !version.startsWith('3.1');
  }

  target(reference: string): Json {
    if (!reference.startsWith('#/'))
      throw new Error(`$ref ${reference} leads outside the document: bundle it into one file first`);
    const follow = (value: Json | undefined, step: string): Json | undefined =>
      memberOf(value, Array.isArray(value) ? Number(step) : step);
    const found = stepsOf(unescape(reference.slice(1))).reduce(follow, this.root);
    if (found === undefined) throw new Error(`$ref ${reference} leads nowhere`);
    return found;
  }

  /** The object that `value` is or refers to. What stands beside a reference overrides it. */
  resolve(value: Json | undefined): JsonObject {
    let object = isJsonObject(value) ? value : {};
    for (const seen = new Set<string>(); typeof object.$ref === 'string';) {
      const { $ref, ...own } = object;
      if (seen.has($ref)) throw new Error(`$ref ${$ref} leads back to itself`);
      seen.add($ref);
      const target = this.target($ref);
      object = { ...(isJsonObject(target) && target), ...own };
    }
    return object;
  }
}
