import { _, type CodeKeywordDefinition, type KeywordCxt, Name, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { compilePattern } from './pattern.ts';
import { KEYWORDS, type Run } from './schema-keywords.ts';
import type { SchemaNode } from './schema-node.ts';
import { sizeOf } from './values.ts';

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'compilePattern' });
/** The generated code's count of faults so far. */
const FAULT_COUNT = new Name('errors');
/** More faults than this are held at once only by alternatives that multiply. */
const MAX_FAULTS_HELD = 20_000;
const APPLICATORS = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'prefixItems', 'items'];
const READS_FIELDS = [
  'type',
  'properties',
  'required',
  'dependentRequired',
  'dependentSchemas',
  'minItems',
  'maxItems',
];
const SCANS_KEYS = ['additionalProperties', 'patternProperties', 'propertyNames', 'minProperties', 'maxProperties'];

const USES_OF_A_SHARED_COMPILER = 100;
const shared = new Map<boolean, { readonly compiler: SchemaCompiler; uses: number }>();

/** An ajv instance outweighs its code many times and keeps all that it compiles, so it is shared, but not for long. */
export function sharedCompiler(allErrors: boolean): SchemaCompiler {
  const current = shared.get(allErrors) ?? { compiler: new SchemaCompiler([], allErrors), uses: 0 };
  if (++current.uses < USES_OF_A_SHARED_COMPILER) shared.set(allErrors, current);
  else shared.delete(allErrors);
  return current.compiler;
}

/** Has ajv generate code, with our own keywords and a charge on the budget at every step. */
export class SchemaCompiler {
  readonly #ajv: Ajv2020;
  #run!: Run;
  /** One table for each schema, as ajv takes quadratic time over the number of constants that its code refers to. */
  #tests: ((data: Json) => boolean)[] = [];

  constructor(definitions: readonly SchemaNode[], allErrors: boolean) {
    const ajv = (this.#ajv = new Ajv2020({
      allErrors: allErrors,
      verbose: true,
      messages: false,
      meta: false,
      validateSchema: false,
      strict: false,
      strictNumbers: true,
      ownProperties: true,
      inlineRefs: false,
      loopRequired: 20,
      logger: false,
      code: { regExp, optimize: false },
    }));
    // Tracking what was evaluated is wasted work, since `unevaluated*` are replaced.
    ajv.opts.unevaluated = false;
    for (const [keyword, build] of Object.entries(KEYWORDS)) {
      const code = (cxt: KeywordCxt): void => {
        const index = this.#tests.push(build(cxt.parentSchema as SchemaNode, this.#run)) - 1;
        cxt.pass(_`${constant(cxt, this.#tests)}[${index}](${cxt.data})`);
      };
      ajv.removeKeyword(keyword).addKeyword({ keyword, code });
    }
    meter(ajv, allErrors);
    for (const [number, node] of definitions.entries()) ajv.addSchema(node, `#/$defs/${number}`);
  }

  compile(node: SchemaNode, run: Run): ValidateFunction {
    this.#run = run;
    this.#tests = [];
    return this.#ajv.compile({ ...node });
  }
}

/** Makes each subschema pay for its work before it does any. */
function meter(ajv: Ajv2020, allErrors: boolean): void {
  const metered = [...APPLICATORS, ...READS_FIELDS, ...SCANS_KEYS, ...Object.keys(KEYWORDS)];
  const code = (cxt: KeywordCxt): void => {
    const node = cxt.parentSchema as SchemaNode;
    const has = (keyword: string): boolean => keyword in node;
    const fields = Object.keys({ ...node.properties, ...node.dependentSchemas }).length + (node.required?.length ?? 0);
    const steps = (has('$ref') ? 20 : 6) + 2 * fields + (node.dependentRequired ? sizeOf(node.dependentRequired) : 0);
    // Faults take memory and are copied at each $ref, so a long list of them makes every further step dearer.
    const shift = allErrors ? 0 : has('$ref') ? 2 : 8;
    let cost = _`${steps} + (${FAULT_COUNT} > ${MAX_FAULTS_HELD} ? Infinity : ${FAULT_COUNT} >> ${shift})`;
    // Each fault and each $ref also spells out its pointer, whose keys can be as long as the caller likes.
    for (const key of cxt.it.dataPathArr.slice(1)) cost = _`${cost} + ((${key}).length >> 1)`;
    cxt.gen.code(_`${constant(cxt, spend)}(${cost})`);
    if (SCANS_KEYS.some(has)) cxt.gen.code(_`${constant(cxt, spendOnScan)}(${cxt.data})`);
  };
  // ajv runs a rule if the schema has any keyword that the rule implements.
  const rule = {
    keyword: 'meter',
    definition: { keyword: 'meter', type: [], schemaType: [], implements: metered, code },
  };
  ajv.RULES.rules[0]!.rules.unshift(rule);
  // Where a $ref stands alone, ajv runs no other rule.
  const reference = ajv.getKeyword('$ref') as CodeKeywordDefinition;
  const follow = reference.code;
  reference.code = (cxt) => {
    code(cxt);
    follow(cxt);
  };
}

function constant(cxt: KeywordCxt, value: unknown): Name {
  return cxt.gen.scopeValue('keyword', { ref: value });
}

function spendOnScan(data: Json): void {
  if (typeof data === 'object' && data !== null && !Array.isArray(data)) {
    const keys = Object.keys(data).length;
    // Large objects are hash tables, whose keys are sorted each time that they are listed.
    spend(keys * (keys > 100 ? 40 : 2));
  }
}
