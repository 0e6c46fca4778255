import { isJsonObject, type JsonObject } from '../../api/json.ts';
import { messageOf } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import type { Config } from '../../controller/config.ts';

/** Where `skillgate gateway` listens for the controller when both run on one machine. */
const LOCAL_GATEWAY = 'http://127.0.0.1:8081';

export interface ControllerFlags {
  readonly namespace: string;
  readonly watchNamespace?: readonly string[];
  readonly image: string;
  readonly imagePullPolicy?: string;
  readonly imagePullSecret?: readonly string[];
  readonly allowEndpoint?: readonly string[];
  readonly reserveDomain?: readonly string[];
  readonly allowHostAccess?: boolean;
  readonly metricsPeer?: readonly string[];
  readonly repairModel?: string;
  readonly repairModelUrl?: string;
  readonly signingSecret: string;
  readonly gatewayUrl?: readonly string[];
  readonly host?: string;
  readonly metricsPort: number;
  readonly logLevel: string;
}

function reservationOf(text: string): [domain: string, namespace: string] {
  const [, domain, namespace] = /^([a-z0-9_-]+)=([a-z0-9-]+)$/.exec(text) ?? [];
  if (!domain || !namespace) throw new Error(`--reserve-domain ${text}: write DOMAIN=NAMESPACE, in lower case`);
  return [domain, namespace];
}

function peerOf(text: string): JsonObject {
  try {
    const peer = parseJson(text);
    if (isJsonObject(peer) && (peer.namespaceSelector ?? peer.podSelector ?? peer.ipBlock)) return peer;
    throw new Error('it needs a namespaceSelector, a podSelector or an ipBlock');
  } catch (cause) {
    throw new Error(`--metrics-peer ${text}: ${messageOf(cause)}`, { cause });
  }
}

export function configOf(flags: ControllerFlags): Omit<Config, 'platformAssignsUids'> {
  return {
    namespace: flags.namespace,
    watchNamespaces: flags.watchNamespace ?? [],
    signingSecret: flags.signingSecret,
    gatewayUrls: gatewayUrlsOf(flags),
    image: flags.image,
    imagePullPolicy: flags.imagePullPolicy,
    imagePullSecrets: flags.imagePullSecret ?? [],
    allowedEndpoints: flags.allowEndpoint ?? [],
    reservedDomains: new Map(flags.reserveDomain?.map(reservationOf)),
    allowHostAccess: flags.allowHostAccess ?? false,
    metricsPeers: flags.metricsPeer?.map(peerOf) ?? [],
    repairModel: repairModelOf(flags),
  };
}

const isHttp = (url: string): boolean => /^https?:$/.test(URL.parse(url)?.protocol ?? '');

function repairModelOf({ repairModel: name, repairModelUrl: url }: ControllerFlags): Config['repairModel'] {
  if (!name && !url) return undefined;
  if (!name || !url) throw new Error('give both --repair-model and --repair-model-url, or neither');
  if (!isHttp(url)) throw new Error('--repair-model-url: give an http or https URL');
  return { name, url, key: process.env.SKILLGATE_REPAIR_MODEL_KEY?.trim() };
}

function gatewayUrlsOf({ gatewayUrl }: ControllerFlags): readonly string[] {
  const bad = gatewayUrl?.find((url) => !isHttp(url));
  if (bad !== undefined) throw new Error(`--gateway-url ${bad}: give an http or https URL`);
  return gatewayUrl ?? (process.env.KUBERNETES_SERVICE_HOST ? [] : [LOCAL_GATEWAY]);
}
