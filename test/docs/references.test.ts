import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROBLEMS } from '../../src/api/problem.ts';
import { skillgate } from '../support/dev.ts';
import { PAGES, proseOf, textOf } from './pages.ts';

/** As GitHub derives them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

/** The code spans in one column of a page's tables. */
const termsOf = (page: string, column: number) =>
  [...textOf(page).matchAll(/^\|.*/gm)].flatMap(([row]) =>
    [...(row.split('|')[column] ?? '').matchAll(/`([^`]+)`/g)].map(([, term]) => term),
  );

async function commandsOf(...parent: string[]) {
  const { stdout } = await skillgate([...parent, '--help']);
  return [...stdout.matchAll(/^ {2}([a-z][a-z-]*) /gm)].map(([, name]) => name).filter((name) => name !== 'help');
}

test('every relative link and anchor resolves', () => {
  const links = PAGES.flatMap((page) =>
    [
      ...proseOf(page)
        .replaceAll(/`[^`\n]*`/g, '')
        .matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g),
    ].map(([, link]) => [page, link]),
  );
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter(([page, link]) => !resolves(page, link))).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  expect(PAGES.filter((page) => page.startsWith('docs/') && !textOf('README.md').includes(`](${page}`))).toEqual([]);
});

test('every problem code is in the table of errors', () => {
  const listed = termsOf('docs/calling.md', 2);
  expect(Object.keys(PROBLEMS).filter((code) => !listed.includes(code))).toEqual([]);
});

test('every command is in the table of commands', async () => {
  const listed = termsOf('docs/cli.md', 1).flatMap((term) => term.split(' '));
  const commands = (await Promise.all([commandsOf(), commandsOf('audit'), commandsOf('import')])).flat();
  expect(commands).toEqual(expect.arrayContaining(['dev', 'rotate-key', 'openapi']));
  expect(commands.filter((command) => !listed.includes(command))).toEqual([]);
});
