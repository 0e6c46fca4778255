import { stemmer } from 'stemmer';

/** English function words: pronouns, determiners, auxiliaries, prepositions and conjunctions. */
const STOP_WORDS = new Set(
  `i me my mine myself we us our ours you your yours yourself he him his she her it its itself they them their
  a an the this that these those some any each every all both either such no other another own same few more most much
  many what which who whom whose when where why how there here
  am is are was were be been being do does did doing have has had having can could will would shall should may might must
  s t d m ll re ve don not
  about above after against along among around as at before below between by down during for from in into of off on onto
  out over per through to toward under until up upon via with within without
  and but or nor so if because while than then though whether also too very just only again please`.split(/\s+/),
);

const UNSPACED = String.raw`[\p{sc=Han}\p{scx=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;

/** A run of a script that has no spaces, or else one word, cut where camelCase starts another. */
const PIECES = new RegExp(
  [
    String.raw`(?<unspaced>[${UNSPACED}--\p{P}]+)`,
    String.raw`\p{Lu}{2,}s(?!\p{Ll})`,
    String.raw`\p{Lu}+(?!\p{Ll})`,
    String.raw`\p{Lu}?\p{Ll}+`,
    String.raw`\p{N}+`,
    String.raw`[[\p{Lo}\p{M}]--${UNSPACED}]+`,
  ].join('|'),
  'gv',
);

const ACCENTS = /[\u0300-\u036f]/g;

/** Each character, and each pair of neighbours: most Chinese words have two, and no dictionary is needed. */
function gramsOf(run: string): string[] {
  const characters = Array.from(run);
  return characters.flatMap((each, index) => (index > 0 ? [each, `${characters[index - 1]}${each}`] : [each]));
}

/** The terms under which a text is indexed or looked up. */
export function termsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replaceAll(ACCENTS, '').normalize('NFC');
  const terms: string[] = [];
  for (const { 0: piece, groups } of plain.matchAll(PIECES)) {
    const word = piece.toLowerCase();
    if (groups?.unspaced) terms.push(...gramsOf(piece));
    else if (!STOP_WORDS.has(word)) terms.push(stemmer(word));
  }
  return terms;
}
