import { Refusal } from './refusal.ts';

const MAX_PATH_BYTES = 240;

/** Refuses a path that could, on any system, name something outside the folder or hidden in it. */
export function checkPath(path: string): void {
  const refuse = (why: string): never => {
    throw new Refusal('UnsafePath', `${JSON.stringify(path.slice(0, MAX_PATH_BYTES))} ${why}`);
  };
  const parts = path.split('/');
  if (parts[0] === '' || parts.includes('..')) refuse('leaves the folder');
  if (/[\\:\p{Cc}]/u.test(path)) refuse('has a backslash, a colon or a control character');
  if (parts.some((part) => part === '' || part.startsWith('.'))) refuse('has an empty or hidden part');
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) refuse(`is longer than ${MAX_PATH_BYTES} bytes`);
}

/** Refuses paths that cannot all exist in one folder, also where the file system ignores case. */
export function checkDistinct(paths: Iterable<string>): void {
  const seen = new Map<string, string>();
  for (const path of paths) {
    const folded = path.normalize().toLowerCase();
    if (seen.has(folded)) throw new Refusal('DuplicateFile', `${path} occurs twice, if case is ignored`);
    seen.set(folded, path);
  }
  for (const folded of seen.keys()) {
    for (const { index } of folded.matchAll(/\//g)) {
      const file = seen.get(folded.slice(0, index));
      if (file) throw new Refusal('DuplicateFile', `${file} is both a file and a folder`);
    }
  }
}
