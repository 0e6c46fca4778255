import type { IncomingMessage } from 'node:http';
import type { Services } from './services.ts';

/** Where this request's sender reaches the gateway, with no slash at the end. */
export function addressOf({ publicUrl }: Services, request: IncomingMessage): string {
  return publicUrl ?? URL.parse(`http://${request.headers.host}`)?.origin ?? 'http://localhost';
}
