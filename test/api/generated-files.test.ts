import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generate-crds.ts';
import { openApiOf, type Field } from '../../src/api/openapi.ts';
import { CUSTOM_KINDS, type CustomKind } from '../../src/api/resources.ts';

const files = generatedFiles();

test.each([...files.keys()])('%s is what `node scripts/generate-crds.ts` writes', (path) => {
  expect(readFileSync(path, 'utf8')).toBe(files.get(path));
});

test('crds/ holds nothing else', () => {
  expect(readdirSync('crds').filter((name) => !files.has(`crds/${name}`))).toEqual([]);
});

test.each(Object.keys(CUSTOM_KINDS))('every field of %s has words for kubectl explain', (kind) => {
  const undescribed = (parent: Field): string[] =>
    Object.entries((parent.items ?? parent).properties ?? {}).flatMap(([name, field]) => [
      ...(field.description ? [] : [name]),
      ...undescribed(field),
    ]);
  expect(Object.values(openApiOf(kind as CustomKind).properties!).flatMap(undescribed)).toEqual([]);
});
