import type { Database } from '../../storage/database.js';
import { vectorsOfMessages } from '../../storage/message-vectors.js';
import type { PassageVector } from '../../storage/passage-vector.js';
import type { Span } from '../../text/strings.js';
import { groupBy } from '../../util/collections.js';
import { similarityToPacked } from './vectors.js';

/** The passage of a text that is nearest to the query, with its cosine similarity. */
export interface PassageSimilarity extends Span {
  similarity: number;
}

/** Below this, a text that shares no word with the query is no hit. Unrelated texts are near 0. */
export const LEAST_SIMILARITY = 0.2;
/** Texts as near as this say the same thing. */
const FULL_SIMILARITY = 0.75;

/** On the scale of lexical scores, where 1 is a text that holds the whole query. */
export const scoreOfSimilarity = (similarity: number): number =>
  Math.min(1, Math.max(0, (similarity - LEAST_SIMILARITY) / (FULL_SIMILARITY - LEAST_SIMILARITY)));

/** Undefined if there are no passages. */
export function nearestPassage(query: Float32Array, passages: PassageVector[]): PassageSimilarity | undefined {
  let nearest: PassageSimilarity | undefined;
  for (const { start, end, vector } of passages) {
    const similarity = similarityToPacked(query, vector);
    if (similarity > (nearest?.similarity ?? -Infinity)) nearest = { start, end, similarity };
  }
  return nearest;
}

/** By pk. Tool output, and a message that still waits for its vectors, are left out. */
export function similaritiesOfMessages(
  db: Database,
  query: Float32Array,
  messages: number[],
): Map<number, PassageSimilarity> {
  const byMessage = new Map<number, PassageSimilarity>();
  for (const [message, passages] of groupBy(vectorsOfMessages(db, messages), (row) => row.message)) {
    const nearest = nearestPassage(query, passages);
    if (nearest) byMessage.set(message, nearest);
  }
  return byMessage;
}
