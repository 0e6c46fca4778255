import { _, type CodeKeywordDefinition, type ErrorObject, type KeywordCxt, Name, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { isInteger, type Numeric } from './numbers.ts';
import { compilePattern } from './pattern.ts';
import { KEYWORDS, type Run } from './schema-keywords.ts';
import type { SchemaNode } from './schema-node.ts';
import { mapNumbers, sizeOf } from './values.ts';

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'compilePattern' });
/** The generated code's count of faults so far. */
const FAULT_COUNT = new Name('errors');
/** More faults than this are held at once only by alternatives that multiply. */
const MAX_FAULTS_HELD = 20_000;
const FIRST_STAND_IN = 2 ** 50;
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

/** Runs the nodes of one linked schema, spending from the open budget. */
export class Validator implements Run {
  readonly #definitions: readonly SchemaNode[];
  readonly #allErrors: boolean;
  readonly #compiled = new Map<SchemaNode, ValidateFunction>();
  /** An ajv instance outweighs its code many times, so it is let go unless it has definitions to share. */
  #ajv: { deref(): Ajv2020 | undefined } | undefined;
  #numbers: Numeric[] | undefined;

  constructor(definitions: readonly SchemaNode[], { allErrors }: { allErrors: boolean }) {
    this.#definitions = definitions;
    this.#allErrors = allErrors;
  }

  compile(node: SchemaNode): ValidateFunction {
    let validate = this.#compiled.get(node);
    if (!validate) {
      validate = (this.#ajv?.deref() ?? this.#createAjv()).compile({ ...node });
      this.#compiled.set(node, validate);
    }
    return validate;
  }

  /** What ajv finds wrong, or null. */
  errorsIn(node: SchemaNode, value: Json, hasExactNumbers: boolean): ErrorObject[] | null {
    const validate = this.compile(node);
    if (validate(hasExactNumbers ? this.#withStandIns(value) : value)) return null;
    const errors = validate.errors!;
    validate.errors = null;
    return errors;
  }

  /** Lets go of the last value's numbers, once its faults are worded. */
  forget(): void {
    this.#numbers = undefined;
  }

  accepts(node: SchemaNode, data: Json): boolean {
    return this.compile(node)(data);
  }

  real(data: Json): Json {
    const numbers = this.#numbers;
    if (!numbers) return data;
    if (typeof data !== 'number') return mapNumbers(data, (number) => this.real(number));
    return data < FIRST_STAND_IN ? data : numbers[Math.floor(data - FIRST_STAND_IN)]!;
  }

  /**
   * ajv would take an exact number for an object. So each one, and each double as high as the stand-ins, is replaced by
   * its place in a table, plus a half if it is no integer. Types hold, and keywords that need the value look it up.
   */
  #withStandIns(value: Json): Json {
    const numbers: Numeric[] = (this.#numbers = []);
    return mapNumbers(value, (number) => {
      if (typeof number === 'number' && number < FIRST_STAND_IN) return number;
      return FIRST_STAND_IN + numbers.push(number) - (isInteger(number) ? 1 : 0.5);
    });
  }

  #createAjv(): Ajv2020 {
    const ajv = new Ajv2020({
      allErrors: this.#allErrors,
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
    });
    // Tracking what was evaluated is wasted work, since `unevaluated*` are replaced.
    ajv.opts.unevaluated = false;
    // One table, as ajv takes quadratic time over the number of constants that its code refers to.
    const tests: ((data: Json) => boolean)[] = [];
    for (const [keyword, build] of Object.entries(KEYWORDS)) {
      const code = (cxt: KeywordCxt): void => {
        const index = tests.push(build(cxt.parentSchema as SchemaNode, this)) - 1;
        cxt.pass(_`${constant(cxt, tests)}[${index}](${cxt.data})`);
      };
      ajv.removeKeyword(keyword).addKeyword({ keyword, code });
    }
    meter(ajv, this.#allErrors);
    for (const [number, node] of this.#definitions.entries()) ajv.addSchema(node, `#/$defs/${number}`);
    this.#ajv = this.#definitions.length > 0 ? { deref: () => ajv } : new WeakRef(ajv);
    return ajv;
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
