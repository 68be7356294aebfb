import type { Database } from '../../storage/database.js';
import { vectorsOfMessages } from '../../storage/message-vectors.js';
import type { PassageVector } from '../../storage/passage-vector.js';
import type { Span } from '../../text/strings.js';
import { similarityToPacked } from './vectors.js';

/** A text's passage that is nearest to the query. */
export interface Likeness extends Span {
  similarity: number;
}

/** Below this, a text that shares no word with the query is no hit. Unrelated texts are near 0. */
export const LEAST_SIMILARITY = 0.2;
/** Texts as near as this say the same thing. */
const FULL_SIMILARITY = 0.75;

/** On the scale of lexical scores, where 1 is a text that holds the whole query. */
export const scoreOfSimilarity = (similarity: number): number =>
  Math.min(1, Math.max(0, (similarity - LEAST_SIMILARITY) / (FULL_SIMILARITY - LEAST_SIMILARITY)));

export function nearestPassages<Row extends PassageVector, Key>(
  query: Float32Array,
  rows: Row[],
  keyOf: (row: Row) => Key,
): Map<Key, Likeness> {
  const nearest = new Map<Key, Likeness>();
  for (const row of rows) {
    const similarity = similarityToPacked(query, row.vector);
    if (similarity > (nearest.get(keyOf(row))?.similarity ?? -Infinity))
      nearest.set(keyOf(row), { start: row.start, end: row.end, similarity });
  }
  return nearest;
}

/** By pk. Tool output, and a message that still waits for its vectors, are left out. */
export const likenessOfMessages = (db: Database, query: Float32Array, messages: number[]): Map<number, Likeness> =>
  nearestPassages(query, vectorsOfMessages(db, messages), ({ message }) => message);
