import { Document, isScalar, visit, type ScalarTag } from 'yaml';
import { isExactNumber, type ExactNumber } from './json.ts';
import { booleanWord, readScalar } from './yaml-scalars.ts';

const EXACT_NUMBER: ScalarTag = {
  tag: 'tag:skillgate.dev,2027:exact',
  default: true,
  identify: isExactNumber,
  resolve: (digits) => digits,
  stringify: ({ value }) => (value as ExactNumber).rawJSON,
};

function needsQuotes(text: string): boolean {
  const { value, doubt } = readScalar(text);
  return value !== text || doubt !== undefined || booleanWord(text) !== undefined || text === '<<';
}

/** YAML that kubectl and `loadManifests` both read back as `value`. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: (tags) => [EXACT_NUMBER, ...tags] });
  visit(document, (_key, node) => {
    if (isScalar(node) && typeof node.value === 'string' && needsQuotes(node.value)) node.type = 'QUOTE_DOUBLE';
  });
  return document.toString({ lineWidth: 0 });
}
