import type { Database } from '../database.js';
import { KEYS_PER_TURN } from './keys.js';
import type { TimeWindow } from './turns.js';
import { entryRangeOf } from './write.js';

// Reads the full-text index through its vocabulary tables. A `scope` of undefined stands for every scope.

export interface TermFrequency {
  /** How many messages hold the term, and how often it occurs in them all. */
  messages: number;
  mentions: number;
}

export const termFrequency = (db: Database, term: string, scope: string | undefined): TermFrequency =>
  db.get(
    'SELECT total(doc) AS messages, total(cnt) AS mentions FROM search_counts WHERE term BETWEEN ? AND ?',
    ...entryRangeOf(term, scope),
  ) ?? { messages: 0, mentions: 0 };

const MENTIONS = 'SELECT doc FROM search_places WHERE term BETWEEN :from AND :to';
// The range of turns spares most mentions the look-up of their time.
const IN_WINDOW = `AND CASE WHEN doc / ${KEYS_PER_TURN} BETWEEN :firstTurn AND :lastTurn
  THEN (SELECT saidAt FROM turns WHERE turn = doc / ${KEYS_PER_TURN}) BETWEEN :since AND :until END`;

/** The key of a message for each of a term's first `limit` mentions, in ascending order. */
export function mentionKeys(
  db: Database,
  term: string,
  { scope, window, limit }: { scope: string | undefined; window: TimeWindow | undefined; limit: number },
): number[] {
  const [from, to] = entryRangeOf(term, scope);
  // One JSON text crosses into JavaScript many times faster than one row for each mention.
  const sql = `SELECT json_group_array(doc) FROM (${MENTIONS} ${window ? IN_WINDOW : ''} LIMIT :limit)`;
  const keys: number[] = JSON.parse(db.value<string>(sql, { from, to, limit, ...window }) ?? '[]');
  // Each scope's mentions are in order, but they come one scope after the other.
  return scope === undefined ? keys.sort((a, b) => a - b) : keys;
}
