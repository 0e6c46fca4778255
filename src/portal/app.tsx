import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { InvocationPage } from './invocations/invocation-page.tsx';
import { InvocationsPage } from './invocations/invocation-list.tsx';
import { MarketPage } from './market/package-list.tsx';
import { PackagePage } from './market/package-page.tsx';
import { RepairsPage } from './operations/repairs.tsx';
import { RolloutsPage } from './operations/rollouts.tsx';
import { Page } from './parts/layout.tsx';
import { Empty } from './parts/states.tsx';
import { link, type Route, useRoute } from './route.ts';
import { setSession, subjectOf, useSession } from './session.ts';
import { SignIn } from './sign-in.tsx';
import { SkillsPage } from './skills/skill-list.tsx';
import { SkillPage } from './skills/skill-page.tsx';

const SECTIONS: Readonly<Record<string, { label: string; page: (route: Route) => VNode }>> = {
  skills: {
    label: 'Skills',
    page: ({ path: [, id, tab], query }) =>
      id ? <SkillPage key={id} id={id} tab={tab} query={query} /> : <SkillsPage query={query} />,
  },
  invocations: {
    label: 'Invocations',
    page: ({ path: [, id], query }) =>
      id ? <InvocationPage key={id} id={id} selected={query.call} /> : <InvocationsPage query={query} />,
  },
  rollouts: { label: 'Rollouts', page: () => <RolloutsPage /> },
  repairs: { label: 'Repairs', page: () => <RepairsPage /> },
  market: {
    label: 'Market',
    page: ({ path: [, name], query }) =>
      name ? <PackagePage key={name} name={name} version={query.version} /> : <MarketPage query={query} />,
  },
};

export function App(): VNode {
  const { token, ended } = useSession();
  return token ? <Site subject={subjectOf(token)} /> : <SignIn refusal={ended} />;
}

function Site({ subject }: { subject: string }): VNode {
  const route = useRoute();
  const [current = 'skills', item] = route.path;
  const section = Object.hasOwn(SECTIONS, current) ? SECTIONS[current] : undefined;
  const main = useRef<HTMLElement>(null);
  // As after a real navigation, the keyboard and screen readers start again at the top of the new page.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [current, item]);

  return (
    <>
      <header class="top">
        <a class="brand" href={link(['skills'])}>
          <img src="docs/logo.svg" alt="" /> Skillgate
        </a>
        <nav class="tabs" aria-label="Sections">
          {Object.entries(SECTIONS).map(([name, { label }]) => (
            <a key={name} href={link([name])} aria-current={name === current ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class="who" title={subject}>
          {subject}
        </span>
        <button class="small" onClick={() => setSession({})}>
          Sign out
        </button>
      </header>
      <main ref={main} tabIndex={-1}>
        {section?.page(route) ?? (
          <Page title="Not found">
            <Empty title="There is no such page">Choose a section above.</Empty>
          </Page>
        )}
      </main>
    </>
  );
}
