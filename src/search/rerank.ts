import { pointsOfScore } from './points.js';
import type { Hit } from './search.js';

export const RERANKED_HITS = 20;
/** How many points of the fusion one unit of the cross-encoder's score is worth. */
const RERANKER_WEIGHT = 0.1;

export const passageFor = ({ speaker, text }: Hit): string => (speaker ? `${speaker}: ${text}` : text);

/** Reorders the first hits, one for each of `scores`. Each position keeps its old score, so the list stays sorted. */
export function rerank(hits: Hit[], scores: number[], weight = RERANKER_WEIGHT): Hit[] {
  const reordered = hits
    .slice(0, scores.length)
    .map((hit, at) => ({ hit, points: pointsOfScore(hit.score) + weight * (scores[at] ?? 0) }))
    .sort((a, b) => b.points - a.points);
  return hits.map((hit, at) => ({ ...(reordered[at]?.hit ?? hit), score: hit.score }));
}
