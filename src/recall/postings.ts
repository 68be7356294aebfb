import { entriesOf } from '../text/search-index.js';
import { KEYS_PER_TURN, lengthOfKey, turnOfKey } from '../text/turn-key.js';
import { rarity, strength } from './bm25.js';
import type { Corpus } from './corpus.js';

/** One message that holds a term. */
export interface Posting {
  turn: number;
  strength: number;
}

export interface TermCount {
  term: string;
  /** How much it counts in the query. */
  share: number;
  /** Its share, times its rarity. */
  weight: number;
  messages: number;
  mentions: number;
}

export interface TermMatches extends TermCount {
  /** In the order of their turns. */
  postings: Posting[];
}

export function countTerms({ db, scope, size }: Corpus, terms: Map<string, number>): TermCount[] {
  return [...terms].map(([term, share]) => {
    const { messages = 0, mentions = 0 } =
      db.get<Partial<TermCount>>(
        'SELECT total(doc) AS messages, total(cnt) AS mentions FROM search_counts WHERE term BETWEEN ? AND ?',
        ...entriesOf(term, scope),
      ) ?? {};
    return { term, share, weight: share * rarity(messages, size), messages, mentions };
  });
}

const MENTIONS = 'SELECT doc FROM search_places WHERE term BETWEEN ? AND ?';
const IN_WINDOW = `AND (SELECT saidAt FROM turns WHERE turn = doc / ${KEYS_PER_TURN}) BETWEEN ? AND ?`;

function postingsOf({ db, scope, window, admits, averageLength }: Corpus, term: string, limit: number): Posting[] {
  // One JSON text crosses into JavaScript many times faster than one row for each mention.
  const keys: number[] = JSON.parse(
    db.value<string>(
      `SELECT json_group_array(doc) FROM (${MENTIONS} ${window ? IN_WINDOW : ''} LIMIT ?)`,
      ...[...entriesOf(term, scope), ...(window ?? []), limit],
    ) ?? '[]',
  );
  const postings: Posting[] = [];
  let repeats = 0;
  keys.forEach((key, at) => {
    repeats++;
    if (keys[at + 1] === key) return;
    const turn = turnOfKey(key);
    if (admits(turn)) postings.push({ turn, strength: strength(repeats, lengthOfKey(key) / averageLength) });
    repeats = 0;
  });
  return scope === undefined ? postings.sort((a, b) => a.turn - b.turn) : postings;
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
  return counts.map((count) => ({ ...count, postings: postingsOf(corpus, count.term, limits.get(count) ?? 0) }));
}

/** Where the first posting at or after a turn stands. */
function indexFrom(postings: Posting[], turn: number): number {
  let [low, high] = [0, postings.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((postings[middle] as Posting).turn < turn) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const postingsBetween = (postings: Posting[], first: number, last: number): Posting[] =>
  postings.slice(indexFrom(postings, first), indexFrom(postings, last + 1));
