import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { GROUP } from '../api/names.ts';
import { messageOf } from '../api/problem.ts';
import type { KubeClient } from './client.ts';
import { microTime, TYPES, type KubeObject } from './objects.ts';

const MAX_NOTE_BYTES = 1024;
const MAX_PENDING = 1000;
const REMEMBERED_OBJECTS = 10_000;

/** Writes the Events that `kubectl describe` shows. They are a courtesy: none delays or fails a reconcile. */
export class EventRecorder {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #latest = new LRUCache<string, string>({ max: REMEMBERED_OBJECTS });
  #sending: Promise<unknown> = Promise.resolve();
  #pending = 0;

  constructor(client: KubeClient, log: Logger) {
    this.#client = client;
    this.#log = log;
  }

  /** An Event that repeats the object's latest is dropped, so a resource that keeps failing causes no writes. */
  record(object: KubeObject, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { apiVersion, kind } = object;
    const { namespace, name, uid } = object.metadata;
    const note = clip(message);
    const [subject, story] = [`${kind}/${namespace}/${name}/${uid}`, `${type}/${reason}/${note}`];
    if (this.#pending >= MAX_PENDING || this.#latest.get(subject) === story) return;
    this.#latest.set(subject, story);

    const event = {
      ...TYPES.Event,
      // The object's own name may already be as long as a name can be.
      metadata: { namespace, name: `${kind.toLowerCase()}-${randomUUID()}` },
      regarding: { apiVersion, kind, namespace, name, uid },
      eventTime: microTime(),
      reportingController: `${GROUP}/controller`,
      reportingInstance: hostname(),
      action: 'Reconcile',
      type,
      reason,
      note,
    };
    this.#pending++;
    this.#sending = this.#sending
      .then(() => this.#client.create(event))
      .catch((error) => this.#log.warn({ namespace, name, reason, error: messageOf(error) }, 'Event not recorded'))
      .finally(() => this.#pending--);
  }
}

/** `encodeInto` stops at a whole character. */
function clip(message: string): string {
  return message.slice(0, new TextEncoder().encodeInto(message, new Uint8Array(MAX_NOTE_BYTES)).read);
}
