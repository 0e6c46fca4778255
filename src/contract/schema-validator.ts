import type { ErrorObject, ValidateFunction } from 'ajv';
import type { Json } from '../api/json.ts';
import { isInteger, type Numeric } from './numbers.ts';
import { SchemaCompiler, sharedCompiler } from './schema-compiler.ts';
import type { Run } from './schema-keywords.ts';
import type { SchemaNode } from './schema-node.ts';
import { mapNumbers } from './values.ts';

const FIRST_STAND_IN = 2 ** 50;

/** Runs the nodes of one linked schema, spending from the open budget. */
export class Validator implements Run {
  readonly #definitions: readonly SchemaNode[];
  readonly #allErrors: boolean;
  readonly #compiled = new Map<SchemaNode, ValidateFunction>();
  #ownCompiler: SchemaCompiler | undefined;
  #numbers: Numeric[] | undefined;

  constructor(definitions: readonly SchemaNode[], { allErrors }: { allErrors: boolean }) {
    this.#definitions = definitions;
    this.#allErrors = allErrors;
  }

  compile(node: SchemaNode): ValidateFunction {
    let validate = this.#compiled.get(node);
    if (!validate) {
      if (this.#definitions.length > 0) this.#ownCompiler ??= new SchemaCompiler(this.#definitions, this.#allErrors);
      validate = (this.#ownCompiler ?? sharedCompiler(this.#allErrors)).compile(node, this);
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
}
