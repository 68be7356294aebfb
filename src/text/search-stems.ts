import { createRequire } from 'node:module';

type Stemmer = (word: string) => string;

/** A word does not say which language it is in, but these scripts nearly do. */
const SCRIPTS = [
  { language: 'russian', first: '\u0430', last: '\u045f' },
  { language: 'greek', first: '\u03ac', last: '\u03ce' },
  { language: 'arabic', first: '\u0621', last: '\u064a' },
  { language: 'indian', first: '\u0904', last: '\u0939' },
];

/** In SQL's GLOB: a text with a letter of one of these scripts. */
export const STEMMED_SCRIPT_GLOB = `*[\u0386-\u03ab\u0400-\u042f${SCRIPTS.map(({ first, last }) => `${first}-${last}`).join('')}]*`;

const stemmers = new Map<string, Stemmer>();

function stemmerFor(language: string): Stemmer {
  const stemmer: Stemmer =
    stemmers.get(language) ?? createRequire(import.meta.url)(`@orama/stemmers/${language}`).stemmer;
  stemmers.set(language, stemmer);
  return stemmer;
}

/** The stem of a folded word that is not in Latin letters, or the word itself. Each stemmer is loaded on first use. */
export function stemByScript(word: string): string {
  const letter = word.charAt(0);
  const script = SCRIPTS.find(({ first, last }) => letter >= first && letter <= last);
  return (script && stemmerFor(script.language)(word.normalize('NFC'))) || word;
}
