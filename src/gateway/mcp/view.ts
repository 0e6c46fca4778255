import { expandPattern, matchesPattern } from '../../api/id.ts';
import { Problem } from '../../api/problem.ts';

/** What the endpoint's query string asks for. */
export interface View {
  /** Offers three tools that find, describe and call, in place of one for each skill. */
  readonly search: boolean;
  readonly covers: (id: string) => boolean;
}

const MAX_PATTERNS = 64;
const EVERYTHING: View = { search: false, covers: () => true };

export function viewOf(url: string): View {
  const mark = url.indexOf('?');
  if (mark === -1) return EVERYTHING;
  const query = new URLSearchParams(url.slice(mark));
  // A misspelt `skills` would otherwise offer every skill.
  if (query.keys().some((key) => key !== 'skills' && key !== 'mode') || (query.get('mode') ?? 'search') !== 'search') {
    throw new Problem('invalid_input', '/mcp takes only the parameters skills=PATTERN and mode=search');
  }
  return { search: query.has('mode'), covers: matcherOf(query.getAll('skills')) };
}

/** Reads `skills` parameters: patterns with `*`, between commas, as a grant has them. */
export function matcherOf(parameters: readonly string[]): (id: string) => boolean {
  const patterns = parameters.flatMap((parameter) => parameter.split(',')).map((pattern) => pattern.trim());
  if (patterns.length > MAX_PATTERNS) throw new Problem('invalid_input', `skills takes up to ${MAX_PATTERNS} patterns`);
  if (patterns.length === 0) return EVERYTHING.covers;
  const expanded = patterns.flatMap(expandPattern);
  return (id) => expanded.some((pattern) => matchesPattern(pattern, id));
}
