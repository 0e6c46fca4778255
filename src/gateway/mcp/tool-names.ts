import { hash } from 'node:crypto';
import { majorOf } from '../../api/id.ts';

/** Model APIs allow 64 characters, and clients put a prefix such as `mcp__skillgate__` first. */
const MAX_LENGTH = 48;
/** Longer than any `vMAJOR`, so that no plain name looks like a hashed one, and too long to be forged. */
const HASH_LENGTH = 12;

/** Depends on the id's major version alone, so that no release and no other skill ever renames a tool. */
export function toolNameOf(id: string): string {
  const major = majorOf(id);
  const plain = major.replaceAll(':', '_');
  const startsWell = /^[a-z]/.test(plain);
  if (startsWell && plain.length <= MAX_LENGTH && !major.includes('_')) return plain;
  const digest = BigInt(`0x${hash('sha256', major)}`).toString(36);
  return `${(startsWell ? plain : `s${plain}`).slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${digest.slice(-HASH_LENGTH)}`;
}
