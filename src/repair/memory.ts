import { isJsonObject, type Json } from '../api/json.ts';
import type { Callable } from '../api/resources.ts';

const QUANTITY = /^(\d+(?:\.\d+)?(?:[eE]\d+)?)(?:([kKMGT])(i?))?$/;
const MEBIBYTE = 2 ** 20;

/** Reads a Kubernetes quantity of memory. NaN for anything else, so that every comparison with it fails. */
export function mebibytesOf(quantity: Json | undefined): number {
  const text = typeof quantity === 'string' || typeof quantity === 'number' ? String(quantity) : '';
  const [, amount, prefix, binary] = QUANTITY.exec(text) ?? [];
  const power = prefix ? 'KMGT'.indexOf(prefix.toUpperCase()) + 1 : 0;
  return (Number(amount) * (binary ? 1024 : 1000) ** power) / MEBIBYTE;
}

/** NaN unless `container` sets it. */
export function memoryLimitOf(resource: Callable): number {
  const limits = resource.kind === 'Skill' ? resource.spec.container?.resources?.limits : undefined;
  return mebibytesOf(isJsonObject(limits) ? limits.memory : undefined);
}
