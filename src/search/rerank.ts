import { SCORE_FALL } from './fuse.js';
import type { Hit } from './search.js';

export const RERANKED_HITS = 20;
/** What a point of the cross-encoder's score counts beside a point of the fusion. */
export const RERANKER_WEIGHT = 0.1;

export const passageFor = ({ speaker, text }: Hit): string => (speaker ? `${speaker}: ${text}` : text);

/** Orders again the first hits, which have `scores`. Each place keeps its score, so the rest of the list stays in order. */
export function rerank(hits: Hit[], scores: number[], weight = RERANKER_WEIGHT): Hit[] {
  const reordered = hits
    .slice(0, scores.length)
    .map((hit, at) => ({ hit, points: SCORE_FALL * Math.log(hit.score) + weight * (scores[at] ?? 0) }))
    .sort((a, b) => b.points - a.points);
  return hits.map((hit, at) => ({ ...(reordered[at]?.hit ?? hit), score: hit.score }));
}
