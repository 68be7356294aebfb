import { contentTerms, isFunctionTerm, searchTerms } from '../text/search-terms.js';
import { FUNCTION_WORDS } from '../text/search-words.js';
import { isUnspaced } from '../text/word-scan.js';

export interface Query {
  /** Of a long text, the beginning and the end, where people say what they want. */
  text: string;
  /** How much each term counts, up to 1, in the order written. */
  terms: Map<string, number>;
  /** A sentence can be answered by a message that has none of its words. A few keywords cannot. */
  isSentence: boolean;
  /** From when "yesterday" counts. */
  askedAt: number;
}

const MAX_CHARS = 8000;
const MAX_TERMS = 160;

/** How much a term counts in a sentence beside the question, if the query has one. */
const BACKGROUND_SHARE = 0.5;
/** How much a term counts in scripts without spaces: a lone character, and a pair that probably spans two words. */
const FRAGMENT_SHARE = { single: 0.5, spanning: 0.25 };

export function termWeightOf(term: string): number {
  if (!isUnspaced(term)) return 1;
  const characters = [...term];
  if (characters.length === 1) return FRAGMENT_SHARE.single;
  return characters.some((character) => FUNCTION_WORDS.has(character)) ? FRAGMENT_SHARE.spanning : 1;
}

const firstAndLast = <Item>(items: Item[], count: number): Item[] =>
  items.length > count ? [...items.slice(0, count / 2), ...items.slice(-count / 2)] : items;

/** Drops the single characters of each two-character keyword, which would find every word that has one of them. */
function withoutLoneCharacters(terms: [string, number][]): [string, number][] {
  const paired = new Set(terms.flatMap(([term]) => (isUnspaced(term) && termWeightOf(term) === 1 ? [...term] : [])));
  return terms.filter(([term]) => !paired.has(term));
}

export function parseQuery(q: string, askedAt = 0): Query {
  const text = q.length > MAX_CHARS ? `${q.slice(0, MAX_CHARS / 2)}\n${q.slice(-MAX_CHARS / 2)}` : q;
  const hasQuestion = /[?？](?!\w)/.test(text);
  const terms = new Map<string, number>();
  for (const sentence of text.split(/(?<=[.!?]\s|[。！？\n])/)) {
    const share = hasQuestion && !/[?？]\s*$/.test(sentence) ? BACKGROUND_SHARE : 1;
    for (const term of contentTerms(sentence))
      terms.set(term, Math.max(terms.get(term) ?? 0, share * termWeightOf(term)));
  }
  const functionTerms = searchTerms(text).filter(isFunctionTerm);
  if (terms.size === 0)
    return { text, terms: new Map(functionTerms.map((term) => [term, 1])), isSentence: false, askedAt };
  const words = text.trim().split(/\s+/).length;
  const isSentence = hasQuestion || (functionTerms.length > 1 && (words > 3 || terms.size > 8));
  const kept = firstAndLast([...terms], MAX_TERMS);
  return { text, terms: new Map(isSentence ? kept : withoutLoneCharacters(kept)), isSentence, askedAt };
}
