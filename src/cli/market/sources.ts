import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../api/problem.ts';
import { checkArchiveSize } from '../../market/archive.ts';
import type { Detail, Release } from '../../api/market.ts';
import { labelOf, packageVersion } from '../../market/manifest.ts';
import { EXTENSION, openPackage, type Package } from '../../market/package.ts';
import { Refusal } from '../../market/refusal.ts';
import type { Releases } from '../../market/resolve.ts';
import { errorOf, type Transport } from '../../sdk/transport.ts';
import { jsonOf } from '../caller/connection.ts';

/** A release that can be had. */
export interface Offer extends Release {
  open(): Promise<Package>;
}

export const packagePath = (name: string): string => `/market/packages/${encodeURIComponent(name)}`;

const releaseOf = ({ name, version, dependencies, digest }: Release): Release => ({
  name,
  version,
  dependencies,
  digest,
});

/** Says which of several packages a failure is about. */
const about =
  (subject: string) =>
  (cause: unknown): never => {
    throw new Error(`${subject}: ${messageOf(cause)}`, { cause });
  };

export async function readPackageFile(file: string): Promise<Buffer> {
  checkArchiveSize((await stat(file)).size);
  return readFile(file);
}

export async function fileOffer(file: string): Promise<Offer> {
  const opened = await readPackageFile(file).then(openPackage).catch(about(file));
  return { ...releaseOf(opened), open: async () => opened };
}

/** The files in a folder that are named as `pack` names them. */
export function folderSource(folder: string): Releases<Offer> {
  return async (name) => {
    const offers: Offer[] = [];
    for (const file of await readdir(folder)) {
      const version = file.slice(name.length + 1, -EXTENSION.length);
      if (file !== `${name}-${version}${EXTENSION}` || !packageVersion.safeParse(version).success) continue;
      const offer = await fileOffer(join(folder, file));
      if (labelOf(offer) !== labelOf({ name, version }))
        throw new Refusal('WrongPackage', `${file} holds ${labelOf(offer)}`);
      offers.push(offer);
    }
    return offers;
  };
}

/** The market is not trusted: what it said of a release is held against the signed package. */
export function marketSource(gateway: Transport): Releases<Offer> {
  async function download(listed: Release): Promise<Package> {
    const { body } = await gateway.request(`${packagePath(listed.name)}/${encodeURIComponent(listed.version)}/archive`);
    const opened = await openPackage(body).catch(about(labelOf(listed)));
    if (isDeepStrictEqual(releaseOf(opened), listed)) return opened;
    throw new Refusal('WrongPackage', `what the market sent for ${labelOf(listed)} is not what it lists`);
  }

  return async (name) => {
    const reply = await gateway.send(packagePath(name));
    if (reply.status !== 200) {
      const error = errorOf(reply);
      if (error.problem?.reason === 'MissingPackage') return [];
      throw error;
    }
    return jsonOf<Detail>(reply).versions.map((listing) => {
      const listed = releaseOf({ ...listing, name });
      return { ...listed, open: () => download(listed) };
    });
  };
}
