import type { ChainStep } from '../api/chain.ts';
import type { Hook } from '../api/contract-fields.ts';
import type { Json } from '../api/json.ts';
import type { Fault } from '../api/resources.ts';
import { compileExpression, type Expression } from '../contract/expression.ts';
import { compileSchema, type CompiledSchema } from '../contract/schema.ts';
import { compileTemplate, type Template } from '../contract/template.ts';
import type { Revision, Target } from './entry.ts';
import { blaming } from './fault.ts';

export interface CompiledHook {
  readonly spec: Hook;
  readonly condition: Expression;
  /** For a hook that asks another skill. */
  readonly asks?: { readonly skill: string; readonly input: Template };
}

export interface CompiledStep {
  readonly spec: ChainStep;
  readonly input: Template;
  readonly when?: Expression;
}

export interface CompiledChain {
  readonly steps: readonly CompiledStep[];
  readonly output?: Template;
}

export interface CompiledRevision {
  readonly input: CompiledSchema;
  readonly output: CompiledSchema;
  readonly hooks: readonly CompiledHook[];
  readonly routes: readonly { readonly when: Expression; readonly skill: string }[];
  readonly chain?: CompiledChain;
}

function expression(path: Fault['path'], source: string, names: readonly string[]): Expression {
  return blaming(path, 'InvalidExpression', () => compileExpression(source, names));
}

function template(path: Fault['path'], source: Json, names: readonly string[]): Template {
  return blaming(path, 'InvalidTemplate', () => compileTemplate(source, names));
}

function compileHook(spec: Hook, index: number): CompiledHook {
  const path = ['verificationHooks', index];
  const condition = expression([...path, 'expression'], spec.expression, ['$', 'input']);
  if (spec.skill === undefined) return { spec, condition };
  const input = template([...path, 'input'], spec.input ?? '{{output}}', ['input', 'output']);
  return { spec, condition, asks: { skill: spec.skill, input } };
}

function compileChain({ steps, output }: Extract<Target, { type: 'chain' }>): CompiledChain {
  const names = ['input', ...steps.flatMap((step) => step.outputAs ?? [])];
  return {
    steps: steps.map((spec, index) => ({
      spec,
      input: template(['steps', index, 'input'], spec.input ?? {}, names),
      when: spec.when === undefined ? undefined : expression(['steps', index, 'when'], spec.when, names),
    })),
    output: output === undefined ? undefined : template(['output'], output, names),
  };
}

/** Admission and the gateway both compile with this, so what is admitted can be served. Throws a `FaultError`. */
export function compileRevision({ contract, target }: Revision): CompiledRevision {
  const { inputSchema, outputSchema, unknownFields, verificationHooks, routes = [] } = contract;
  return {
    input: blaming(['inputSchema'], 'InvalidSchema', () => compileSchema(inputSchema, { unknownFields })),
    output: blaming(['outputSchema'], 'InvalidSchema', () => compileSchema(outputSchema, { unknownFields: 'allow' })),
    hooks: verificationHooks.map(compileHook),
    routes: routes.map(({ when, skill }, index) => ({
      when: expression(['routes', index, 'when'], when, ['input']),
      skill,
    })),
    chain: target.type === 'chain' ? compileChain(target) : undefined,
  };
}
