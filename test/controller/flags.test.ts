import { expect, test } from 'vitest';
import { configOf } from '../../src/cli/controller/flags.ts';

const FLAGS = { namespace: 'home', image: 'image', signingSecret: 'keys', metricsPort: 0, logLevel: 'info' };

test.each([
  [{ reserveDomain: ['finance'] }, 'write DOMAIN=NAMESPACE'],
  [{ reserveDomain: ['Finance=payments'] }, 'in lower case'],
  [{ metricsPeer: ['{'] }, '--metrics-peer {:'],
  [{ metricsPeer: ['{"matchLabels": {}}'] }, 'needs a namespaceSelector'],
  [{ gatewayUrl: ['gateway:8081'] }, 'give an http or https URL'],
])('%j is refused at start', (flags, message) => {
  expect(() => configOf({ ...FLAGS, ...flags })).toThrow(message);
});
