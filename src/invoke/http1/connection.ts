import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { messageOf, Problem, type Executed } from '../../api/problem.ts';
import { requestHead, Response, type Outbound } from './messages.ts';
import { ResponseReader } from './response-reader.ts';

/** Up to here, copying a body behind its head costs less than writing two pieces. */
const SMALL_BODY_BYTES = 8192;

/** A stream that ends by itself within this time keeps its connection, and is read only once. */
const STREAM_GRACE_MS = 20;

/** Every socket reads into this, and each reader has copied what it needs before the next read. */
const inbox = Buffer.allocUnsafeSlow(64 * 1024);

/** Hears how one request ended: exactly one of these is called. */
export interface Exchange {
  readonly request: Outbound;
  answered(response: Response, reusable: boolean): void;
  failed(problem: Problem): void;
}

/**
 * One connection to a skill, with one request at a time. It knows whether anything was sent, which decides if a write
 * may be tried again. docs/performance.md has what a general client would cost in its place.
 */
export class Connection {
  readonly #socket: Socket;
  readonly #host: string;
  readonly #maxBodyBytes: number;
  #connected = false;
  #exchange: Exchange | undefined;
  #reader: ResponseReader | undefined;
  #willPeek = false;

  constructor(origin: string, connectTimeoutMs: number, maxBodyBytes: number) {
    const url = new URL(origin);
    const secure = url.protocol === 'https:';
    const host = url.hostname.replace(/^\[(.*)]$/, '$1');
    const onread = { buffer: inbox, callback: (size: number) => this.#read(inbox.subarray(0, size)) };
    const options = { host, port: Number(url.port || (secure ? 443 : 80)), onread };
    const timer = setTimeout(
      () => this.#lost({ code: 'ETIMEDOUT', message: 'connecting timed out' }),
      connectTimeoutMs,
    );
    this.#host = url.host;
    this.#maxBodyBytes = maxBodyBytes;
    this.#socket = secure
      ? connectTls({ ...options, servername: isIP(host) ? undefined : host, ALPNProtocols: ['http/1.1'] })
      : connect(options);
    this.#socket
      .setNoDelay()
      .setKeepAlive(true, 60_000)
      .once(secure ? 'secureConnect' : 'connect', () => {
        clearTimeout(timer);
        this.#connected = true;
        if (this.#exchange) this.#write(this.#exchange.request);
      })
      .on('error', (error) => this.#lost(error))
      .on('end', () => this.#ended())
      .on('close', () => clearTimeout(timer));
  }

  get open(): boolean {
    return !this.#socket.destroyed;
  }

  send(exchange: Exchange): void {
    this.#exchange = exchange;
    if (this.#connected) this.#write(exchange.request);
  }

  /** Ends the connection, and with `reason` its request. */
  close(reason?: Problem): void {
    const exchange = this.#exchange;
    const executed: Executed = this.#reader ? 'unknown' : 'no';
    this.#exchange = this.#reader = undefined;
    this.#socket.destroy();
    if (reason) exchange?.failed(reason.with({ executed: reason.options.executed ?? executed }));
  }

  #write(request: Outbound): void {
    let head: string;
    try {
      head = requestHead(request, this.#host);
    } catch (cause) {
      return this.close(new Problem('skill_failed', messageOf(cause), { retryable: false }));
    }
    this.#reader = new ResponseReader(this.#maxBodyBytes);
    const { body } = request;
    const large = body !== undefined && body.length > SMALL_BODY_BYTES;
    this.#socket.write(large || !body ? head : head + body.toString('latin1'), 'latin1');
    if (large) this.#socket.write(body);
  }

  #read(bytes: Buffer): true {
    const reader = this.#reader;
    try {
      if (!reader) throw new Error('nothing was asked');
      const response = reader.read(bytes);
      // A skill may answer before it has read the whole request.
      if (response) this.#finish(response, !reader.overran && this.#socket.writableLength === 0);
      else if (this.#exchange?.request.answerLength) this.#peekSoon();
    } catch (cause) {
      const malformed = (): Problem => new Problem('skill_failed', `the answer is malformed: ${messageOf(cause)}`);
      this.close(cause instanceof Problem ? cause : malformed());
    }
    return true;
  }

  #peekSoon(): void {
    if (this.#willPeek) return;
    this.#willPeek = true;
    setTimeout(() => {
      this.#willPeek = false;
      this.#peek();
    }, STREAM_GRACE_MS);
  }

  #peek(): void {
    const soFar = this.#reader?.soFar();
    const length = soFar && this.#exchange?.request.answerLength?.(soFar);
    if (soFar && length !== undefined) this.#finish(new Response(soFar.head, soFar.body.subarray(0, length)), false);
  }

  #ended(): void {
    const response = this.#reader?.end();
    if (response) this.#finish(response, false);
    else this.#lost({ code: 'closed', message: 'the other side closed the connection' });
  }

  #finish(response: Response, clean: boolean): void {
    const exchange = this.#exchange;
    this.#exchange = this.#reader = undefined;
    exchange?.answered(response, clean && response.head.keepAlive);
  }

  #lost(error: { readonly code?: string; readonly message: string }): void {
    // A stream may be cut after its answer.
    this.#peek();
    if (!this.#exchange) return this.close();
    const [why, cause] = [error.code ?? 'error', error.message];
    this.close(
      this.#reader
        ? new Problem('skill_failed', `the skill dropped the connection (${why})`, { cause })
        : new Problem('skill_unavailable', `the skill cannot be reached (${why})`, { cause }),
    );
  }
}
