import { LABELS } from '../../api/names.ts';
import type { Service } from '../objects.ts';
import type { Trouble } from '../trouble.ts';

/** Shorter forms are left out: the gateway would look `name` up in its own namespace, and `name.com` on the internet. */
const SERVICE_HOST = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.cluster\.local\.?)?$/;

/** Scheme, host and port with nothing that two URL parsers could read differently. */
const PLAIN_URL = /^https?:\/\/([a-z0-9._-]+|\[[0-9a-f:]+\])(?::\d+)?(?:[/?][^\s\\#]*)?$/i;

interface Address {
  readonly host: string;
  readonly port: number;
}

export interface EndpointRules {
  readonly namespace: string;
  readonly allowed: readonly string[];
  /** Looks in the Skill's own namespace. */
  serviceNamed(name: string): Service | undefined;
}

function addressOf(text: string): Address | undefined {
  const url = URL.parse(text);
  // The parser rewrites hosts such as 0x7f.1, which then differ from what was written.
  if (!url || PLAIN_URL.exec(text)?.[1]?.toLowerCase() !== url.hostname) return undefined;
  return { host: url.hostname, port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

function matches(rule: string, { host, port }: Address): boolean {
  return [host, `${host}:${port}`].some((form) =>
    rule.startsWith('*.') ? form.endsWith(rule.slice(1)) : form === rule,
  );
}

function serviceObjection(service: Service, port: number): string | undefined {
  const { type, selector = {}, ports = [] } = service.spec;
  if (type === 'ExternalName' || Object.keys(selector).length === 0) {
    return 'has no selector, so it could lead anywhere. Give it one, or have an administrator allow the host';
  }
  if (service.metadata.labels?.[LABELS.revision]) return 'belongs to another Skill. Refer to that skill by its id';
  return ports.some((offered) => offered.port === port) ? undefined : `has no port ${port}. Use one of its ports`;
}

/** The gateway calls whatever is published, from its own place in the network. This is the only check on where. */
export function endpointTrouble(url: string, rules: EndpointRules): Trouble | undefined {
  const refuse = (message: string): Trouble => ({ reason: 'EndpointNotAllowed', message });
  const address = addressOf(url);
  if (!address) return refuse('Write endpoint.url as http(s)://HOST[:PORT]/PATH, with no user, fragment or space.');
  if (rules.allowed.some((rule) => matches(rule.toLowerCase(), address))) return undefined;

  const [, name, namespace] = SERVICE_HOST.exec(address.host) ?? [];
  if (name === undefined || namespace !== rules.namespace) {
    return refuse(
      `${address.host} is not a Service of this namespace. Write NAME.${rules.namespace}.svc, or have an administrator allow the host in the chart's values.`,
    );
  }
  const service = rules.serviceNamed(name);
  if (!service) return { reason: 'ServiceMissing', message: `Service ${name} does not exist. Create it.` };
  const objection = serviceObjection(service, address.port);
  return objection === undefined ? undefined : refuse(`Service ${name} ${objection}.`);
}
