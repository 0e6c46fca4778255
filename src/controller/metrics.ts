import { Counter, Gauge, type Registry } from 'prom-client';
import type { Caches } from './cluster/caches.ts';
import { isReady } from './status/status-writer.ts';

export class ControllerMetrics {
  readonly passes: Counter<'kind' | 'result'>;
  /** Set while this process leads. */
  resources: Caches['resources'] | undefined;

  constructor(registry: Registry) {
    const registers = [registry];
    this.passes = new Counter({
      name: 'skillgate_controller_reconcile_total',
      help: 'Passes over a resource, by result: ok or error.',
      labelNames: ['kind', 'result'],
      registers,
    });
    const leader: Gauge = new Gauge({
      name: 'skillgate_controller_leader',
      help: '1 while this replica is the one that reconciles.',
      registers,
      collect: () => leader.set(this.resources ? 1 : 0),
    });
    const resources: Gauge<'kind' | 'ready'> = new Gauge({
      name: 'skillgate_controller_resources',
      help: 'Resources, by whether their current spec is Ready.',
      labelNames: ['kind', 'ready'],
      registers,
      collect: () => {
        resources.reset();
        for (const [kind, cache] of Object.entries(this.resources ?? {})) {
          const all = [...cache.values()];
          const ready = all.filter(isReady).length;
          resources.set({ kind, ready: 'true' }, ready);
          resources.set({ kind, ready: 'false' }, all.length - ready);
        }
      },
    });
  }
}
