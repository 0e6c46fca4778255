const PART = '[a-z0-9][a-z0-9_-]*';
const NUMBER = '(0|[1-9][0-9]{0,8})';

export const ID_PATTERN = new RegExp(`^(${PART}:${PART}:${PART}):v${NUMBER}(?:\\.${NUMBER}(?:\\.${NUMBER})?)?$`);
export const MAX_ID_LENGTH = 200;

export interface SkillId {
  /** `domain:verb:noun`, owned by one namespace. */
  readonly family: string;
  /** Major, minor and patch. A part that the id leaves out counts as 0. */
  readonly version: readonly [number, number, number];
}

export function parseId(id: string): SkillId | undefined {
  const [, family, major, minor = 0, patch = 0] = ID_PATTERN.exec(id) ?? [];
  return family === undefined ? undefined : { family, version: [Number(major), Number(minor), Number(patch)] };
}

export function familyOf(id: string): string {
  return id.split(':', 3).join(':');
}

/** `a:b:c:v1.2` becomes `a:b:c:v1`, the name under which callers are promised compatibility. */
export function majorOf(id: string): string {
  return id.split('.', 1).join('');
}

/** Orders ids of one family from the lowest version to the highest. */
export function compareVersions(a: string, b: string): number {
  const [left = [], right = []] = [parseId(a)?.version, parseId(b)?.version];
  return left.map((part, index) => part - (right[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Spells out a major version or a family as patterns over whole ids. */
export function expandPattern(pattern: string): string[] {
  const patterns = [pattern];
  if (/:v\d+$/.test(pattern)) patterns.push(`${pattern}.*`);
  if (pattern.split(':').length === 3) patterns.push(`${pattern}:v*`);
  return patterns;
}

/** Matches a pattern in which `*` stands for any text. Takes linear time whatever the pattern. */
export function matchesPattern(pattern: string, id: string): boolean {
  const [head = '', ...rest] = pattern.split('*');
  const tail = rest.pop();
  if (tail === undefined) return id === head;
  if (!id.startsWith(head)) return false;
  let position = head.length;
  for (const piece of rest) {
    const found = id.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return id.length - position >= tail.length && id.endsWith(tail);
}
