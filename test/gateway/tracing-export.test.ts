import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { createTracing } from '../../src/gateway/tracing.ts';

const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
const ids = { traceId, spanId: '00f067aa0ba902b7', parentSpanId: 'b7ad6b7169203331', sampled: true };
const call = {
  id: 'call-1',
  via: 'rest',
  startedAt: 1_800_000_000_000,
  durationMs: 12.5,
  agent: 'agent:ada',
  requested: 'private reference',
  session: 'private session',
  stamp: { id: 'shop:get:price:v1', namespace: 'shop', revision: 'price-1', contract: '{}' },
  outcome: 'ok',
  executed: 'yes',
  hooks: [],
  input: { bytes: Buffer.from('"private input"') },
  output: { bytes: Buffer.from('"private output"') },
  notes: '"private notes"',
};

async function startCollector(variable, path = '', status = 200) {
  const exports = [];
  const server = createServer(async (request, response) => {
    exports.push({ path: request.url, ...(await json(request)).resourceSpans[0] });
    response.writeHead(status).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', '');
  vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', '');
  vi.stubEnv(variable, `http://127.0.0.1:${server.address().port}${path}`);
  return exports;
}

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));

afterEach(() => vi.unstubAllEnvs());

it('is off without an endpoint', async () => {
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', '');
  vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', '');
  expect(await createTracing()).toBeUndefined();
});

it("exports sampled calls with the pipeline's ids and times, and nothing that the caller wrote", async () => {
  const exports = await startCollector('OTEL_EXPORTER_OTLP_ENDPOINT');
  const tracing = await createTracing();
  tracing.emit(call, ids);
  tracing.emit(
    { ...call, id: 'call-2', parent: 'call-1', via: 'step', outcome: 'timeout' },
    { ...ids, spanId: '1111111111111111', parentSpanId: ids.spanId },
  );
  tracing.emit({ ...call, stamp: undefined, outcome: 'skill_not_found' }, { ...ids, parentSpanId: undefined });
  tracing.emit(call, { ...ids, sampled: false });
  await tracing.close();

  const [{ path, resource, scopeSpans }] = exports;
  const [{ spans }] = scopeSpans;
  expect(path).toBe('/v1/traces');
  expect(attributesOf(resource)['service.name']).toBe('skillgate');
  expect(spans).toMatchObject([
    {
      name: 'invoke shop:get:price:v1',
      traceId,
      spanId: ids.spanId,
      parentSpanId: ids.parentSpanId,
      startTimeUnixNano: '1800000000000000000',
      endTimeUnixNano: '1800000000012500000',
    },
    { traceId, spanId: '1111111111111111', parentSpanId: ids.spanId },
    { name: 'invoke', traceId, spanId: ids.spanId },
  ]);
  expect(spans[2].parentSpanId).toBeUndefined();
  expect(spans.map(({ status }) => status.code === 2)).toEqual([false, true, false]);
  expect(attributesOf(spans[0])).toMatchObject({ 'skillgate.invocation.id': 'call-1', 'skillgate.outcome': 'ok' });
  expect(JSON.stringify(exports)).not.toContain('private');
});

it('honours the traces endpoint and the service name, and closes even if the collector refuses', async () => {
  const exports = await startCollector('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', '/spans', 400);
  vi.stubEnv('OTEL_SERVICE_NAME', 'edge');
  const tracing = await createTracing();
  tracing.emit(call, ids);
  await tracing.close();
  expect(exports[0].path).toBe('/spans');
  expect(attributesOf(exports[0].resource)['service.name']).toBe('edge');
});
