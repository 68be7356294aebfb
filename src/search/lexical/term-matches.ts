import { KEYS_PER_TURN, lengthOfKey, turnOfKey } from '../../storage/search-index/keys.js';
import { entriesOf } from '../../storage/search-index/write.js';
import { rarity, strength } from './bm25.js';
import type { Corpus } from './corpus.js';
import { Postings } from './postings.js';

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
  /** What the term adds to the BM25 of each message that holds it. */
  postings: Postings;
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

const MENTIONS = 'SELECT doc FROM search_places WHERE term BETWEEN :from AND :to';
// The range of turns spares most mentions the look-up of their time.
const IN_WINDOW = `AND CASE WHEN doc / ${KEYS_PER_TURN} BETWEEN :firstTurn AND :lastTurn
  THEN (SELECT saidAt FROM turns WHERE turn = doc / ${KEYS_PER_TURN}) BETWEEN :since AND :until END`;

function postingsOf(
  { db, scope, window, admits, averageLength }: Corpus,
  { term, weight }: TermCount,
  limit: number,
): Postings {
  const [from, to] = entriesOf(term, scope);
  // One JSON text crosses into JavaScript many times faster than one row for each mention.
  const keys: number[] = JSON.parse(
    db.value<string>(`SELECT json_group_array(doc) FROM (${MENTIONS} ${window ? IN_WINDOW : ''} LIMIT :limit)`, {
      from,
      to,
      limit,
      ...window,
    }) ?? '[]',
  );
  // Each project's mentions are in order, but they come one project after the other.
  if (scope === undefined) keys.sort((a, b) => a - b);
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
