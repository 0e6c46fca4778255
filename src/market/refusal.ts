import { Problem, type ProblemCode } from '../api/problem.ts';

/** Every reason to refuse a package, with the code under which the gateway reports it. */
const REASONS = {
  BadArchive: 'invalid_input',
  TooLarge: 'too_large',
  UnsafePath: 'invalid_input',
  Symlink: 'invalid_input',
  DuplicateFile: 'invalid_input',
  ChangedFile: 'invalid_input',
  AddedFile: 'invalid_input',
  MissingFile: 'invalid_input',
  BadSignature: 'invalid_input',
  UnknownFormat: 'invalid_input',
  BadManifest: 'invalid_input',
  PrivateKey: 'invalid_input',
  UntrustedKey: 'forbidden',
  NameTaken: 'forbidden',
  VersionExists: 'conflict',
  WrongPackage: 'invalid_input',
  MissingPackage: 'not_found',
  VersionConflict: 'conflict',
  DependencyCycle: 'conflict',
  ResourceConflict: 'conflict',
} as const satisfies Record<string, ProblemCode>;

export type Reason = keyof typeof REASONS;

export class Refusal extends Problem {
  readonly reason: Reason;

  constructor(reason: Reason, detail: string) {
    super(REASONS[reason], `${reason}: ${detail}`, { members: { reason } });
    this.reason = reason;
  }
}
