import { bodyTypeOf, FORM_TYPE, HEADER_NAME, JSON_TYPE, type Endpoint, type HttpMapping } from '../api/endpoint.ts';
import { isJsonObject, type Json } from '../api/json.ts';
import { meantBy } from '../api/nearest.ts';
import { messageOf } from '../api/problem.ts';
import type { Fault } from '../api/resources.ts';
import type { SkillSpec } from '../api/skill.ts';
import { parseJson } from '../contract/json.ts';
import { linkSchema } from '../contract/schema-link.ts';
import { branchesOf, declaredKeys, propertyOf, reach, type SchemaNode } from '../contract/schema-node.ts';
import { schemaAt } from '../contract/schema-paths.ts';
import { typesIn } from '../contract/schema-shapes.ts';
import { compileTemplate, type TemplateReference } from '../contract/template.ts';
import { specFault } from './fault.ts';

/** The gateway sets these itself, and skills rely on what they say. */
const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-(length|type)|traceparent|skill-.*)$/i;
const MCP_HEADER = /^(accept|mcp-.*)$/i;
const PLACEHOLDERS = /\{\{.*?\}\}/gs;
const PATH = /^(?!.*\/(\.|%2e){1,2}(\/|$))\/([\w.~!$&'()*+,;=:@/-]|%[0-9a-f]{2})*$/i;

const fault = (message: string, ...path: Fault['path']): Fault =>
  specFault(['endpoint', ...path], 'InvalidEndpoint', message);

export const isReservedHeader = (name: string): boolean => RESERVED_HEADER.test(name);

/** The input's schema, and the subschemas that may describe the input as a whole. */
interface Input {
  readonly schema: SchemaNode;
  readonly parts: readonly SchemaNode[];
}

/** Undefined for a faulty schema, which is reported where the contract is compiled. */
function inputOf({ inputSchema }: SkillSpec): Input | undefined {
  try {
    const schema = typeof inputSchema === 'string' ? parseJson(inputSchema) : inputSchema;
    if (!isJsonObject(schema)) return undefined;
    const { root } = linkSchema(schema);
    return { schema: root, parts: reach([root], branchesOf) };
  } catch {
    return undefined;
  }
}

function* shapeFaults(http: HttpMapping, fixedHeaders: readonly string[]): Generator<Fault> {
  const { path, query = {}, separators = {}, headers = {} } = http;
  if (path !== undefined && !PATH.test(path.replaceAll(PLACEHOLDERS, 'x'))) {
    const rule = 'must start with /, be percent-encoded and have no . or .. segment';
    yield fault(`${rule}; write an input field as {{name}}, and parameters under query`, 'http', 'path');
  }
  for (const name of Object.keys(separators)) {
    if (!Object.hasOwn(query, name)) yield fault(`${name} is not in query`, 'http', 'separators', name);
  }
  for (const name of Object.keys(headers)) {
    const at = ['http', 'headers', name];
    if (!HEADER_NAME.test(name)) yield fault('must be an HTTP header name', ...at);
    else if (isReservedHeader(name)) yield fault(`${name} is set by the gateway; remove it`, ...at);
    else if (fixedHeaders.includes(name.toLowerCase()))
      yield fault(`${name} is also in endpoint.headers; keep one`, ...at);
  }
  yield* bodyFaults(http);
}

function* bodyFaults({ method, body, contentType }: HttpMapping): Generator<Fault> {
  if (contentType !== undefined && !['none', FORM_TYPE].includes(contentType) && !JSON_TYPE.test(contentType))
    yield fault(`must be a JSON media type, ${FORM_TYPE} or none`, 'http', 'contentType');
  if (body !== undefined && (method === 'GET' || contentType === 'none'))
    yield fault(`is never sent with ${method === 'GET' ? 'GET' : 'contentType: none'}; change one`, 'http', 'body');
}

function referenceObjection(
  { path, at }: TemplateReference,
  { schema, parts }: Input,
  spec: SkillSpec,
): string | undefined {
  const [name, field] = [path.join('.'), String(path[0])];
  const found = schemaAt(schema, path);
  if (!found) {
    if (spec.unknownFields === 'allow') return undefined;
    const meant = meantBy(field, declaredKeys(parts));
    return `inputSchema has no field ${name}${meant && meant !== field ? `; did you mean ${meant}?` : ''}`;
  }
  if (at[0] !== 'path' || path.length === 0) return undefined;
  if (typesIn(found).every((type) => type === 'object' || type === 'null'))
    return `${name} must be text or a number to be part of a path`;
  const isDeclared = parts.some((part) => propertyOf(part, field));
  const isCertain = parts.some(
    (part) => part.required?.includes(field) || propertyOf(part, field)?.default !== undefined,
  );
  return isDeclared && !isCertain
    ? `a path cannot do without ${field}; make it required, or give it a default`
    : undefined;
}

function* templateFaults(http: HttpMapping, input: Input, spec: SkillSpec): Generator<Fault> {
  const references: TemplateReference[] = [];
  for (const part of ['path', 'query', 'headers', 'body'] as const) {
    try {
      references.push(...compileTemplate({ [part]: (http[part] ?? null) as Json }, []).references);
    } catch (error) {
      return yield fault(messageOf(error), 'http', part);
    }
  }
  const faults = references.flatMap((reference) => {
    const objection = referenceObjection(reference, input, spec);
    return objection === undefined ? [] : [fault(objection, 'http', ...reference.at)];
  });
  yield* faults;
  const sendsRest = http.body === undefined && bodyTypeOf(http) !== undefined;
  if (faults.length > 0 || sendsRest || references.some(({ path }) => path.length === 0)) return;

  // A caller would believe that such a field, a filter say, had been applied.
  const sent = new Set(references.map(({ path }) => String(path[0])));
  const otherUses = JSON.stringify([spec.verificationHooks, spec.routes]);
  const lost = declaredKeys(input.parts).filter((field) => !sent.has(field) && !otherUses.includes(field));
  if (lost.length > 0)
    yield fault(`nothing sends the input's ${lost.join(', ')}; use each in path, query, headers or body`, 'http');
}

function* urlFaults(url: string): Generator<Fault> {
  const parsed = URL.parse(url);
  if (parsed?.protocol !== 'http:' && parsed?.protocol !== 'https:') yield fault('must be an http or https URL', 'url');
  else if (parsed.username || parsed.password) {
    yield fault('must hold no credentials; send them in headers, with secretKeyRef', 'url');
  } else if (url.includes('{{')) yield fault('takes no template; put it in http.path or http.query', 'url');
}

export function* endpointFaults({ url, headers = [], mcp, http }: Endpoint, spec: SkillSpec): Generator<Fault> {
  yield* urlFaults(url);
  for (const [index, { name }] of headers.entries()) {
    if (isReservedHeader(name) || (mcp && MCP_HEADER.test(name)))
      yield fault(`${name} is set by the gateway; remove it`, 'headers', index, 'name');
  }
  if (mcp && http) return yield fault('set mcp or http, not both');
  const input = (mcp ?? http) && inputOf(spec);
  if (mcp && input && !typesIn(input.schema).includes('object'))
    yield fault('an MCP tool takes an object, which inputSchema does not allow', 'mcp');
  if (http)
    yield* shapeFaults(
      http,
      headers.map(({ name }) => name.toLowerCase()),
    );
  if (http && input) yield* templateFaults(http, input, spec);
}
