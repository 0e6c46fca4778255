import type { IncomingMessage, ServerResponse } from 'node:http';
import type { NextFunction, Request, Response } from 'express';
import type { Logger } from 'pino';
import type { z } from 'zod';
import { Problem } from '../api/problem.ts';
import { tooLarge } from '../invoke/input.ts';

export const JSON_TYPE = 'application/json';
export const PROBLEM_TYPE = 'application/problem+json';
export const CHALLENGE = 'Bearer realm="skillgate"';

/** Reads a body whatever its content type, and stops keeping it as soon as it passes the limit. */
export function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  if (Number(request.headers['content-length']) > limit) return Promise.reject(tooLarge(limit));
  return new Promise((resolve, reject) => {
    const hungUp = (): void => reject(new Problem('cancelled', 'the caller hung up before the end of its body'));
    if (request.destroyed) return hungUp();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) reject(tooLarge(limit));
    });
    request.on('end', () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on('error', hungUp);
  });
}

export function sendProblem(response: ServerResponse, problem: Problem): void {
  if (problem.status === 401) response.setHeader('www-authenticate', CHALLENGE);
  response.writeHead(problem.status, { 'content-type': PROBLEM_TYPE }).end(JSON.stringify(problem));
}

/** Checks query parameters or a body, and names each one that is wrong. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const errors = result.error.issues.map(({ path, message }) => ({ pointer: `/${path.join('/')}`, message }));
  const detail = errors.map(({ pointer, message }) => `${pointer.slice(1) || 'request'}: ${message}`).join('; ');
  throw new Problem('invalid_input', detail, { errors });
}

export function notFound(request: Request): never {
  throw new Problem('not_found', `there is no ${request.method} ${request.path}`);
}

export function problemHandler(
  log: Logger,
): (error: unknown, request: Request, response: Response, next: NextFunction) => void {
  return (error, request, response, next) => {
    if (response.headersSent) return next(error);
    if (error instanceof Problem) return sendProblem(response, error);
    if (error instanceof URIError) return sendProblem(response, new Problem('not_found', 'the path is not valid'));
    log.error({ err: error, path: request.path }, 'request failed');
    sendProblem(response, new Problem('internal_error', "see the gateway's log"));
  };
}
