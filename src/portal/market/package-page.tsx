import type { VNode } from 'preact';
import type { Detail } from '../../api/market.ts';
import { shellQuote } from '../../api/shell.ts';
import { count, time } from '../format.ts';
import { useGet } from '../loading.ts';
import { Badge } from '../parts/badges.tsx';
import { Code } from '../parts/code.tsx';
import { Card, Facts, Page, Table } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { link } from '../route.ts';
import { DependencyGraph } from './dependency-graph.tsx';
import { Rating } from './rating.tsx';

export function PackagePage({ name, version }: { name: string; version?: string }): VNode {
  const load = useGet<Detail>(['market', 'packages', name]);
  return (
    <Loaded load={load}>
      {(item) => <Package item={item} version={version ?? item.version} onRated={load.reload} />}
    </Loaded>
  );
}

function Package({ item, version, onRated }: { item: Detail; version: string; onRated: () => void }): VNode {
  const { name, versions, dependents } = item;
  const release = versions.find((each) => each.version === version);
  const gateway = shellQuote(new URL('.', location.href).href.slice(0, -1));
  const install = `skillgate install ${shellQuote(`${name}@${version}`)} --trust publisher.pub --url ${gateway}`;
  return (
    <Page title={name} aside={<Badge>{version}</Badge>} lead={item.description}>
      <div class="columns">
        <div class="stack">
          <Card title="Install" aside={<span class="muted fine">Get the key from the publisher</span>}>
            <Code label="install command" text={install} />
          </Card>
          <DependencyGraph name={name} version={version} />
          <Card title={`Skills in ${item.version}`}>
            <ul class="lines">
              {item.skills.map(({ id, description }) => (
                <li key={id} class="field">
                  <b class="mono">{id}</b>
                  {description}
                </li>
              ))}
            </ul>
          </Card>
          <Card title="Versions">
            <Table columns={['Version', 'Published', 'Downloads']} numeric={['Downloads']}>
              {versions.map((each) => (
                <tr key={each.version}>
                  <td>
                    <a href={link(['market', name], { version: each.version })}>{each.version}</a>
                  </td>
                  <td>{time(each.publishedAt)}</td>
                  <td class="number">{count(each.downloads)}</td>
                </tr>
              ))}
            </Table>
          </Card>
        </div>
        <div class="stack">
          <Rating item={item} onRated={onRated} />
          <Card title="About">
            <Facts
              of={{
                Owner: item.owner,
                Downloads: count(item.downloads),
                Size: release && count(release.size, 'byte'),
                'Signed by': release && <span class="mono">{release.key}</span>,
                Digest: release && <span class="mono">{release.digest}</span>,
              }}
            />
          </Card>
          <Card title="Used by">
            {dependents.length === 0 && <p class="muted">No other package.</p>}
            <ul class="lines">
              {dependents.map((user) => (
                <li key={`${user.name}@${user.version}`} class="row spread">
                  <a href={link(['market', user.name], { version: user.version })}>
                    {user.name} {user.version}
                  </a>
                  <span class="mono muted">{user.range}</span>
                </li>
              ))}
            </ul>
          </Card>
        </div>
      </div>
    </Page>
  );
}
