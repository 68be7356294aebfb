import { isToolTurn } from '../storage/search-index/keys.js';
import type { Turn } from '../storage/search-index/turns.js';
import { most } from '../util/numbers.js';
import type { Reading } from './lexical/answer-signals.js';
import { putConclusionsFirst } from './lexical/answers.js';
import { demoteToolOutput, readMessage, termWeightsOf, weightHeldBy } from './lexical/message-search.js';
import { byPoints, relativeScore, weightedSum } from './points.js';
import type { Hit } from './search.js';
import type { Candidate, Pool } from './vector/candidates.js';
import { chatSignalsFor, workSignalsFor } from './vector/fusion-signals.js';
import { FUSION_WEIGHTS } from './vector/fusion-weights.js';
import { passageToShow } from './vector/nearest-passage.js';
import { scoreOfSimilarity } from './vector/similarity.js';

/** In points. */
const EXACT_GAP = 0.1;
/** The share of the query's weight that an exact hit holds. It is under 1 to allow for rounding. */
const EXACT_SHARE = 0.99;

export function readCandidate({ findings, similarities }: Pool, { item }: Candidate): Reading | undefined {
  const message = readMessage(findings.corpus, item);
  if (!message) return undefined;
  return { item, message, passage: passageToShow(message.text, termWeightsOf(findings), similarities.get(item.turn)) };
}

/**
 * How many of the first lexical hits keep their positions whatever the vectors say: those that hold every one of a few
 * keywords, and tool output that holds all of a pasted error. The weights were fitted to questions, and suit neither.
 */
function countExactHits({ findings, lexical }: Pool): number {
  const isExact = (item: Turn): boolean =>
    (!findings.query.isSentence || isToolTurn(item.turn)) &&
    weightHeldBy(findings, item) >= EXACT_SHARE * findings.queryWeight;
  const firstOther = lexical.findIndex(({ item }) => !isExact(item));
  return firstOther < 0 ? lexical.length : firstOther;
}

function bestFirst<Entry extends Candidate & { points: number }>(pool: Pool, entries: Entry[]): Entry[] {
  demoteToolOutput(pool.findings, entries);
  const exactHits = countExactHits(pool);
  const topPoints = most(entries, ({ points }) => points);
  for (const entry of entries)
    if (entry.lexicalRank < exactHits) entry.points = topPoints + EXACT_GAP * (exactHits - entry.lexicalRank);
  return entries.sort(byPoints);
}

function orderWork(pool: Pool, weights: typeof FUSION_WEIGHTS.work) {
  const signalsOf = workSignalsFor(pool);
  const entries = pool.candidates.flatMap((candidate) => {
    const reading = candidate.isWork && readCandidate(pool, candidate);
    return reading ? { ...candidate, reading, points: weightedSum(signalsOf(reading), weights) } : [];
  });
  putConclusionsFirst(pool.findings, entries);
  return bestFirst(pool, entries);
}

/**
 * Ranks the messages that words or vectors found. As in the lexical search, all are ranked as in a chat, and then those
 * from work are reordered among their own positions.
 */
export function fuse(pool: Pool, limit: number, weights = FUSION_WEIGHTS): Hit[] {
  const signalsOf = chatSignalsFor(pool);
  const ranked = bestFirst(
    pool,
    pool.candidates.map((candidate) => ({ ...candidate, points: weightedSum(signalsOf(candidate), weights.chat) })),
  );
  const work = orderWork(pool, weights.work);
  const topPoints = ranked[0]?.points ?? 0;
  const topScore = Math.max(
    pool.lexical[0]?.score ?? 0,
    most(pool.similarities.values(), ({ similarity }) => scoreOfSimilarity(similarity)),
  );
  return ranked.slice(0, limit).flatMap((entry): Hit[] => {
    const chosen = entry.isWork ? work.shift() : { ...entry, reading: readCandidate(pool, entry) };
    if (!chosen?.reading) return [];
    const { copies, reading } = chosen;
    const { role: _, ...source } = reading.message;
    const score = topScore * relativeScore(entry.points, topPoints);
    return [{ kind: 'message', ...source, ...(copies > 0 && { copies }), score, text: reading.passage.text }];
  });
}
