import { lengthOfKey, turnOfKey } from '../../storage/search-index/keys.js';
import { mentionKeys, type TermFrequency, termFrequency } from '../../storage/search-index/terms.js';
import { rarity, strength } from './bm25.js';
import type { Corpus } from './corpus.js';
import { Postings } from './postings.js';

export interface TermCount extends TermFrequency {
  term: string;
  /** How much it counts in the query. */
  share: number;
  /** Its share, times its rarity. */
  weight: number;
}

export interface TermMatches extends TermCount {
  /** What the term adds to the BM25 of each message that holds it. */
  postings: Postings;
}

export function countTerms({ db, scope, size }: Corpus, terms: Map<string, number>): TermCount[] {
  return [...terms].map(([term, share]) => {
    const { messages, mentions } = termFrequency(db, term, scope);
    return { term, share, weight: share * rarity(messages, size), messages, mentions };
  });
}

function postingsOf(
  { db, scope, window, admits, averageLength }: Corpus,
  { term, weight }: TermCount,
  limit: number,
): Postings {
  const keys = mentionKeys(db, term, { scope, window, limit });
  const postings = new Postings(keys.length);
  let repeats = 0;
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] as number;
    repeats++;
    if (keys[at + 1] === key) continue;
    const turn = turnOfKey(key);
    if (admits(turn)) postings.push(turn, weight * strength(repeats, lengthOfKey(key) / averageLength));
    repeats = 0;
  }
  return postings;
}

/**
 * Reads at most `budget` mentions in all, which bounds the time of a search. Rare terms are read in full. The
 * commonest share what is left, and are read for the newest sessions only.
 */
export function readMatches(corpus: Corpus, counts: TermCount[], budget: number): TermMatches[] {
  const limits = new Map<TermCount, number>();
  let left = budget;
  for (const count of counts.toSorted((a, b) => a.mentions - b.mentions)) {
    const limit = Math.min(count.mentions, Math.floor(left / (counts.length - limits.size)));
    limits.set(count, limit);
    left -= limit;
  }
  return counts.map((count) => ({ ...count, postings: postingsOf(corpus, count, limits.get(count) ?? 0) }));
}
