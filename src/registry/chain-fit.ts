import { isJsonObject, type Json } from '../api/json.ts';
import { formatPath } from '../api/located.ts';
import { suggest } from '../api/nearest.ts';
import type { Fault } from '../api/resources.ts';
import { CONTEXT_KEY } from '../contract/context.ts';
import { typeNameOf } from '../contract/schema-shapes.ts';
import type { Template, TemplateReference } from '../contract/template.ts';
import {
  containersIn,
  declares,
  fieldsOf,
  forbidsFurtherFields,
  listsAllFields,
  memberOf,
  neededBy,
  typesOf,
  type Shape,
} from './chain-shapes.ts';

type Path = Fault['path'];

/** Bounds the comparison of two schemas. What lies deeper is checked at each call. */
const MAX_PAIRS = 2000;

/** Where a value goes. */
export interface Slot {
  readonly shape: Shape;
  /** What takes the value, for messages: a skill's id, or `outputSchema`. */
  readonly taker: string;
  readonly isRequired: boolean;
}

/** A value of a template, with the references that it holds itself and the slot that it fills. */
export interface Placement {
  readonly at: Path;
  readonly value: Json;
  readonly references: readonly TemplateReference[];
  readonly slot: Slot;
}

/** Every value of a template, outermost first. */
export function placementsOf(source: Json, template: Template, slot: Slot): Placement[] {
  const byPlace = Map.groupBy(template.references, ({ at }) => JSON.stringify(at));
  function visit(value: Json, at: Path, here: Slot): Placement[] {
    const needed = new Set(neededBy(here.shape));
    const members = Array.isArray(value) ? [...value.entries()] : isJsonObject(value) ? Object.entries(value) : [];
    return [
      { at, value, references: byPlace.get(JSON.stringify(at)) ?? [], slot: here },
      ...members.flatMap(([key, member]) => {
        const isRequired = typeof key === 'number' || needed.has(key);
        return visit(member, [...at, key], { shape: memberOf(here.shape, key), taker: slot.taker, isRequired });
      }),
    ];
  }
  return visit(source, [], slot);
}

/** Follows a reference's path through the shape of its root. A string says why it leads nowhere. */
export function follow(start: Shape, { root, path }: TemplateReference): Shape | string {
  let shape = start;
  for (const [index, key] of path.entries()) {
    const holder = formatPath([root, ...path.slice(0, index)]);
    const types = typesOf(shape);
    const isIndex = typeof key === 'number';
    if (types && !types.includes('object') && !(isIndex && types.includes('array'))) {
      return `${holder} is ${types.join(' or ')}, so it has no ${key}`;
    }
    if (!isIndex && listsAllFields(shape) && !declares(shape, key)) {
      return `the schema of ${holder} declares no ${key}; ${suggest(key, fieldsOf(shape))}`;
    }
    shape = memberOf(shape, types?.includes('array') === false ? String(key) : key);
  }
  return shape;
}

function typeClash(given: readonly string[] | undefined, { shape, taker }: Slot): string | undefined {
  const wanted = typesOf(shape);
  const widen = (type: string): string => (type === 'integer' ? 'number' : type);
  if (!given || !wanted || given.some((type) => wanted.map(widen).includes(widen(type)))) return undefined;
  return `is ${given.join(' or ')}, but ${taker} takes ${wanted.join(' or ')}`;
}

function undeclared(keys: readonly string[], { shape, taker }: Slot): string[] {
  if (!forbidsFurtherFields(shape)) return [];
  return keys
    .filter((key) => key !== CONTEXT_KEY && !declares(shape, key))
    .map((key) => `has ${key}, which ${taker} does not declare; ${suggest(key, fieldsOf(shape))}`);
}

function missing(has: (key: string) => boolean, { shape, taker }: Slot): string[] {
  return neededBy(shape).flatMap((key) => (has(key) ? [] : [`lacks ${key}, which ${taker} requires`]));
}

/** Why a value that is written out, or text with references in it, does not fit. Its members are judged apart. */
export function literalMisfits({ value, slot }: Placement): string[] {
  const clash = typeClash([typeNameOf(value)], slot);
  if (clash) return [clash];
  if (!isJsonObject(value)) return [];
  return [...missing((key) => Object.hasOwn(value, key), slot), ...undeclared(Object.keys(value), slot)];
}

/** Why values of the shape `start`, which is called `startName`, do not fit. */
export function shapeMisfits(start: Shape, startName: Path, startSlot: Slot): string[] {
  const misfits: string[] = [];
  // Schemas may refer to themselves, so each pair of them is opened once.
  const opened = new Set<string>();
  const ids = new Map<Shape, number>();
  const idOf = (part: Shape): number => ids.get(part) ?? ids.set(part, ids.size).size - 1;
  const queue = [{ given: start, name: startName, slot: startSlot }];
  for (const { given, name, slot } of queue) {
    const clash = typeClash(typesOf(given), slot);
    const has = (key: string): boolean => !listsAllFields(given) || declares(given, key);
    const own = clash ? [clash] : [...missing(has, slot), ...undeclared(fieldsOf(given), slot)];
    misfits.push(...own.map((misfit) => `${formatPath(name)} ${misfit}`));

    const [from, to] = [given, slot.shape].map((shape) => containersIn(shape).map(idOf).join());
    if (clash || !from || !to || opened.has(`${from} ${to}`) || opened.size === MAX_PAIRS) continue;
    opened.add(`${from} ${to}`);
    for (const key of [...fieldsOf(given), 0]) {
      const inner = { ...slot, shape: memberOf(slot.shape, key) };
      queue.push({ given: memberOf(given, key), name: [...name, key], slot: inner });
    }
  }
  return misfits;
}
