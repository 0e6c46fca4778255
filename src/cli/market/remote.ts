import type { Rating, Release, SearchPage } from '../../api/market.ts';
import { labelOf } from '../../market/manifest.ts';
import { connect, jsonOf } from '../caller/connection.ts';
import { print, table } from '../caller/terminal.ts';
import type { ConnectionFlags, OutputFlags } from '../commands/connection-options.ts';
import { packagePath, readPackageFile } from './sources.ts';

type Flags = ConnectionFlags & OutputFlags;

const starsOf = ({ average, count }: Rating): string => (average === null ? '-' : `${average.toFixed(1)} (${count})`);

export async function publish(file: string, flags: Flags): Promise<void> {
  const request = { method: 'POST', headers: { 'content-type': 'application/zip' }, body: await readPackageFile(file) };
  const reply = await connect(flags).request('/market/packages', request);
  const release = jsonOf<Release>(reply);
  print(flags, release, () => `${labelOf(release)} ${reply.status === 201 ? 'is' : 'was already'} published`);
}

export async function search(text: string, flags: Flags & { readonly limit: number }): Promise<void> {
  const query = new URLSearchParams({ q: text, limit: String(flags.limit) });
  const page = jsonOf<SearchPage>(await connect(flags).request(`/market/packages?${query.toString()}`));
  print(flags, page, () => {
    if (page.total === 0) return 'No package matches.';
    const rows = page.packages.map(({ name, version, rating, downloads, description }) => [
      name,
      version,
      starsOf(rating),
      String(downloads),
      description.slice(0, 80),
    ]);
    const more = page.cursor ? `\n… and ${page.total - rows.length} more` : '';
    return table([['NAME', 'VERSION', 'RATING', 'DOWNLOADS', 'DESCRIPTION'], ...rows]) + more;
  });
}

export async function rate(name: string, stars: number, flags: Flags): Promise<void> {
  const request = { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ stars }) };
  const rating = jsonOf<Rating>(await connect(flags).request(`${packagePath(name)}/rating`, request));
  print(flags, rating, () => `${name} is now rated ${starsOf(rating)}`);
}
