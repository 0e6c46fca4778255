import type { GrantSpec } from '../api/grant.ts';
import { parseId } from '../api/id.ts';
import type { Json } from '../api/json.ts';
import type { Callable, Fault, Resource } from '../api/resources.ts';
import { takeContext } from '../contract/context.ts';
import { compileExpression } from '../contract/expression.ts';
import { documentOf, readJson } from '../contract/json.ts';
import { parsePublicKey } from '../contract/request-signature.ts';
import type { CompiledSchema } from '../contract/schema.ts';
import { compileRevision, type CompiledRevision } from './compile.ts';
import type { Contract } from './entry.ts';
import { blaming, FaultError, specFault } from './fault.ts';
import { referencesOf } from './references.ts';
import { revisionOf } from './revision.ts';
import { workloadFaults } from './workload-admission.ts';

const RESOURCE_NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;

function mismatch(schema: CompiledSchema, value: Json): string | undefined {
  const [fault] = schema.check(documentOf(value));
  return fault && `${fault.pointer || 'the value'}: ${fault.message}`;
}

function* referenceFaults(resource: Callable): Generator<Fault> {
  for (const { reference, path } of referencesOf(resource)) {
    if (parseId(reference) || RESOURCE_NAME.test(reference)) continue;
    const message = `"${reference}" must be an id with a version (domain:verb:noun:v1), or a resource's name`;
    yield { path, reason: 'InvalidReference', message };
  }
}

function* hookFaults({ verificationHooks }: Contract): Generator<Fault> {
  for (const [index, hook] of verificationHooks.entries()) {
    const fault = (message: string): Fault => specFault(['verificationHooks', index], 'InvalidHook', message);
    if (verificationHooks.findIndex(({ name }) => name === hook.name) < index) {
      yield fault(`two hooks are named "${hook.name}"; rename one`);
    }
    if (hook.type === 'skill' && hook.skill === undefined) yield fault('a hook of type skill must name its skill');
    if (hook.type === 'jsonpath' && (hook.skill ?? hook.input) !== undefined) {
      yield fault('skill and input need type: skill');
    }
  }
}

function* exampleFaults({ examples, effects }: Contract, compiled: CompiledRevision): Generator<Fault> {
  for (const [index, example] of examples.entries()) {
    const fault = (message: string, ...field: string[]): Fault =>
      specFault(['examples', index, ...field], 'InvalidExample', `example "${example.name}" ${message}`);
    if (effects !== 'none' && !example.safe) {
      yield fault(`can never run, since effects is ${effects}; set effects: none, or safe: true on the example`);
    }
    const { value: input } = readJson(JSON.stringify(example.input));
    takeContext(input);
    compiled.input.fillDefaults(input);
    const badInput = mismatch(compiled.input, input);
    if (badInput) yield fault(`breaks inputSchema at ${badInput}`, 'input');
    if (example.output === undefined) continue;

    const badOutput = mismatch(compiled.output, example.output);
    const scope = { $: example.output, input };
    const failed = compiled.hooks.find(({ asks, condition }) => !asks && !condition.test(scope));
    if (badOutput) yield fault(`breaks outputSchema at ${badOutput}`, 'output');
    else if (failed && !badInput) yield fault(`expects an output that fails the hook "${failed.spec.name}"`, 'output');
  }
}

function* fallbackFaults({ fallback }: Contract, compiled: CompiledRevision): Generator<Fault> {
  if (!fallback) return;
  if (fallback.value === undefined) {
    if (fallback.skill === undefined) yield specFault(['fallback'], 'InvalidFallback', 'set skill, value or both');
    return;
  }
  const problem = mismatch(compiled.output, fallback.value);
  if (problem) yield specFault(['fallback', 'value'], 'InvalidFallback', `breaks outputSchema at ${problem}`);
}

function* schemaWarnings({ input, output }: CompiledRevision): Generator<Fault> {
  for (const message of input.warnings) yield specFault(['inputSchema'], 'SchemaWarning', message);
  for (const message of output.warnings) yield specFault(['outputSchema'], 'SchemaWarning', message);
}

function* callableFaults(resource: Callable, warnings: Fault[] | undefined): Generator<Fault> {
  yield* referenceFaults(resource);
  if (resource.kind === 'Skill') yield* workloadFaults(resource.spec);
  const revision = revisionOf(resource);
  yield* hookFaults(revision.contract);
  const compiled = compileRevision(revision);
  warnings?.push(...schemaWarnings(compiled));
  yield* exampleFaults(revision.contract, compiled);
  yield* fallbackFaults(revision.contract, compiled);
}

function* grantFaults({ when, publicKeys = [] }: GrantSpec): Generator<Fault> {
  for (const [index, pem] of publicKeys.entries()) {
    if (parsePublicKey(pem)) continue;
    yield specFault(['publicKeys', index], 'InvalidKey', 'must be an Ed25519 public key in PEM form');
  }
  if (when !== undefined) blaming(['when'], 'InvalidExpression', () => compileExpression(when, ['input']));
}

/**
 * Everything that is wrong with a resource taken by itself. `lint`, `dev` and the controller all ask this. What is only
 * doubtful in its schemas is added to `warnings`, if given.
 */
export function admit(resource: Resource, warnings?: Fault[]): Fault[] {
  const faults: Fault[] = [];
  try {
    const found = resource.kind === 'SkillGrant' ? grantFaults(resource.spec) : callableFaults(resource, warnings);
    for (const fault of found) faults.push(fault);
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    faults.push(error.fault);
  }
  return faults;
}
