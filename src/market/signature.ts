import { createPublicKey, hash, sign, verify, type KeyObject } from 'node:crypto';
import type { Files } from './archive.ts';
import { Refusal } from './refusal.ts';

export const SIGNATURE_FILE = 'signature.txt';

/** The first line, which also keeps a package's signature from ever passing as a request's. */
const FORMAT = 'skillgate-package-v1';
const FORMAT_LINE = /^skillgate-package-v\d{1,9}(?=\n)/;
const KEY_LINE = /^key ([\w-]{43})$/;
const FILE_LINE = /^([0-9a-f]{64}) {2}(.+)$/s;
const SIGNATURE_LINE = /^signature ([\w-]{86})\n$/;
const MAX_BYTES = 1 << 20;

export interface Seal {
  /** The key that signed. Whether to trust it is the reader's decision. */
  readonly signer: KeyObject;
  /** Names the signer and the files, however they were zipped. */
  readonly digest: string;
}

/** The text of `signature.txt` for these files. */
export function signFiles(files: Files, privateKey: KeyObject): Buffer {
  const { x } = createPublicKey(privateKey).export({ format: 'jwk' });
  const sums = [...files]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, data]) => `${hash('sha256', data)}  ${path}`);
  const statement = `${[FORMAT, `key ${x}`, ...sums].join('\n')}\n`;
  return Buffer.from(`${statement}signature ${sign(null, Buffer.from(statement), privateKey).toString('base64url')}\n`);
}

function parts(pattern: RegExp, line: string | undefined): string[] {
  const found = pattern.exec(line ?? '');
  if (!found) throw new Refusal('BadSignature', `${SIGNATURE_FILE} is malformed`);
  return found.slice(1);
}

function readSignature(bytes: Buffer): Seal & { sums: Map<string, string> } {
  if (bytes.length > MAX_BYTES) throw new Refusal('TooLarge', `${SIGNATURE_FILE} is over 1 MiB`);
  const format = FORMAT_LINE.exec(bytes.toString())?.[0];
  if (format && format !== FORMAT) {
    throw new Refusal('UnknownFormat', `the package is ${format}, and this Skillgate reads ${FORMAT}: upgrade it`);
  }
  const statement = bytes.subarray(0, bytes.lastIndexOf('\n', -2) + 1);
  const [signature = ''] = parts(SIGNATURE_LINE, bytes.subarray(statement.length).toString());
  const [, keyLine, ...fileLines] = statement.toString().split('\n').slice(0, -1);
  const [x] = parts(KEY_LINE, format && keyLine);
  const signer = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  if (!verify(null, statement, signer, Buffer.from(signature, 'base64url'))) {
    throw new Refusal('BadSignature', `${SIGNATURE_FILE} was changed after it was signed`);
  }
  const sums = new Map(fileLines.map((line) => parts(FILE_LINE, line).reverse() as [string, string]));
  return { signer, sums, digest: `sha256:${hash('sha256', statement)}` };
}

/** Holds the files to the list that was signed: none changed, none more and none fewer. */
export function verifyFiles(files: Files): Seal {
  const signature = files.get(SIGNATURE_FILE);
  if (!signature) throw new Refusal('MissingFile', `${SIGNATURE_FILE} is not in the archive`);
  const { sums, ...seal } = readSignature(signature);
  for (const [path, sum] of sums) {
    const data = files.get(path);
    if (!data) throw new Refusal('MissingFile', `${path} was signed, but is not in the archive`);
    if (hash('sha256', data) !== sum) throw new Refusal('ChangedFile', `${path} differs from what was signed`);
  }
  for (const path of files.keys()) {
    if (path !== SIGNATURE_FILE && !sums.has(path)) throw new Refusal('AddedFile', `${path} was not signed`);
  }
  return seal;
}
