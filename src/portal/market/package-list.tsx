import type { VNode } from 'preact';
import type { Summary } from '../../api/market.ts';
import { count } from '../format.ts';
import { RequestError } from '../http.ts';
import { usePages } from '../loading.ts';
import { Badge } from '../parts/badges.tsx';
import { Page } from '../parts/layout.tsx';
import { Search } from '../parts/search.tsx';
import { Empty, PagedList } from '../parts/states.tsx';
import { link, type Query } from '../route.ts';
import { ratingText } from './rating.tsx';

export function MarketPage({ query }: { query: Query }): VNode {
  const q = query.q?.trim();
  const pages = usePages<Summary>(['market', 'packages'], 'packages', { q, limit: '18' });
  const off = pages.error instanceof RequestError && pages.error.status === 404;
  const empty = q ? (
    <Empty title="No package matches">Try other words.</Empty>
  ) : (
    <Empty title="No packages yet">
      Share a skill with <code>skillgate pack</code> and <code>skillgate publish</code>.
    </Empty>
  );
  return (
    <Page title="Market" lead="Signed packages of skills, shared between teams.">
      {off ? (
        <Empty title="This gateway hosts no market">
          An administrator can turn it on with the chart value <code>market.enabled</code>.
        </Empty>
      ) : (
        <>
          <Search label="Search packages" section="market" q={query.q} />
          <PagedList pages={pages} empty={empty}>
            {(packages) => (
              <ul class="grid">
                {packages.map((item) => (
                  <PackageCard key={item.name} item={item} />
                ))}
              </ul>
            )}
          </PagedList>
        </>
      )}
    </Page>
  );
}

function PackageCard({ item }: { item: Summary }): VNode {
  return (
    <li class="card listing">
      <div class="row">
        <h2>
          <a href={link(['market', item.name])}>{item.name}</a>
        </h2>
        <Badge>{item.version}</Badge>
      </div>
      <p class="summary">{item.description}</p>
      <footer class="row spread muted fine">
        <span>{item.owner}</span>
        <span>
          {ratingText(item.rating)} · {count(item.downloads, 'download')}
        </span>
      </footer>
    </li>
  );
}
