import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setting, type Namespace } from './kubectl.ts';
import { GATEWAY_URL } from './release.ts';
import { fixtureCommand, resource } from './resources.ts';

export interface Answer {
  /** 0 if no answer came; `text` is then the error. */
  status: number;
  headers: Record<string, string>;
  text: string;
  /** The answer parsed, if it is JSON. */
  body: any;
  /** The request's body. */
  sent: string;
  /** By the pod's clock, as is `ms`, so that kubectl's delay is no part of a figure. */
  startedAt: number;
  ms: number;
}

export interface Options {
  headers?: Record<string, string>;
  anonymous?: boolean;
  /** In place of the gateway's Service: one replica, say, or a sidecar. */
  origin?: string;
}

export interface Tally {
  made: number;
  /** Calls that got anything but a 200. */
  failed: Answer[];
  /** Calls that got a 200 with the wrong output. */
  wrong: Answer[];
  answers: Answer[];
}

export interface Load {
  stop(isRight: (input: any, output: any) => boolean): Promise<Tally>;
}

/** A pod that calls the gateway from inside the cluster, with the projected token of the ServiceAccount `agent`. */
export class Agent {
  readonly #namespace: Namespace;
  readonly #waiting = new Map<string, PromiseWithResolvers<any>>();
  #session?: ReturnType<typeof spawn>;
  #ended?: Error;

  constructor(namespace: Namespace) {
    this.#namespace = namespace;
  }

  grant(name: string, spec: object): any {
    const subjects = [{ serviceAccount: { namespace: this.#namespace.name, name: 'agent' } }];
    return resource('SkillGrant', name, { subjects, ...spec });
  }

  async start(): Promise<void> {
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'agent' } };
    await this.#namespace.apply(account, agentPod());
    await this.#namespace.waitFor('Ready', 'pod/agent');
    const args = [
      '--namespace',
      this.#namespace.name,
      'exec',
      '--stdin',
      'agent',
      '--',
      ...fixtureCommand('agent.mjs'),
    ];
    this.#session = spawn('kubectl', args, { stdio: ['pipe', 'pipe', 'inherit'] }).on('close', (code) => {
      this.#ended = new Error(`The agent's kubectl exec ended with code ${code}.`);
      for (const { reject } of this.#waiting.values()) reject(this.#ended);
    });
    createInterface({ input: this.#session.stdout! }).on('line', (line) => {
      const { id, result } = JSON.parse(line);
      this.#waiting.get(id)!.resolve(result);
      this.#waiting.delete(id);
    });
  }

  stop(): void {
    this.#session?.stdin!.end();
  }

  async get(path: string, options?: Options): Promise<Answer> {
    return parsed(await this.#send('request', requestOf(path, undefined, options)));
  }

  async post(path: string, body: unknown, options?: Options): Promise<Answer> {
    return parsed(await this.#send('request', requestOf(path, body, options)));
  }

  call(id: string, input: unknown, options?: Options): Promise<Answer> {
    return this.post(invokePath(id), input, options);
  }

  /** Calls `id` steadily, taking `inputs` in turn, until the load is stopped. */
  async load(
    id: string,
    inputs: unknown[],
    { callers = 4, pauseMs = 50, keyed, ...options }: LoadOptions = {},
  ): Promise<Load> {
    const name = randomUUID();
    const requests = inputs.map((input) => requestOf(invokePath(id), input, options));
    await this.#send('startLoad', { name, requests, callers, pauseMs, keyed });
    return {
      stop: async (isRight) => {
        const answers: Answer[] = (await this.#send('stopLoad', { name })).map(parsed);
        const failed = answers.filter(({ status }) => status !== 200);
        const wrong = answers.filter(({ status, sent, body }) => status === 200 && !isRight(JSON.parse(sent), body));
        return { made: answers.length, failed, wrong, answers };
      },
    };
  }

  #send(command: string, options: object): Promise<any> {
    if (this.#ended) return Promise.reject(this.#ended);
    const id = randomUUID();
    const reply = Promise.withResolvers();
    this.#waiting.set(id, reply);
    this.#session!.stdin!.write(`${JSON.stringify({ id, command, options })}\n`);
    return reply.promise;
  }
}

interface LoadOptions extends Options {
  callers?: number;
  pauseMs?: number;
  /** Gives each input a new `key`, which is also its Idempotency-Key, and sends it twice. */
  keyed?: boolean;
}

const invokePath = (id: string): string => `/skills/${id}/invoke`;

function requestOf(path: string, body: unknown, { origin = GATEWAY_URL, ...options }: Options = {}): object {
  return { url: origin + path, body: JSON.stringify(body), ...options };
}

function parsed(answer: Omit<Answer, 'body'>): Answer {
  return { ...answer, body: answer.headers['content-type']?.includes('json') ? JSON.parse(answer.text) : undefined };
}

function agentPod(): object {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'agent' },
    spec: {
      serviceAccountName: 'agent',
      terminationGracePeriodSeconds: 1,
      // The id is one that OpenShift might assign, and that the image knows nothing of.
      securityContext: { runAsNonRoot: true, runAsUser: 1000670000, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        {
          name: 'agent',
          image: setting('SKILLGATE_IMAGE'),
          command: ['sleep', '3600'],
          securityContext: {
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ['ALL'] },
          },
          volumeMounts: [{ name: 'token', mountPath: '/var/run/skillgate' }],
        },
      ],
      volumes: [
        { name: 'token', projected: { sources: [{ serviceAccountToken: { audience: 'skillgate', path: 'token' } }] } },
      ],
    },
  };
}
