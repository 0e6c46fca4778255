import { FORM_TYPE, JSON_TYPE, mediaTypeOf } from '../../api/endpoint.ts';
import type { Json, JsonObject } from '../../api/json.ts';
import { isReservedHeader } from '../../registry/endpoint-admission.ts';
import { CREDENTIAL_NAME, credentialFor, type Credential } from './credentials.ts';
import type { OpenApiDocument } from './openapi-document.ts';
import { SchemaWriter } from './openapi-schemas.ts';
import { objectAt, textAt } from './source.ts';

const SEPARATORS = new Map([
  ['form', ','],
  ['spaceDelimited', ' '],
  ['pipeDelimited', '|'],
]);

/** The JSON entry of a `content` map, if it has one. */
export function jsonContent(content: JsonObject): { type: string; media: Json } | undefined {
  const entries = Object.entries(content).map(([type, media]) => ({ type: mediaTypeOf(type), media }));
  const exact =
    entries.find(({ type }) => type === 'application/json') ?? entries.find(({ type }) => JSON_TYPE.test(type));
  const wild = entries.find(({ type }) => ['*/*', 'application/*', 'application/*+json'].includes(type));
  return exact ?? (wild && { ...wild, type: 'application/json' });
}

interface Layout {
  readonly objection?: string;
  /** For an object whose members are each a parameter. */
  readonly members?: string[];
  /** For a list that is one parameter of the query. */
  readonly separator?: string;
}

/** How a parameter's style lays out a value of this shape. */
function layoutOf(parameter: JsonObject, shape: JsonObject): Layout {
  const style = textAt(parameter, 'style') ?? (parameter.in === 'query' ? 'form' : 'simple');
  const explodes = parameter.explode ?? style === 'form';
  const types = [shape.type ?? (shape.properties ? 'object' : 'array')].flat();
  if (parameter.content) return { objection: 'has a media type of its own' };
  if (style === 'label' || style === 'matrix') return { objection: `has the style ${style}` };
  if (style === 'deepObject') return {};
  if (!types.includes('object'))
    return explodes || !types.includes('array') ? {} : { separator: SEPARATORS.get(style) };
  const members = Object.keys(objectAt(shape, 'properties'));
  return style === 'form' && explodes && members.length > 0
    ? { members }
    : { objection: `is an object in the style ${style}` };
}

/** Gathers an operation's parameters and body into one input, with the `endpoint.http` that takes it apart again. */
export class RequestWriter {
  readonly credentials: Credential[];
  readonly schemas: SchemaWriter;
  readonly #document: OpenApiDocument;
  readonly #properties = new Map<string, Json>();
  readonly #required: string[] = [];
  readonly #parts = {
    path: new Map<string, string>(),
    query: new Map<string, string>(),
    separators: new Map<string, string>(),
    headers: new Map<string, string>(),
  };
  #body: JsonObject = {};

  constructor(document: OpenApiDocument, credentials: readonly Credential[]) {
    this.#document = document;
    this.credentials = [...credentials];
    this.schemas = new SchemaWriter(document, 'request');
  }

  addParameter(parameter: JsonObject): void {
    const name = textAt(parameter, 'name');
    if (name === undefined) throw new Error('one of its parameters has no name');
    if (parameter.in === 'header') {
      const isSet = this.credentials.some(({ header }) => header.toLowerCase() === name.toLowerCase());
      if (isSet || isReservedHeader(name) || /^accept(-encoding)?$/i.test(name)) return;
      if (CREDENTIAL_NAME.test(name)) return void this.credentials.push(credentialFor(name));
    }
    const objection = this.#place(name, parameter);
    if (objection) this.#omit(`parameter ${name}`, objection, parameter.required === true || parameter.in === 'path');
  }

  addBody(method: string, body: JsonObject): void {
    const content = objectAt(body, 'content');
    const types = Object.keys(content);
    const form = types.find((type) => mediaTypeOf(type) === FORM_TYPE);
    const chosen = jsonContent(content) ?? (form === undefined ? undefined : { type: FORM_TYPE, media: content[form] });
    if (method === 'GET')
      return types.length > 0 ? this.#omit('body', 'is sent with GET', body.required === true) : undefined;
    if (!chosen) {
      // Documents often leave out `required` where an upload is the whole point.
      if (types.length > 0) throw new Error(`its body is ${types.join(' or ')}, and only JSON and forms are sent`);
      if (method !== 'DELETE') this.#body = { contentType: 'none' };
      return;
    }
    const schema = this.#described(this.schemas.convert(objectAt(chosen.media, 'schema')), body);
    const template = `{{${this.#addField('body', 'request', schema, body.required === true)}}}`;
    this.#body = { body: template, ...(chosen.type !== 'application/json' && { contentType: chosen.type }) };
  }

  finish(method: string, route: string): { inputSchema: JsonObject; http: JsonObject } {
    const { path: fields, ...parts } = this.#parts;
    // Some documents tell operations on one path apart by a fragment, which is never sent.
    const pieces = route.replace(/#.*/s, '').split(/\{([^{}]*)\}/);
    const path = pieces.map((piece, index) => {
      if (index % 2 === 0) return encodeURI(piece).replaceAll(/%25(?=[\da-f]{2})/gi, '%');
      if (!fields.has(piece)) fields.set(piece, `{{${this.#addField(piece, 'path', { type: 'string' }, true)}}}`);
      return fields.get(piece);
    });
    const used = Object.entries(parts).filter(([, part]) => part.size > 0);
    const inputSchema = this.schemas.finish({
      type: 'object',
      ...(this.#required.length > 0 && { required: this.#required }),
      properties: Object.fromEntries(this.#properties),
    });
    const templates = Object.fromEntries(used.map(([name, part]) => [name, Object.fromEntries(part)]));
    return { inputSchema, http: { method, path: path.join(''), ...templates, ...this.#body } };
  }

  /** Makes the parameter a field of the input, or says why it cannot be one. */
  #place(name: string, parameter: JsonObject): string | undefined {
    const place = textAt(parameter, 'in');
    if (place !== 'path' && place !== 'query' && place !== 'header') return `is sent in the ${place}`;
    const shape = this.#document.resolve(parameter.schema);
    const { objection, members, separator } = layoutOf(parameter, shape);
    if (objection) return objection;

    const isSecret = CREDENTIAL_NAME.test(name);
    const converted = this.schemas.convert(isSecret ? { ...shape, writeOnly: true } : parameter.schema);
    // Only the members that it names are sent.
    const schema = this.#described(members ? { ...converted, unevaluatedProperties: false } : converted, parameter);
    const field = this.#addField(name, place, schema, parameter.required === true || place === 'path');
    const part = this.#parts[place === 'header' ? 'headers' : place];
    if (members) for (const member of members) part.set(member, `{{${field}['${member}']}}`);
    else part.set(name, `{{${field}}}`);
    if (separator) this.#parts.separators.set(name, separator);
    return undefined;
  }

  /** Field names keep to what templates and models' tool schemas take: `filter[name]` becomes `filter_name`. */
  #addField(name: string, place: string, schema: JsonObject, isRequired: boolean): string {
    let field = name.replaceAll(/[^\p{L}\p{N}_-]+/gu, '_').replaceAll(/^_+|_+$/g, '');
    while (field === 'input' || !/^\p{L}/u.test(field) || this.#properties.has(field)) field = `${place}_${field}`;
    this.#properties.set(field, schema);
    if (isRequired) this.#required.push(field);
    return field;
  }

  #described(schema: JsonObject, holder: JsonObject): JsonObject {
    const texts = new Set([textAt(holder, 'description')?.trim(), textAt(schema, 'description')?.trim()]);
    const description = [...texts].filter(Boolean).join(' ');
    return description ? { ...schema, description } : schema;
  }

  #omit(what: string, objection: string, isRequired: boolean): void {
    if (isRequired) throw new Error(`its ${what} ${objection}, which is not supported`);
    this.schemas.omissions.add(`The optional ${what} is not offered, since it ${objection}.`);
  }
}
