import { JSON_TYPE, mediaTypeOf, type HttpMapping } from '../../api/endpoint.ts';
import { Problem } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import type { Contract } from '../../registry/entry.ts';
import type { Reply } from '../connections.ts';
import { jsonBytes } from '../input.ts';
import { isSuccess, problemOf } from '../reply.ts';
import { ANY_DEPTH, hasHeader, takesText, type Adapter, type Link } from './adapter.ts';
import { RequestBuilder } from './http-request.ts';

const NO_CONTENT = Buffer.from('{}');
const CHARSET = /;\s*charset="?([\w-]+)/i;

function textOf({ headers, body }: Reply): string {
  const charset = CHARSET.exec(String(headers['content-type']))?.[1] ?? 'utf-8';
  try {
    return new TextDecoder(charset, { fatal: true }).decode(body);
  } catch {
    throw new Problem('invalid_output', 'the output is neither JSON nor text', { executed: 'yes' });
  }
}

/** One operation of a REST API. */
export class HttpAdapter implements Adapter {
  readonly #method: string;
  readonly #builder: RequestBuilder;
  readonly #takesText: boolean;

  constructor(url: URL, mapping: HttpMapping, { outputSchema }: Contract) {
    this.#method = mapping.method;
    this.#builder = new RequestBuilder(url, mapping);
    this.#takesText = takesText(outputSchema);
  }

  async call(link: Link, input: Buffer): Promise<Buffer> {
    const { path, headers, body } = this.#builder.build(parseJson(input, ANY_DEPTH));
    if (!hasHeader([...link.headers, ...headers], 'accept')) headers.push('accept', 'application/json, */*;q=0.1');
    const reply = await link.send(this.#method, path, headers, body);
    if (!isSuccess(reply)) throw problemOf(reply, link.strike, this.#builder.pathIsInput);

    const type = mediaTypeOf(reply.headers['content-type']);
    const isText = this.#takesText && reply.status !== 204 && type !== '' && !JSON_TYPE.test(type);
    if (isText) return jsonBytes({ text: textOf(reply) });
    return reply.body.length > 0 ? reply.body : NO_CONTENT;
  }
}
