import { _, type ErrorObject, type KeywordCxt, Name, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { identityOf } from './canonical.ts';
import { isInteger, type Numeric } from './numbers.ts';
import { compilePattern } from './pattern.ts';
import { KEYWORDS, type Run } from './schema-keywords.ts';
import type { SchemaNode } from './schema-node.ts';
import { mapNumbers, sizeOf } from './values.ts';

const regExp = Object.assign((source: string) => compilePattern(source), { code: 'compilePattern' });
/** The generated code's count of faults so far. */
const FAULT_COUNT = new Name('errors');
const APPLICATORS = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'prefixItems', 'items', 'contains'];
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
const SCANS_TEXT = ['minLength', 'maxLength'];

/** Runs the nodes of one linked schema on an ajv instance of its own, spending from the open budget. */
export class Validator implements Run {
  readonly #ajv: Ajv2020;
  readonly #compiled = new Map<SchemaNode, ValidateFunction>();
  #numbers: Numeric[] | undefined;

  constructor(definitions: readonly SchemaNode[], { allErrors }: { allErrors: boolean }) {
    this.#ajv = new Ajv2020({
      allErrors,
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
    this.#ajv.opts.unevaluated = false;
    for (const [keyword, build] of Object.entries(KEYWORDS)) {
      this.#ajv.removeKeyword(keyword).addKeyword({
        keyword,
        code: (cxt) => cxt.pass(_`${constant(cxt, build(cxt.parentSchema as SchemaNode, this))}(${cxt.data})`),
      });
    }
    this.#meter(allErrors);
    for (const [number, node] of definitions.entries()) this.#ajv.addSchema(node, `#/$defs/${number}`);
  }

  compile(node: SchemaNode): ValidateFunction {
    let validate = this.#compiled.get(node);
    if (!validate) this.#compiled.set(node, (validate = this.#ajv.compile({ ...node })));
    return validate;
  }

  /** What ajv finds wrong, or null. */
  errorsIn(node: SchemaNode, value: Json, hasExactNumbers: boolean): ErrorObject[] | null {
    this.#numbers = undefined;
    const validate = this.compile(node);
    if (validate(hasExactNumbers ? this.#withStandIns(value) : value)) return null;
    const errors = validate.errors!;
    validate.errors = null;
    return errors;
  }

  accepts(node: SchemaNode, data: Json): boolean {
    return this.compile(node)(data);
  }

  real(data: Json): Json {
    const numbers = this.#numbers;
    return numbers ? mapNumbers(data, (standIn) => numbers[Math.floor(standIn as number)]!) : data;
  }

  /**
   * ajv would take an exact number for an object. So every number is replaced by its index in a table, plus a half if
   * it is no integer. Types and equality hold as they did, and keywords that need the value look it up.
   */
  #withStandIns(value: Json): Json {
    const numbers: Numeric[] = (this.#numbers = []);
    const standIns = new Map<string, number>();
    return mapNumbers(value, (number) => {
      const identity = identityOf(number);
      if (!standIns.has(identity)) standIns.set(identity, numbers.push(number) - (isInteger(number) ? 1 : 0.5));
      return standIns.get(identity)!;
    });
  }

  /** Makes each subschema pay for its work before it does any. */
  #meter(allErrors: boolean): void {
    const metered = [...APPLICATORS, ...READS_FIELDS, ...SCANS_KEYS, ...SCANS_TEXT, ...Object.keys(KEYWORDS)];
    const code = (cxt: KeywordCxt): void => {
      const node = cxt.parentSchema as SchemaNode;
      const has = (keyword: string): boolean => keyword in node;
      const fields =
        Object.keys({ ...node.properties, ...node.dependentSchemas }).length + (node.required?.length ?? 0);
      const steps = 6 + 2 * fields + (node.dependentRequired ? sizeOf(node.dependentRequired) : 0);
      // Faults take memory and are copied at each $ref, so a long list of them makes every further step dearer.
      let cost = _`${steps} + (${FAULT_COUNT} >> ${allErrors ? 0 : has('$ref') ? 2 : 8})`;
      // Each fault and each $ref also spells out its pointer, whose keys can be as long as the caller likes.
      for (const key of cxt.it.dataPathArr.slice(1)) cost = _`${cost} + ((${key}).length >> 1)`;
      cxt.gen.code(_`${constant(cxt, spend)}(${cost})`);
      if (SCANS_KEYS.some(has) || SCANS_TEXT.some(has)) cxt.gen.code(_`${constant(cxt, spendOnScan)}(${cxt.data})`);
    };
    // ajv runs a rule if the schema has any keyword that the rule implements.
    const rule = {
      keyword: 'meter',
      definition: { keyword: 'meter', type: [], schemaType: [], implements: metered, code },
    };
    this.#ajv.RULES.rules[0]!.rules.unshift(rule);
  }
}

function constant(cxt: KeywordCxt, value: unknown): Name {
  return cxt.gen.scopeValue('keyword', { ref: value });
}

function spendOnScan(data: Json): void {
  if (typeof data === 'string') spend(data.length >> 1);
  else if (Array.isArray(data)) return;
  else if (typeof data === 'object' && data !== null) {
    const keys = Object.keys(data).length;
    // Large objects are hash tables, whose keys are sorted each time that they are listed.
    spend(keys * (keys > 100 ? 40 : 2));
  }
}
