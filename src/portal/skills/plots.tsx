import type { ComponentChildren, VNode } from 'preact';
import type { Bucket } from '../../api/stats.ts';
import { count, duration, time, timeSpan } from '../format.ts';
import { Card } from '../parts/layout.tsx';

/** Plots are drawn one unit wide for each bucket and this many units high, then stretched to fit. */
const HEIGHT = 100;
/** Keeps the bars of a short history from growing wide. */
const FEWEST_COLUMNS = 8;

interface Props {
  readonly buckets: readonly Bucket[];
}

interface FrameProps extends Props {
  readonly title: string;
  /** Each series' label, by its CSS class. */
  readonly legend: Readonly<Record<string, string>>;
  readonly top: number;
  readonly tick: (value: number) => string;
  readonly describe: (bucket: Bucket) => string;
  readonly children: ComponentChildren;
}

/** A round number at or above `value`, whose half is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10) * unit;
}

function Frame({ title, legend, top, tick, describe, buckets, children }: FrameProps): VNode {
  const width = Math.max(buckets.length, FEWEST_COLUMNS);
  const [first = 0, second = first + 1000] = buckets.map(({ at }) => at);
  const [from, to] = timeSpan(first, first + width * (second - first));
  const keys = Object.entries(legend).map(([series, label]) => (
    <span key={series} class={`key ${series}`}>
      {label}
    </span>
  ));
  return (
    <Card title={title} aside={<span class="row muted fine">{keys}</span>}>
      <div class="plot muted">
        <div class="ticks" aria-hidden="true">
          <span>{tick(top)}</span>
          <span>{tick(top / 2)}</span>
          <span>0</span>
        </div>
        <svg viewBox={`0 0 ${width} ${HEIGHT}`} preserveAspectRatio="none" aria-label={`${title}, ${from} to ${to}`}>
          <path class="rule" d={`M0 0H${width}M0 ${HEIGHT / 2}H${width}M0 ${HEIGHT}H${width}`} />
          {children}
          {buckets.map((bucket, x) => (
            <rect key={bucket.at} class="hover" x={x} width={1} height={HEIGHT}>
              <title>{`${time(bucket.at)}: ${describe(bucket)}`}</title>
            </rect>
          ))}
        </svg>
        <div class="span row spread" aria-hidden="true">
          <span>{from}</span>
          <span>{to}</span>
        </div>
      </div>
    </Card>
  );
}

export function LatencyPlot({ buckets }: Props): VNode {
  const top = roundUp(Math.max(0.1, ...buckets.map(({ p95 = 0 }) => p95)));
  const line = (series: 'p50' | 'p95'): VNode => {
    const points = buckets.map(({ [series]: ms }, x) => ms !== undefined && `${x + 0.5} ${HEIGHT * (1 - ms / top)}`);
    // The line breaks where nothing was measured.
    const strokes = points.map((point, x) => (point ? (points[x - 1] ? 'L' : 'M') + point : ''));
    const dots = points.map((point) => (point ? `M${point}h0` : ''));
    return (
      <g class={series}>
        <path class="line" d={strokes.join('')} />
        <path class="line dots" d={dots.join('')} />
      </g>
    );
  };
  return (
    <Frame
      title="Latency"
      legend={{ p95: 'P95', p50: 'Median' }}
      buckets={buckets}
      top={top}
      tick={duration}
      describe={({ p50, p95 }) => `P95 ${duration(p95)}, median ${duration(p50)}`}
    >
      {line('p50')}
      {line('p95')}
    </Frame>
  );
}

export function OutcomePlot({ buckets }: Props): VNode {
  const top = roundUp(Math.max(2, ...buckets.map(({ calls }) => calls)));
  const bar = (series: string, x: number, from: number, to: number): VNode => (
    <rect class={series} x={x + 0.14} width={0.72} y={HEIGHT * (1 - to / top)} height={(HEIGHT * (to - from)) / top} />
  );
  return (
    <Frame
      title="Outcomes"
      legend={{ succeeded: 'Succeeded', failed: 'Failed' }}
      buckets={buckets}
      top={top}
      tick={count}
      describe={({ calls, failed }) => `${count(calls, 'call')}, ${count(failed)} failed`}
    >
      {buckets.map(({ at, calls, failed }, x) => (
        <g key={at}>
          {bar('failed', x, 0, failed)}
          {bar('succeeded', x, failed, calls)}
        </g>
      ))}
    </Frame>
  );
}
