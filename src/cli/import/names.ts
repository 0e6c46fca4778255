import { hash } from 'node:crypto';

/** A Skill's name also serves as a label's value. */
const MAX_NAME_LENGTH = 63;
const MAX_DOMAIN_LENGTH = 24;
const HASH_LENGTH = 6;

export interface Names {
  readonly name: string;
  readonly id: string;
}

function wordsOf(text: string): string[] {
  const spaced = text
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, ' ');
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

const cut = (slug: string, length: number): string => slug.slice(0, length).replace(/-$/, '');

export function domainOf(title: string): string {
  return cut(wordsOf(title.toLowerCase()).join('-'), MAX_DOMAIN_LENGTH) || 'api';
}

function slugOf(label: string): string {
  const words = wordsOf(label);
  return (words.length < 2 ? ['run', ...words] : words).join('-');
}

/**
 * Names each item after its `label`: `getPetById` becomes `DOMAIN:get:pet-by-id:v1`. Where that is too long or not
 * unique, a hash of the item's `key` is added, so that no name depends on the order of the items.
 */
export function namer(domain: string, labels: readonly string[]): (label: string, key: string) => Names {
  const uses = Map.groupBy(labels, slugOf);
  const room = MAX_NAME_LENGTH - domain.length - 1;
  return (label, key) => {
    let slug = slugOf(label);
    if (slug.length > room || slug === 'run' || uses.get(slug)?.length !== 1)
      slug = `${cut(slug, room - HASH_LENGTH - 1)}-${hash('sha256', key).slice(0, HASH_LENGTH)}`;
    return { name: `${domain}-${slug}`, id: `${domain}:${slug.replace('-', ':')}:v1` };
  };
}

export function checkDomain(domain: string): string {
  if (domain === domainOf(domain)) return domain;
  throw new Error(
    `--domain takes up to ${MAX_DOMAIN_LENGTH} lower-case letters, digits and hyphens, such as ${domainOf(domain)}`,
  );
}
