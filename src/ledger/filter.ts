// Each rule is here twice: as SQL, which finds the groups that hold a match, and as code, which picks the records.
import { type Expression, type ExpressionBuilder, sql, type SqlBool } from 'kysely';
import { familyOf, matchesPattern } from '../api/id.ts';
import type { Tables } from '../store/tables.ts';
import { blockAfter, firstBlockAt } from './ids.ts';
import type { Claims } from './receipt.ts';
import { clip, indexable } from './terms.ts';

export interface Filter {
  /** An id, a major version or a family. */
  readonly skill?: string;
  readonly agent?: string;
  readonly session?: string;
  readonly trace?: string;
  readonly outcome?: string;
  /** Milliseconds since the epoch, compared with `startedAt`. `until` itself is excluded. */
  readonly since?: number;
  readonly until?: number;
}

interface Scope {
  /** Absent for all namespaces. */
  readonly namespace?: string;
  readonly patterns: readonly string[];
}

/** What a reader may see: one agent's own records, and all those that a scope covers. */
export interface View {
  readonly agent?: string;
  readonly scopes: readonly Scope[];
  /** Namespaces whose records this request may not see, whatever the rest says. */
  readonly hidden?: readonly string[];
}

export const EVERYTHING: View = { scopes: [{ patterns: ['*'] }] };

type Builder = ExpressionBuilder<Tables, 'ledger_index'>;
export type Condition = (builder: Builder) => Expression<SqlBool>;

/** The indexed columns, from the one that usually narrows a search most. */
const SELECTIVE_FIRST = ['trace', 'session', 'failure', 'family', 'agent', 'namespace'] as const;
type Equality = readonly [column: (typeof SELECTIVE_FIRST)[number], value: string | null | undefined];

export function audits({ scopes }: View, { namespace, skill = '' }: Pick<Claims, 'namespace' | 'skill'>): boolean {
  return scopes.some(
    (scope) =>
      (scope.namespace === undefined || scope.namespace === namespace) &&
      scope.patterns.some((pattern) => matchesPattern(pattern, skill)),
  );
}

export function sees(view: View, claims: Claims): boolean {
  if (claims.namespace !== undefined && view.hidden?.includes(claims.namespace)) return false;
  return (view.agent !== undefined && view.agent === claims.agent) || audits(view, claims);
}

export function matches(filter: Filter, claims: Claims): boolean {
  const { skill, agent, session, trace, outcome, since = -Infinity, until = Infinity } = filter;
  return (
    (skill === undefined || skillPatterns(skill).some((pattern) => matchesPattern(pattern, claims.skill ?? ''))) &&
    (agent === undefined || agent === claims.agent) &&
    (session === undefined || clip(session) === claims.session) &&
    (trace === undefined || clip(trace) === claims.trace) &&
    (outcome === undefined || outcome === claims.outcome) &&
    claims.startedAt >= since &&
    claims.startedAt < until
  );
}

/** One condition for each part of the view. An index can serve each in order, which it could not do for their union. */
export function conditionsOf(view: View, filter: Filter): Condition[] {
  const { hidden = [] } = view;
  const conditions = grantedConditions(view, filter);
  if (hidden.length === 0) return conditions;
  return conditions.map(
    (granted) => (builder) => builder.and([granted(builder), builder(sql`coalesce(namespace, '')`, 'not in', hidden)]),
  );
}

function grantedConditions(view: View, filter: Filter): Condition[] {
  const all = view.scopes.some(({ namespace, patterns }) => namespace === undefined && patterns.includes('*'));
  if (all) return [condition(filter, [], ['*'])];
  const conditions = [...Map.groupBy(view.scopes, (scope) => scope.namespace)].map(([namespace, scopes]) => {
    const patterns = scopes.flatMap((scope) => scope.patterns);
    return condition(filter, [['namespace', namespace]], patterns);
  });
  if (view.agent !== undefined) conditions.push(condition(filter, [['agent', indexable(view.agent)]], ['*']));
  return conditions;
}

function condition(filter: Filter, visible: readonly Equality[], patterns: readonly string[]): Condition {
  const { skill, outcome, since, until } = filter;
  const wanted: Equality[] = [
    ...visible,
    ['trace', indexable(clip(filter.trace))],
    ['session', indexable(clip(filter.session))],
    ['failure', outcome === 'ok' ? null : indexable(outcome)],
    ['family', skill && indexable(familyOf(skill))],
    ['agent', indexable(filter.agent)],
  ];
  const equalities = wanted
    .filter(([, value]) => typeof value === 'string')
    .sort(([a], [b]) => SELECTIVE_FIRST.indexOf(a) - SELECTIVE_FIRST.indexOf(b));

  return (builder) => {
    // `|| ''` keeps a column's index out of the plan: SQLite has no statistics by which to choose the right one.
    const parts: Expression<SqlBool>[] = equalities.map(([column, value], rank) =>
      rank === 0 ? sql`${sql.ref(column)} = ${value}` : sql`${sql.ref(column)} || '' = ${value}`,
    );
    if (!patterns.includes('*')) parts.push(skillIsLike(builder, patterns));
    if (skill !== undefined) parts.push(skillIsLike(builder, skillPatterns(skill)));
    if (outcome === 'ok') parts.push(builder('failure', 'is', null));
    if (since !== undefined) parts.push(builder('block', '>=', firstBlockAt(since)));
    if (until !== undefined) parts.push(builder('block', '<', blockAfter(until)));
    return builder.and(parts);
  };
}

function skillPatterns(reference: string): string[] {
  return [reference, `${reference}.*`, `${reference}:v*`];
}

function skillIsLike(builder: Builder, patterns: readonly string[]): Expression<SqlBool> {
  const likes = patterns
    .filter((pattern) => !pattern.includes('\0'))
    .map((pattern) => pattern.replaceAll(/[!%_]/g, '!$&').replaceAll('*', '%'));
  return builder.or(likes.map((like) => sql<SqlBool>`skill like ${like} escape '!'`));
}
