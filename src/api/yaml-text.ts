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

/** kubectl refuses these, or takes them for line ends, and the library does not escape them. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

function needsQuotes(text: string): boolean {
  // kubectl also takes the blanks that open a block for its indentation.
  if (text.search(UNPRINTABLE) !== -1 || /^\s/.test(text)) return true;
  const { value, doubt } = readScalar(text);
  return value !== text || doubt !== undefined || booleanWord(text) !== undefined || text === '<<';
}

/** YAML that kubectl and `loadManifests` both read back as `value`. */
export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false, customTags: (tags) => [EXACT_NUMBER, ...tags] });
  visit(document, (_key, node) => {
    if (isScalar(node) && typeof node.value === 'string' && needsQuotes(node.value)) node.type = 'QUOTE_DOUBLE';
  });
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(UNPRINTABLE, escape);
}
