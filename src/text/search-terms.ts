import { stemmer } from 'stemmer';
import { fold } from './fold.js';
import { FUNCTION_WORDS, PLAIN_FORMS } from './search-words.js';

/** Scripts that put no spaces between words, or glue endings to them: kana, Han, Hangul and Thai. */
const UNSPACED = '\\u3041-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af\\u0e01-\\u0e4e\\u{20000}-\\u{323af}';
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const WORD = new RegExp(
  `[${UNSPACED}]{1,1000}|(?:\\w|(?![\\0-\\x7f${UNSPACED}])[\\p{L}\\p{N}\\p{M}]){1,200}` +
    `(?:['’][a-zA-Z]{1,2}\\b|(?<=\\d)(?:\\.\\d{1,9}){1,5}|(?<=\\b[a-zA-Z])(?:\\+\\+|#)|(?<=[a-zA-Z])[./-](?=[a-zA-Z]))?`,
  'gu',
);
const NAME_BOUNDARY = /_+|(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const NUMBER_WITH_LETTERS = /^(\p{L}*)(\d[\d.]*)(\p{L}*)$/u;
const MAX_TERM_CHARS = 64;
const MAX_CACHED = 50_000;

/** Keeps a function word apart from a stem that is spelled the same, such as "us" from "use". */
const FUNCTION_MARK = '_';

export const isFunctionTerm = (term: string): boolean => term.startsWith(FUNCTION_MARK);

export const isUnspaced = (term: string): boolean => STARTS_UNSPACED.test(term);

function termOf(word: string): string {
  const folded = fold(word).slice(0, MAX_TERM_CHARS).toWellFormed();
  if (FUNCTION_WORDS.has(folded)) return FUNCTION_MARK + folded;
  return /^[a-z]+$/.test(folded) ? stemmer(PLAIN_FORMS.get(folded) ?? folded) : folded;
}

/** Each character and each pair of them, since nothing marks where such words end. */
function characterTerms(run: string): string[] {
  const characters = [...fold(run)];
  return characters.flatMap((character, at) => {
    const single = FUNCTION_WORDS.has(character) ? FUNCTION_MARK + character : character;
    return at + 1 < characters.length ? [single, character + characters[at + 1]] : [single];
  });
}

/** "TS2345" and "250ms" have parts. A hash, where letters and digits alternate, has none. */
const splitNumber = (part: string): string[] => NUMBER_WITH_LETTERS.exec(part)?.slice(1) ?? [part];

/** A name counts whole, the same in camel and snake case, and by its parts. */
function wordTerms(written: string): string[] {
  if (/n['’]t$/i.test(written)) return [termOf('not')];
  const word = written
    .replace(/['’].*/, '')
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ß', 'ss')
    .replace(/[^\p{L}\p{N}\p{M}_.+#]/gu, '');
  const parts = word.split(NAME_BOUNDARY).flatMap(splitNumber).filter(Boolean);
  return (parts.length > 1 ? [parts.join(''), ...parts] : parts).map(termOf);
}

/** One object for each term, so that a text's terms can be counted without a table. */
interface Term {
  text: string;
  isFunction: boolean;
  /** How often the text with the number `countedIn` has had it so far. */
  count: number;
  countedIn: number;
}

const knownTerms = new Map<string, Term>();
const knownWords = new Map<string, Term[]>();
let textsCounted = 0;

function intern(text: string): Term {
  let term = knownTerms.get(text);
  if (!term) {
    term = { text, isFunction: isFunctionTerm(text), count: 0, countedIn: 0 };
    knownTerms.set(text, term);
  }
  return term;
}

function termsOfWord(word: string): Term[] {
  let terms = knownWords.get(word);
  if (terms) return terms;
  if (isUnspaced(word)) return characterTerms(word).map(intern);
  // A copy, since a slice would keep the whole text that it came from alive.
  const own = Buffer.from(word).toString();
  terms = wordTerms(own).map(intern);
  if (knownWords.size < MAX_CACHED) knownWords.set(own, terms);
  return terms;
}

function termsIn(text: string): Term[] {
  const terms: Term[] = [];
  let joined = '';
  for (const match of text.normalize('NFC').match(WORD) ?? []) {
    const last = match[match.length - 1];
    const joins = last === '.' || last === '/' || last === '-';
    const word = joins ? match.slice(0, -1) : match;
    // Two neighbours in a path or in "rate-limit" also count as one name.
    const pair = joined && termsOfWord(`${joined}_${word}`)[0];
    if (pair) terms.push(pair);
    for (const term of termsOfWord(word)) terms.push(term);
    joined = joins ? word : '';
  }
  // Only between texts, since within one a term must stay one object.
  if (Math.max(knownWords.size, knownTerms.size) >= MAX_CACHED)
    for (const cache of [knownWords, knownTerms]) cache.clear();
  return terms;
}

/** The terms by which a text is indexed and searched, in order. */
export const searchTerms = (text: string): string[] => termsIn(text).map((term) => term.text);

export const contentTerms = (text: string): string[] => searchTerms(text).filter((term) => !isFunctionTerm(term));

/** BM25 gains next to nothing from more, and a log can repeat a word thousands of times. */
const MAX_REPEATS = 8;

/** Function words go last and once, so that they do not come between the words that they join. */
export function indexedTerms(text: string): { terms: string[]; length: number } {
  const [terms, functionTerms]: [string[], string[]] = [[], []];
  const thisText = ++textsCounted;
  let length = 0;
  for (const term of termsIn(text)) {
    term.count = term.countedIn === thisText ? term.count + 1 : 1;
    term.countedIn = thisText;
    if (!term.isFunction) length++;
    if (term.count <= (term.isFunction ? 1 : MAX_REPEATS)) (term.isFunction ? functionTerms : terms).push(term.text);
  }
  return { terms: terms.concat(functionTerms), length };
}
