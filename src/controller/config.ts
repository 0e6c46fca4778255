import type { JsonObject } from '../api/json.ts';
import type { Model } from '../repair/model.ts';

/** What the installation decides for every skill. */
export interface Config {
  /** Skillgate's own namespace. */
  readonly namespace: string;
  /** All of them, if empty. */
  readonly watchNamespaces: readonly string[];
  readonly signingSecret: string;
  /** The gateways' internal ports. If empty, they are found in the EndpointSlices of their Service. */
  readonly gatewayUrls: readonly string[];
  /** Skillgate's own image, which sandboxes run. */
  readonly image: string;
  readonly imagePullPolicy?: string;
  readonly imagePullSecrets: readonly string[];
  /** `HOST` or `HOST:PORT`, where the host may begin with `*.`. */
  readonly allowedEndpoints: readonly string[];
  /** The only namespace that may publish in each of these domains. */
  readonly reservedDomains: ReadonlyMap<string, string>;
  readonly allowHostAccess: boolean;
  /** NetworkPolicy peers that may reach skill pods besides the gateway. */
  readonly metricsPeers: readonly JsonObject[];
  /** Asked about failures that no rule explains. */
  readonly repairModel?: Model;
  /** OpenShift gives each namespace its own range of user ids, and refuses a pod that asks for another. */
  readonly platformAssignsUids: boolean;
}
