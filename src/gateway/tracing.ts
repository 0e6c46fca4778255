import type { Attributes } from '@opentelemetry/api';
import { PROBLEMS } from '../api/problem.ts';
import type { Trace } from '../invoke/trace.ts';
import type { CallRecord } from '../ledger/record.ts';

/** Shutdown waits for the last export, which must not outlast a pod's grace period. */
const EXPORT_TIMEOUT_MS = 10_000;

export interface Tracing {
  /** The pipeline makes the ids itself, since the skill needs its `traceparent` before the span exists. */
  emit(record: CallRecord, ids: Trace): void;
  /** Sends the spans that are waiting. A collector that is down loses them, and fails nothing. */
  close(): Promise<void>;
}

/** Holds nothing that the caller wrote: no payload, error text, session or unresolved reference. */
function attributesOf({ id, via, stamp, agent, servedBy, outcome, executed, skillMs, hooks }: CallRecord): Attributes {
  return {
    'skillgate.invocation.id': id,
    'skillgate.via': via,
    'skillgate.skill.id': stamp?.id,
    'skillgate.skill.namespace': stamp?.namespace,
    'skillgate.skill.revision': stamp?.revision,
    'skillgate.skill.duration_ms': skillMs,
    'skillgate.agent': agent,
    'skillgate.served_by': servedBy,
    'skillgate.outcome': outcome,
    'skillgate.executed': executed,
    'skillgate.failed_hook': hooks.find(({ passed }) => !passed)?.name,
  };
}

/** As with a 4xx in OpenTelemetry's HTTP conventions, a caller's mistake is not the server's error. */
function isFault({ outcome }: CallRecord): boolean {
  return outcome in PROBLEMS && PROBLEMS[outcome as keyof typeof PROBLEMS].blame !== 'caller';
}

/** Exports calls as spans over OTLP/HTTP. Without a configured endpoint, OpenTelemetry is not even loaded. */
export async function createTracing(): Promise<Tracing | undefined> {
  if (!process.env.OTEL_EXPORTER_OTLP_ENDPOINT && !process.env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return undefined;
  const [api, sdk, resources, { OTLPTraceExporter }] = await Promise.all([
    import('@opentelemetry/api'),
    import('@opentelemetry/sdk-trace'),
    import('@opentelemetry/resources'),
    import('@opentelemetry/exporter-trace-otlp-http'),
  ]);

  // The SDK takes ids only from a generator, which it calls synchronously as a span starts.
  let current: Trace;
  const provider = new sdk.TracerProvider({
    resource: resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.name': 'skillgate' }))
      .merge(resources.detectResources({ detectors: [resources.envDetector] })),
    idGenerator: { generateTraceId: () => current.traceId, generateSpanId: () => current.spanId },
    spanProcessors: [
      new sdk.BatchSpanProcessor({ exporter: new OTLPTraceExporter(), exportTimeoutMillis: EXPORT_TIMEOUT_MS }),
    ],
  });
  const tracer = provider.getTracer('skillgate');

  return {
    emit(record, ids) {
      if (!ids.sampled) return;
      current = ids;
      const { traceId, parentSpanId: spanId } = ids;
      const isRemote = record.parent === undefined;
      const parent = spanId
        ? api.trace.setSpanContext(api.ROOT_CONTEXT, { traceId, spanId, isRemote, traceFlags: api.TraceFlags.SAMPLED })
        : api.ROOT_CONTEXT;
      const name = record.stamp ? `invoke ${record.stamp.id}` : 'invoke';
      const kind = isRemote ? api.SpanKind.SERVER : api.SpanKind.INTERNAL;
      const span = tracer.startSpan(
        name,
        { kind, startTime: record.startedAt, attributes: attributesOf(record) },
        parent,
      );
      if (isFault(record))
        span.setStatus({ code: api.SpanStatusCode.ERROR }).setAttribute('error.type', record.outcome);
      span.end(record.startedAt + record.durationMs);
    },
    close: () => provider.shutdown().catch(() => {}),
  };
}
