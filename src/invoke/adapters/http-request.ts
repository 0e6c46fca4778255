import { bodyTypeOf, FORM_TYPE, type HttpMapping } from '../../api/endpoint.ts';
import { isJsonObject, type Json } from '../../api/json.ts';
import { Problem } from '../../api/problem.ts';
import { compileTemplate, TemplateError, type Template } from '../../contract/template.ts';
import { pointerTo } from '../../contract/values.ts';
import { jsonBytes } from '../input.ts';
import { HEADER_VALUE } from './adapter.ts';

export interface HttpRequest {
  /** With the query. */
  readonly path: string;
  readonly headers: string[];
  readonly body: Buffer | undefined;
}

/** Servers may hang up on a longer request head, which would count against the skill and not the caller. */
const MAX_HEAD_LENGTH = 16_384;
const PLACEHOLDER = /(\{\{.*?\}\})/s;
/** Some proxies decode %2F before they resolve dots, so encoding alone does not keep these in their segment. */
const LEAVES_SEGMENT = /^[/\\]*$|(^|[/\\])\.\.?($|[/\\;])/;

const compile = (template: Json): Template => compileTemplate(template, []);
const textOf = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));
const itemsOf = (value: Json): string[] => (Array.isArray(value) ? value : [value]).map(textOf);

function refusal(message: string, template?: Template): Problem {
  const pointer = template?.references[0]?.path.reduce<string>(pointerTo, '') ?? '';
  return new Problem('invalid_input', `${pointer || 'the input'} ${message}`, { errors: [{ pointer, message }] });
}

/** A list repeats its name unless it has a separator. An object's members become `name[key]`. */
function pairsOf(name: string, value: Json | undefined, separator?: string): string[] {
  if (value === undefined || value === null) return [];
  if (isJsonObject(value)) return Object.entries(value).flatMap(([key, member]) => pairsOf(`${name}[${key}]`, member));
  const key = encodeURIComponent(name);
  if (!Array.isArray(value)) return [`${key}=${encodeURIComponent(textOf(value))}`];
  if (separator === undefined || value.length === 0) {
    return value.flatMap((item, index) => pairsOf(isJsonObject(item) ? `${name}[${index}]` : name, item));
  }
  const items = itemsOf(value);
  if (items.some((item) => item.includes(separator)))
    throw refusal(`has an item for ${name} that holds "${separator}", which the API would read as two items`);
  return [`${key}=${items.map(encodeURIComponent).join(encodeURI(separator))}`];
}

function formOf(value: Json): Buffer {
  if (!isJsonObject(value)) throw refusal('must give an object for the form');
  const pairs = Object.entries(value).flatMap(([name, member]) => pairsOf(name, member));
  return Buffer.from(pairs.join('&'));
}

function segmentOf(template: Template, input: Json): string {
  const value = template.render({ input }) ?? null;
  if (value === null || isJsonObject(value))
    throw refusal('must be text or a number, since it is part of a path', template);
  const items = itemsOf(value);
  if (LEAVES_SEGMENT.test(items.join(',')))
    throw refusal('must not be empty or step through "." or "..", since it is part of a path', template);
  return items.map(encodeURIComponent).join(',');
}

/** Turns inputs into the requests that `endpoint.http` describes. No value can become more than a value. */
export class RequestBuilder {
  readonly pathIsInput: boolean;
  readonly #path: readonly (string | Template)[];
  readonly #fixedQuery: readonly string[];
  readonly #query: readonly { name: string; template: Template; separator: string | undefined }[];
  readonly #headers: readonly { name: string; template: Template }[];
  readonly #body: Template | undefined;
  readonly #bodyType: string | undefined;
  readonly #fieldsInHead: ReadonlySet<string>;

  constructor({ pathname, search }: URL, mapping: HttpMapping) {
    const { path = '', query = {}, headers = {}, body } = mapping;
    const separators = new Map(Object.entries(mapping.separators ?? {}));
    const pieces = path.split(PLACEHOLDER).map((piece, index) => (index % 2 === 1 ? compile(piece) : piece));
    this.pathIsInput = pieces.length > 1;
    this.#path = [path ? pathname.replace(/\/$/, '') : pathname, ...pieces];
    this.#fixedQuery = search ? [search.slice(1)] : [];
    this.#query = Object.entries(query).map(([name, value]) => ({
      name,
      template: compile(value),
      separator: separators.get(name),
    }));
    this.#headers = Object.entries(headers).map(([name, value]) => ({ name, template: compile(value) }));
    this.#body = body === undefined ? undefined : compile(body);
    this.#bodyType = bodyTypeOf(mapping);
    const { references } = compile({ path, query, headers });
    this.#fieldsInHead = new Set(
      references.filter((read) => read.path.length === 1).map((read) => String(read.path[0])),
    );
  }

  /** Throws `invalid_input` for a value that cannot be sent as it is. */
  build(input: Json): HttpRequest {
    try {
      const [path, headers, body] = [this.#pathOf(input), this.#headersOf(input), this.#bodyOf(input)];
      if (path.length + headers.join('').length > MAX_HEAD_LENGTH)
        throw refusal(`makes a URL and headers of over ${MAX_HEAD_LENGTH} characters`);
      if (body && this.#bodyType) headers.push('content-type', this.#bodyType);
      return { path, headers, body };
    } catch (error) {
      if (error instanceof TemplateError) throw refusal(`lacks a field: ${error.message}`);
      throw error instanceof URIError ? refusal('holds half of a surrogate pair, which no URL can carry') : error;
    }
  }

  #pathOf(input: Json): string {
    const path = this.#path.map((piece) => (typeof piece === 'string' ? piece : segmentOf(piece, input))).join('');
    const pairs = this.#query.flatMap(({ name, template, separator }) =>
      pairsOf(name, template.render({ input }), separator),
    );
    const query = this.#fixedQuery.concat(pairs).join('&');
    return query ? `${path}?${query}` : path;
  }

  #headersOf(input: Json): string[] {
    return this.#headers.flatMap(({ name, template }) => {
      const value = template.render({ input }) ?? null;
      if (value === null) return [];
      const text = itemsOf(value).join(',');
      if (!HEADER_VALUE.test(text)) throw refusal('must be one line of ASCII, since it is sent in a header', template);
      return [name, text];
    });
  }

  #bodyOf(input: Json): Buffer | undefined {
    if (this.#bodyType === undefined) return undefined;
    const value = this.#body ? this.#body.render({ input }) : this.#restOf(input);
    if (value === undefined) return undefined;
    return this.#bodyType === FORM_TYPE ? formOf(value) : jsonBytes(value);
  }

  #restOf(input: Json): Json {
    if (!isJsonObject(input) || this.#fieldsInHead.size === 0) return input;
    return Object.fromEntries(Object.entries(input).filter(([field]) => !this.#fieldsInHead.has(field)));
  }
}
