import { isToolTurn } from '../storage/search-index/keys.js';
import type { Turn } from '../storage/search-index/turns.js';
import { most, sum } from '../util/numbers.js';
import type { Reading } from './lexical/answer-signals.js';
import { putConclusionsFirst } from './lexical/answers.js';
import { demoteToolOutput, readMessage, termWeightsOf } from './lexical/message-search.js';
import type { Hit } from './search.js';
import type { Candidate, Pool } from './vector/candidates.js';
import { chatSignalsFor, weigh, workSignalsFor } from './vector/fusion-signals.js';
import { FUSION_WEIGHTS } from './vector/fusion-weights.js';
import { scoreOfSimilarity } from './vector/likeness.js';
import { passageToShow } from './vector/nearest-passage.js';

/** A message this many points behind the best has a third of its score, as in the lexical search. */
export const SCORE_FALL = 4;
const EXACT_GAP = 0.1;
const NEARLY_ALL = 0.99;

export function readCandidate({ findings, likeness }: Pool, { item }: Candidate): Reading | undefined {
  const message = readMessage(findings.corpus, item);
  if (!message) return undefined;
  return { item, message, passage: passageToShow(message.text, termWeightsOf(findings), likeness.get(item.turn)) };
}

/**
 * The first lexical hits that nearness must not displace: those that hold every one of a few keywords, and tool output
 * that holds all of a pasted error. The weights were fitted to questions, and know nothing of either.
 */
function exactHits({ findings: { query, matches, queryWeight }, lexical }: Pool): number {
  const isExact = ({ turn }: Turn): boolean =>
    (!query.isSentence || isToolTurn(turn)) &&
    sum(matches, ({ weight, postings }) => (postings.scoreOf(turn) ? weight : 0)) >= NEARLY_ALL * queryWeight;
  const firstOther = lexical.findIndex(({ item }) => !isExact(item));
  return firstOther < 0 ? lexical.length : firstOther;
}

function bestFirst<Entry extends Candidate & { points: number }>(pool: Pool, entries: Entry[]): Entry[] {
  demoteToolOutput(pool.findings, entries);
  const [exact, top] = [exactHits(pool), most(entries, ({ points }) => points)];
  for (const entry of entries) if (entry.place < exact) entry.points = top + EXACT_GAP * (exact - entry.place);
  return entries.sort((a, b) => b.points - a.points || b.item.saidAt - a.item.saidAt);
}

function orderWork(pool: Pool, weights: typeof FUSION_WEIGHTS.work) {
  const signalsOf = workSignalsFor(pool);
  const entries = pool.candidates.flatMap((candidate) => {
    const reading = candidate.isWork && readCandidate(pool, candidate);
    return reading ? { ...candidate, reading, points: weigh(signalsOf(reading), weights) } : [];
  });
  putConclusionsFirst(pool.findings, entries);
  return bestFirst(pool, entries);
}

/**
 * Ranks the messages that words or vectors found. As in the lexical search, all are ranked as in a chat, and then those
 * from work are ordered again among the places that they hold.
 */
export function fuse(pool: Pool, limit: number, weights = FUSION_WEIGHTS): Hit[] {
  const signalsOf = chatSignalsFor(pool);
  const places = bestFirst(
    pool,
    pool.candidates.map((candidate) => ({ ...candidate, points: weigh(signalsOf(candidate), weights.chat) })),
  );
  const work = orderWork(pool, weights.work);
  const topPoints = places[0]?.points ?? 0;
  const topScore = Math.max(
    pool.lexical[0]?.score ?? 0,
    most(pool.likeness.values(), ({ similarity }) => scoreOfSimilarity(similarity)),
  );
  return places.slice(0, limit).flatMap((place): Hit[] => {
    const chosen = place.isWork ? work.shift() : { ...place, reading: readCandidate(pool, place) };
    if (!chosen?.reading) return [];
    const { copies, reading } = chosen;
    const { role: _, ...source } = reading.message;
    const score = topScore * Math.exp((place.points - topPoints) / SCORE_FALL);
    return [{ kind: 'message', ...source, ...(copies > 0 && { copies }), score, text: reading.passage.text }];
  });
}
