import type { VNode } from 'preact';
import type { Graph } from '../../api/market.ts';
import { sentence } from '../format.ts';
import { useGet } from '../loading.ts';
import { Card } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { link } from '../route.ts';
import { type Layout, layOut, type Place } from './graph-layout.ts';

const BOX = { width: 164, height: 52 };
const PITCH = { x: 236, y: 76 };
const MARGIN = 16;

export function DependencyGraph({ name, version }: { name: string; version: string }): VNode {
  const load = useGet<Graph>(['market', 'packages', name, version, 'graph']);
  return (
    <Card title="Dependencies">
      <Loaded load={load}>
        {(graph) => (
          <>
            {graph.problem && <p class="notice bad">Cannot be installed. {sentence(graph.problem)}</p>}
            {graph.edges.length === 0 ? <p class="muted">None.</p> : <Drawing {...layOut(graph)} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}

const left = ({ column }: Place): number => MARGIN + column * PITCH.x;
const middle = ({ row }: Place): number => BOX.height / 2 + row * PITCH.y;

function wayBetween(from: Place, to: Place): string {
  const [x1, y1, x2, y2] = [left(from) + BOX.width, middle(from), left(to), middle(to)];
  const bend = (PITCH.x - BOX.width) / 2;
  if (to.column === from.column + 1) return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
  // A longer way keeps to the gaps between rows and columns, so that no box hides it.
  return `M${x1} ${y1}h${MARGIN / 2}V${y1 + PITCH.y / 2}H${x2 - MARGIN + 1}V${y2}H${x2}`;
}

function Drawing({ places, arrows }: Layout): VNode {
  const width = Math.max(...places.map(left)) + BOX.width + MARGIN;
  const height = Math.max(...places.map(middle)) + PITCH.y / 2 + 1;
  return (
    <div class="scroll">
      <div class="graph" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">
            <polygon points="0,0 6,3 0,6" />
          </marker>
          {arrows.map(({ from, to, range }, index) => (
            <path key={index} d={wayBetween(from, to)} marker-end="url(#arrow)">
              <title>{`${from.name} needs ${to.name} ${range}`}</title>
            </path>
          ))}
        </svg>
        {places.map((place) => {
          const { name, version, missing } = place;
          const needs = arrows.filter(({ from }) => from === place).map(({ to, range }) => `${to.name} ${range}`);
          return (
            <a
              key={`${name} ${version}`}
              class={missing ? 'missing' : undefined}
              href={missing ? undefined : link(['market', name], { version })}
              title={needs.length > 0 ? `${name} needs ${needs.join(', ')}` : name}
              style={{
                left: `${left(place)}px`,
                top: `${middle(place) - BOX.height / 2}px`,
                width: `${BOX.width}px`,
                height: `${BOX.height}px`,
              }}
            >
              <b>{name}</b> <span class="muted fine">{missing ? `${version} is missing` : version}</span>
            </a>
          );
        })}
      </div>
    </div>
  );
}
