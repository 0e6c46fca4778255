import type { RequestListener } from 'node:http';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Call } from '../invoke/call.ts';
import type { Catalog } from '../invoke/catalog.ts';
import type { LiveSkill } from '../invoke/live-skill.ts';
import type { Ledger } from '../ledger/ledger.ts';

const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];

/** Callers choose what they ask for, so a reference that names no skill must not become a label. */
const NO_SKILL = 'unknown';

export interface Metrics {
  observe(call: Call): void;
  readonly handler: RequestListener;
}

export function createMetrics(catalog: Catalog, ledger: Ledger): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const called = new Set<string>();

  const gauge = (name: string, help: string, read: () => number | undefined): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        const value = read();
        if (value === undefined) this.remove({});
        else this.set(value);
      },
    });
  const skillGauge = (name: string, help: string, read: (skill: LiveSkill) => number): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      labelNames: ['skill'],
      collect() {
        this.reset();
        for (const skill of catalog.callable) if (called.has(skill.id)) this.set({ skill: skill.id }, read(skill));
      },
    });

  const calls = new Counter({
    name: 'skill_invoke_total',
    help: 'Calls, child calls included, by skill and outcome.',
    labelNames: ['skill', 'outcome'],
    registers,
  });
  const durations = new Histogram({
    name: 'skill_invoke_duration_seconds',
    help: 'Time from the arrival of a call to its outcome.',
    labelNames: ['skill'],
    buckets: BUCKETS,
    registers,
  });
  skillGauge('skill_in_flight', 'Calls that a skill is working on.', ({ runtime }) => runtime.slots.inFlight);
  skillGauge('skill_breaker_open', '1 while calls to a skill are paused.', ({ runtime }) =>
    Number(runtime.breaker.open),
  );
  gauge('skillgate_registry_skills', 'Skills that can be called.', () => catalog.callable.length);
  gauge('skillgate_audit_available', '1 while the audit store takes writes.', () => Number(ledger.available));
  gauge('skillgate_audit_store_bytes', 'The size of the audit store.', () => ledger.stats().storeBytes);
  gauge('skillgate_audit_disk_free_bytes', 'Free space on the audit volume.', () => ledger.stats().diskFreeBytes);
  gauge('skillgate_audit_disk_size_bytes', 'The size of the audit volume.', () => ledger.stats().diskTotalBytes);
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });

  return {
    observe(call) {
      const skill = call.skill?.id ?? NO_SKILL;
      called.add(skill);
      calls.inc({ skill, outcome: call.outcome });
      durations.observe({ skill }, call.durationMs / 1000);
    },
    handler(request, response) {
      if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
      registry.metrics().then(
        (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
        () => response.writeHead(500).end(),
      );
    },
  };
}
