import { globSync, readFileSync } from 'node:fs';

export const PAGES = globSync(['*.md', 'docs/*.md', 'skills-examples/*.md']).sort();

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export const textOf = (page: string) => readFileSync(page, 'utf8');

export const proseOf = (page: string) => textOf(page).replaceAll(FENCED, '');

export const blocksOf = (page: string, language: string) =>
  [...textOf(page).matchAll(FENCED)].filter(([, name]) => name === language).map(([, , code]) => code);

export function blockWith(page: string, language: string, words: string) {
  const block = blocksOf(page, language).find((code) => code.includes(words));
  if (!block) throw new Error(`${page} has no ${language} block with: ${words}`);
  return block;
}
