import { Validator } from '@seriousme/openapi-schema-validator';

/** The verdict of an independent validator, which also follows every reference. */
export async function verdictOn(document) {
  const validator = new Validator();
  return { ...(await validator.validate(structuredClone(document))), version: validator.version };
}
