import type { Effects } from '../../api/contract-fields.ts';
import { mediaTypeOf } from '../../api/endpoint.ts';
import type { Json, JsonObject } from '../../api/json.ts';
import { memberOf } from '../../contract/values.ts';
import { readHeaderFlags, webAddress, writableAddress } from './credentials.ts';
import { importAll, type Candidate, type Draft, type ImportFlags } from './import.ts';
import { OpenApiDocument } from './openapi-document.ts';
import { jsonContent, RequestWriter } from './openapi-request.ts';
import { SchemaWriter } from './openapi-schemas.ts';
import { credentialsOf } from './openapi-security.ts';
import { listAt, objectAt, readSource, textAt } from './source.ts';

const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options', 'trace'];
const EFFECTS = new Map<string, Effects>([
  ['GET', 'none'],
  ['PUT', 'idempotent'],
  ['DELETE', 'idempotent'],
  ['POST', 'write'],
  ['PATCH', 'write'],
]);
const TEXT_TYPE = /^text\/(?!event-stream)|[/+](xml|yaml|x-yaml|x-ndjson)$/;
const TEXT_OUTPUT = { type: 'object', required: ['text'], properties: { text: { type: 'string' } } };
const NO_OUTPUT = { type: 'object', maxProperties: 0 };

interface Operation {
  readonly method: string;
  readonly route: string;
  readonly item: JsonObject;
  readonly own: JsonObject;
}

/** Where the document came from, if from the web, and the address that replaces its servers. */
interface Addresses {
  readonly source: URL | undefined;
  readonly endpoint: string | undefined;
}

function serverOf(document: OpenApiDocument, { own, item }: Operation, source: URL | undefined): string {
  const [server] = [own, item, document.root].flatMap((holder) => listAt(holder, 'servers'));
  const address = (textAt(server, 'url') ?? '/').replaceAll(/\{([^{}]*)\}/g, (_, name: string) => {
    const value = memberOf(objectAt(objectAt(server, 'variables'), name), 'default');
    if (typeof value === 'string' || typeof value === 'number') return String(value);
    throw new Error(`its server's {${name}} has no default: add --endpoint URL`);
  });
  const url = URL.parse(address, source && source.origin + source.pathname);
  if (!url) throw new Error("the document does not give its server's whole address: add --endpoint URL");
  return writableAddress(webAddress(url.href, "its server's address"), "its server's address");
}

/** Each way that the operation can succeed, in the shape that the gateway gives it. */
function outputOf(document: OpenApiDocument, { own }: Operation, schemas: SchemaWriter): JsonObject {
  const responses = Object.entries(objectAt(own, 'responses'));
  const successes = responses.filter(([status]) => status.startsWith('2'));
  if (successes.length === 0 && responses.some(([status]) => /^30[12378]$/.test(status)))
    throw new Error('it answers with a redirect, which the gateway does not follow');
  const shapes = successes.flatMap(([status, response]): JsonObject[] => {
    const content = objectAt(document.resolve(response), 'content');
    const types = Object.keys(content).map((type) => mediaTypeOf(type));
    const json = jsonContent(content);
    if (status === '204') return [NO_OUTPUT];
    // Documents often leave a body undescribed.
    if (types.length === 0) return [{}];
    if (!json) {
      if (types.some((type) => TEXT_TYPE.test(type))) return [TEXT_OUTPUT];
      throw new Error(`it answers with ${types.join(' or ')}, and only JSON and text are returned`);
    }
    const source = objectAt(json.media, 'schema');
    const { type, format } = document.resolve(source);
    if (format === 'binary') throw new Error('it answers with a file, and only JSON and text are returned');
    // Frameworks send a bare string as text, whatever they declare.
    return [schemas.convert(source), ...(type === 'string' ? [TEXT_OUTPUT] : [])];
  });
  const distinct = [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
  if (distinct.length === 0 || distinct.some((shape) => Object.keys(shape).length === 0)) {
    schemas.omissions.add('The API does not describe every answer, so answers are not checked.');
    return {};
  }
  return schemas.finish(distinct.length === 1 ? distinct[0]! : { anyOf: distinct });
}

function draftOf(document: OpenApiDocument, operation: Operation, { source, endpoint }: Addresses): Draft {
  const { method, route, item, own } = operation;
  const effects = EFFECTS.get(method);
  if (!effects) throw new Error(`${method} is not supported`);
  const request = new RequestWriter(document, credentialsOf(document, own));
  // An operation's own parameter replaces the path's of the same name.
  const parameters = [...listAt(item, 'parameters'), ...listAt(own, 'parameters')].map((each) =>
    document.resolve(each),
  );
  for (const parameter of new Map(parameters.map((each) => [JSON.stringify([each.in, each.name]), each])).values()) {
    if (parameter.in !== 'path' || route.includes(`{${textAt(parameter, 'name')}}`)) request.addParameter(parameter);
  }
  request.addBody(method, document.resolve(own.requestBody));
  const { inputSchema, http } = request.finish(method, route);
  const answers = new SchemaWriter(document, 'response');
  const outputSchema = outputOf(document, operation, answers);

  const texts = [textAt(own, 'summary'), textAt(own, 'description')].flatMap((text) => text?.trim() ?? []);
  return {
    description: [...new Set(texts)].join('\n\n') || (textAt(item, 'summary') ?? `${method} ${route}`),
    fields: {
      effects,
      ...(own.deprecated === true && { state: 'deprecated' }),
    },
    omissions: new Set([...request.schemas.omissions, ...answers.omissions]),
    inputSchema,
    outputSchema,
    endpoint: { url: endpoint ?? serverOf(document, operation, source), http },
    credentials: request.credentials,
  };
}

function candidatesOf(document: OpenApiDocument, route: string, value: Json, addresses: Addresses): Candidate[] {
  let item: JsonObject;
  try {
    item = document.resolve(value);
  } catch (error) {
    const draft = (): never => {
      throw error;
    };
    return [{ label: route, key: route, draft }];
  }
  return METHODS.filter((method) => item[method]).map((method) => {
    const operation = { method: method.toUpperCase(), route, item, own: objectAt(item, method) };
    return {
      label: textAt(operation.own, 'operationId') ?? `${method} ${route.replaceAll('{', 'by-')}`,
      key: `${operation.method} ${route}`,
      draft: () => draftOf(document, operation, addresses),
    };
  });
}

export async function importOpenApi(place: string, flags: ImportFlags): Promise<void> {
  const source = /^https?:\/\//i.test(place) ? webAddress(place, "the document's address") : undefined;
  const endpoint = flags.endpoint === undefined ? undefined : webAddress(flags.endpoint, '--endpoint').href;
  const document = new OpenApiDocument(await readSource(source ?? place, readHeaderFlags(flags.header).sent));
  const candidates = Object.entries(objectAt(document.root, 'paths'))
    .filter(([route]) => !route.startsWith('x-'))
    .flatMap(([route, item]) => candidatesOf(document, route, item, { source, endpoint }));
  await importAll(textAt(document.root.info, 'title') ?? '', candidates, flags);
}
