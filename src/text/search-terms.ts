import { stemmer } from 'stemmer';
import { fold } from './fold.js';
import { stemByScript } from './search-stems.js';
import { FUNCTION_WORDS, PLAIN_FORMS } from './search-words.js';
import { forEachWord, isUnspaced } from './word-scan.js';

const NAME_BOUNDARY = /_+|(?<=[\p{Ll}\d])(?=\p{Lu}\p{Ll})|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const NUMBER_WITH_LETTERS = /^(\p{L}*)(\d[\d.]*)(\p{L}*)$/u;
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const MAX_TERM_CHARS = 64;
const MAX_CACHED = 50_000;

/** Keeps a function word apart from a stem that is spelled the same, such as "us" from "use". */
const FUNCTION_PREFIX = '_';

export const isFunctionTerm = (term: string): boolean => term.startsWith(FUNCTION_PREFIX);

function termOf(word: string): string {
  const folded = fold(word).slice(0, MAX_TERM_CHARS).toWellFormed();
  if (FUNCTION_WORDS.has(folded)) return FUNCTION_PREFIX + folded;
  return /^[a-z]+$/.test(folded) ? stemmer(PLAIN_FORMS.get(folded) ?? folded) : stemByScript(folded);
}

/** Each character and each pair of them, since nothing marks where such words end. */
function characterTerms(run: string): string[] {
  const characters = [...fold(run)];
  return characters.flatMap((character, at) => {
    const single = FUNCTION_WORDS.has(character) ? FUNCTION_PREFIX + character : character;
    return at + 1 < characters.length ? [single, character + characters[at + 1]] : [single];
  });
}

/** "TS2345" and "250ms" have parts. A hash, where letters and digits alternate, has none. */
const splitNumber = (part: string): string[] => NUMBER_WITH_LETTERS.exec(part)?.slice(1) ?? [part];

/** A name counts whole, the same in camel and snake case, and by its parts. */
function spellingsOf(written: string): string[] {
  if (PLAIN_WORD.test(written)) return [written];
  if (/n['’]t$/i.test(written)) return ['not'];
  const word = written
    .replace(/['’].*/, '')
    .normalize('NFKD')
    // Russian й is a letter of its own and not an accented и, and the stemmer's endings contain it.
    .replace(/и\u0306/gi, (letter) => letter.normalize('NFC'))
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ß', 'ss')
    .replace(/[^\p{L}\p{N}\p{M}_.+#]/gu, '');
  const parts = word.split(NAME_BOUNDARY).flatMap(splitNumber).filter(Boolean);
  return parts.length > 1 ? [parts.join(''), ...parts] : parts;
}

/** One object for each term, so that a text's terms can be counted without a table. */
interface Term {
  text: string;
  isFunction: boolean;
  /** How often the text with the number `countedIn` has had it so far. */
  count: number;
  countedIn: number;
}

interface Word {
  text: string;
  terms: Term[];
  /** By the word that is joined to this one: the term for both as one name. */
  pairs?: Map<Word, Term | undefined>;
}

const knownTerms = new Map<string, Term>();
const knownWords = new Map<string, Word>();
let cached = 0;
let textsCounted = 0;

function intern(text: string): Term {
  let term = knownTerms.get(text);
  if (!term) {
    term = { text, isFunction: isFunctionTerm(text), count: 0, countedIn: 0 };
    knownTerms.set(text, term);
  }
  return term;
}

const termsOfWord = (word: string): Term[] =>
  (isUnspaced(word) ? characterTerms(word) : spellingsOf(word).map(termOf)).map(intern);

function wordOf(written: string): Word {
  const known = knownWords.get(written);
  if (known) return known;
  if (isUnspaced(written)) return { text: written, terms: termsOfWord(written) };
  // A copy, since a slice would keep the whole text that it came from alive.
  const text = Buffer.from(written).toString();
  const word = { text, terms: termsOfWord(text) };
  if (cached++ < MAX_CACHED) knownWords.set(text, word);
  return word;
}

/** Two neighbours in a path or in "rate-limit" also count as one name. */
function pairOf(first: Word, second: Word): Term | undefined {
  let pair = first.pairs?.get(second);
  if (pair) return pair;
  const arePlain = PLAIN_WORD.test(first.text) && PLAIN_WORD.test(second.text);
  const name = arePlain ? first.text + second.text : spellingsOf(`${first.text}_${second.text}`)[0];
  pair = name === undefined ? undefined : intern(termOf(name));
  first.pairs ??= new Map();
  if (cached++ < MAX_CACHED) first.pairs.set(second, pair);
  return pair;
}

function termsIn(original: string): Term[] {
  const terms: Term[] = [];
  let joined: Word | undefined;
  forEachWord(original.normalize('NFC'), (written, joinsNext) => {
    const word = wordOf(written);
    const pair = joined && pairOf(joined, word);
    if (pair) terms.push(pair);
    for (const term of word.terms) terms.push(term);
    joined = joinsNext ? word : undefined;
  });
  // Only between texts, since within one a term must stay one object.
  if (Math.max(cached, knownTerms.size) >= MAX_CACHED) {
    for (const cache of [knownWords, knownTerms]) cache.clear();
    cached = 0;
  }
  return terms;
}

/** The terms by which a text is indexed and searched, in order. */
export const searchTerms = (text: string): string[] => termsIn(text).map((term) => term.text);

export const contentTerms = (text: string): string[] => searchTerms(text).filter((term) => !isFunctionTerm(term));

/** BM25 gains next to nothing from more, and a log can repeat a word thousands of times. */
const MAX_REPEATS = 8;

/** Function words go last and once, so that they do not come between the words that they join. */
export function indexedTerms(text: string): { terms: string[]; length: number } {
  const terms: string[] = [];
  const functionTerms: string[] = [];
  const thisText = ++textsCounted;
  let length = 0;
  for (const term of termsIn(text)) {
    term.count = term.countedIn === thisText ? term.count + 1 : 1;
    term.countedIn = thisText;
    if (term.isFunction) {
      if (term.count === 1) functionTerms.push(term.text);
    } else {
      length++;
      if (term.count <= MAX_REPEATS) terms.push(term.text);
    }
  }
  return { terms: terms.concat(functionTerms), length };
}
