import type { Fault } from './resources.ts';

export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A fault in a file. Its `path` is spelled as the file spells it. */
export interface LocatedFault extends Fault, Position {
  readonly file: string;
}

export type Locate = (fault: Fault) => LocatedFault;

/** A fault of the file itself, rather than of a field. */
export function fileFault(file: string, message: string, position: Position = { line: 1, column: 1 }): LocatedFault {
  return { file, ...position, path: [], reason: 'InvalidFile', message };
}

/** `['spec', 'examples', 0, 'input']` becomes `spec.examples[0].input`. */
export function formatPath(path: Fault['path']): string {
  return path.map((part, index) => (typeof part === 'number' ? `[${part}]` : index > 0 ? `.${part}` : part)).join('');
}

/** `file:line:column: field: message`, which editors and CI logs turn into a link. */
export function formatFault({ file, line, column, path, message }: LocatedFault): string {
  return [`${file}:${line}:${column}`, formatPath(path), message].filter(Boolean).join(': ');
}
