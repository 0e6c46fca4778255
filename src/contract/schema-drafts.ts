import { Ajv } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Json, JsonObject } from '../api/json.ts';
import { hasDuplicates } from './canonical.ts';
import { documentOf } from './json.ts';
import { doubleOf } from './numbers.ts';
import { SchemaError } from './schema-node.ts';
import { mapNumbers } from './values.ts';
import { quote, quoteAll } from './wording.ts';

/** What a keyword holds: one subschema, a list or map of them, a plain value that we keep, or one that we do not. */
type Holds = 'schema' | 'list' | 'map' | 'value' | 'other';

export interface Draft {
  readonly name: 'draft-07' | '2019-09' | '2020-12';
  readonly keywords: ReadonlyMap<string, Holds>;
  /** Throws unless `schema`, which stands at `pointer`, is valid by the draft's meta-schema. */
  assertValid(schema: Json, pointer: string): void;
}

type Vocabulary = Partial<Record<Holds, string>>;

const COMMON: Vocabulary = {
  schema: 'not if then else additionalProperties propertyNames items contains',
  list: 'allOf anyOf oneOf',
  map: 'properties patternProperties dependencies definitions $defs',
  value: `type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern format
    minItems maxItems uniqueItems minProperties maxProperties required default writeOnly description`,
  other: `$schema $id $ref $comment title examples example readOnly deprecated nullable discriminator
    contentEncoding contentMediaType contentSchema`,
};
const SINCE_2019: Vocabulary = {
  schema: 'unevaluatedItems unevaluatedProperties',
  map: 'dependentSchemas',
  value: 'dependentRequired minContains maxContains',
  other: '$anchor $vocabulary',
};
const UNTIL_2019: Vocabulary = { schema: 'additionalItems' };

const DRAFTS = new Map([
  ['json-schema.org/draft-07/schema', draft('draft-07', Ajv, [UNTIL_2019])],
  [
    'json-schema.org/draft/2019-09/schema',
    draft('2019-09', Ajv2019, [UNTIL_2019, SINCE_2019, { other: '$recursiveRef $recursiveAnchor' }]),
  ],
  [
    'json-schema.org/draft/2020-12/schema',
    draft('2020-12', Ajv2020, [SINCE_2019, { list: 'prefixItems', other: '$dynamicRef $dynamicAnchor' }]),
  ],
]);

export function draftOf(
  { $schema = 'https://json-schema.org/draft/2020-12/schema' }: JsonObject,
  pointer: string,
): Draft {
  const found = typeof $schema === 'string' ? DRAFTS.get($schema.replace(/^https?:\/\/|#$/g, '')) : undefined;
  if (found) return found;
  throw new SchemaError(
    `$schema ${quote($schema)} is not supported: use draft-07, 2019-09 or 2020-12`,
    `${pointer}/$schema`,
  );
}

function draft(name: Draft['name'], Checker: typeof Ajv, vocabularies: Vocabulary[]): Draft {
  const keywords = new Map<string, Holds>();
  for (const [holds, words] of [COMMON, ...vocabularies].flatMap((vocabulary) => Object.entries(vocabulary))) {
    for (const word of words.split(/\s+/)) keywords.set(word, holds as Holds);
  }
  let validate: ReturnType<Ajv['getSchema']>;
  return {
    name,
    keywords,
    assertValid(schema, pointer) {
      validate ??= metaValidator(Checker);
      if (validate!(documentOf(schema).hasExactNumbers ? mapNumbers(schema, doubleOf) : schema) === true) return;
      const { instancePath, message, params } = validate!.errors!.reduce((a, b) =>
        b.instancePath.length > a.instancePath.length ? b : a,
      );
      const allowed = Array.isArray(params.allowedValues) ? `: ${quoteAll(params.allowedValues)}` : '';
      const hint =
        name === '2020-12' && instancePath.endsWith('/items') ? ' (a tuple is written with prefixItems)' : '';
      const at = pointer + instancePath;
      throw new SchemaError(`Not valid JSON Schema ${name}: ${at || 'the schema'} ${message}${allowed}${hint}`, at);
    },
  };
}

function metaValidator(Checker: typeof Ajv): ReturnType<Ajv['getSchema']> {
  const ajv = new Checker({ strict: false, strictNumbers: true, validateFormats: false, code: { optimize: false } });
  // ajv's own keyword is quadratic, and meta-schemas apply it to lists of any length.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not list an item twice' },
    validate: (unique: boolean, items: Json[]) => !unique || !hasDuplicates(items),
  });
  return ajv.getSchema(ajv.defaultMeta() as string);
}
