import { compareNumbers, digitsOf, isMultipleOf, type Numeric, decimalOf, numberOf } from './numbers.ts';
import { NUMBER_FORMATS, STRING_FORMATS } from './schema-formats.ts';
import type { SchemaNode, TypeName } from './schema-node.ts';
import { quote } from './wording.ts';

/** Subschemas that all apply to one value. */
type Parts = readonly SchemaNode[];

interface Bound {
  readonly value: Numeric;
  readonly exclusive: boolean;
}

const COUNTS = {
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
  object: ['minProperties', 'maxProperties'],
} as const;

/** The limits on values of one type that `after` sets and `before` did not already imply. */
export function tightenedLimits(before: Parts, after: Parts, type: TypeName): string[] {
  const added = <Keyword extends keyof SchemaNode & string>(
    keyword: Keyword,
    implies: (old: NonNullable<SchemaNode[Keyword]>, now: NonNullable<SchemaNode[Keyword]>) => boolean,
    matters: (now: NonNullable<SchemaNode[Keyword]>) => boolean = () => true,
  ): string[] =>
    valuesOf(after, keyword)
      .filter((now) => matters(now) && !valuesOf(before, keyword).some((old) => implies(old, now)))
      .map((now) => `${keyword} ${quote(now)}`);

  if (type === 'null' || type === 'boolean') return [];
  if (type === 'integer' || type === 'number') {
    return [
      ...tightenedBounds(before, after, type, 1),
      ...tightenedBounds(before, after, type, -1),
      ...added('multipleOf', isMultipleOf, (unit) => type === 'number' || !isMultipleOf(1, unit)),
      ...added(
        'format',
        (old, now) => old === now || old === 'int32',
        (format) => NUMBER_FORMATS.has(format),
      ),
    ];
  }
  const [least, most] = COUNTS[type];
  const found = [
    ...added(
      least,
      (old, now) => old >= now,
      (now) => now > 0,
    ),
    ...added(most, (old, now) => old <= now),
  ];
  if (type === 'string')
    found.push(...added('pattern', Object.is), ...added('format', Object.is, (format) => STRING_FORMATS.has(format)));
  if (type === 'array') found.push(...added('uniqueItems', Object.is, Boolean));
  return found;
}

function valuesOf<Keyword extends keyof SchemaNode>(
  parts: Parts,
  keyword: Keyword,
): NonNullable<SchemaNode[Keyword]>[] {
  return parts.flatMap((part) => (part[keyword] === undefined ? [] : [part[keyword]!]));
}

/** `direction` is 1 for lower bounds and -1 for upper ones. */
function tightenedBounds(before: Parts, after: Parts, type: TypeName, direction: 1 | -1): string[] {
  const [inclusive, exclusive] =
    direction === 1 ? (['minimum', 'exclusiveMinimum'] as const) : (['maximum', 'exclusiveMaximum'] as const);
  const boundsOf = (parts: Parts): Bound[] => [
    ...valuesOf(parts, inclusive).map((value) => ({ value, exclusive: false })),
    ...valuesOf(parts, exclusive).map((value) => ({ value, exclusive: true })),
  ];
  const effective = (bound: Bound): Bound => (type === 'integer' ? firstInteger(bound, direction) : bound);
  const implies = (old: Bound, now: Bound): boolean => {
    const sign = direction * compareNumbers(old.value, now.value);
    return sign > 0 || (sign === 0 && (old.exclusive || !now.exclusive));
  };
  return boundsOf(after)
    .filter((now) => !boundsOf(before).some((old) => implies(effective(old), effective(now))))
    .map((now) => `${now.exclusive ? exclusive : inclusive} ${digitsOf(now.value)}`);
}

/** Among integers, "above 0" and "at least 1" are one bound. */
function firstInteger({ value, exclusive }: Bound, direction: 1 | -1): Bound {
  const edge = decimalOf(value).times(direction);
  const first = (exclusive ? edge.floor().plus(1) : edge.ceil()).times(direction);
  return { value: numberOf(first.toString()) ?? value, exclusive: false };
}
