import { sessionOfTurn } from '../../storage/search-index/keys.js';
import { most } from '../../util/numbers.js';
import { answerSignalsFor, type Reading } from '../lexical/answer-signals.js';
import { ANSWER_WEIGHTS } from '../lexical/answer-weights.js';
import { signalsFor } from '../lexical/signals.js';
import { WEIGHTS } from '../lexical/weights.js';
import { weightedSum } from '../points.js';
import type { Candidate, Pool } from './candidates.js';

/** Brings the points of the lexical stages to about the range of the other signals, so that the fit treats all alike. */
const POINTS_SCALE = 5;
/** How many turns back a near message still counts, and how much less with each turn. */
const LEAD_UP = { turns: 30, fading: 0.95 };

/** A turn's nearness is its similarity as a share of the best one, since the absolute values depend on the model and the query. */
function nearnessIn({ similarities }: Pool) {
  const top = most(similarities.values(), ({ similarity }) => similarity) || 1;
  const of = (turn: number): number | undefined => {
    const found = similarities.get(turn);
    return found && Math.max(0, found.similarity) / top;
  };
  const sessions = new Map<number, number>();
  for (const turn of similarities.keys())
    sessions.set(sessionOfTurn(turn), Math.max(sessions.get(sessionOfTurn(turn)) ?? 0, of(turn) ?? 0));
  const leadingUpTo = (turn: number): number => {
    let nearest = 0;
    for (let back = 1; back <= LEAD_UP.turns; back++)
      nearest = Math.max(nearest, (of(turn - back) ?? 0) * LEAD_UP.fading ** back);
    return nearest;
  };
  return { of, leadingUpTo, ofSession: (turn: number): number => sessions.get(sessionOfTurn(turn)) ?? 0 };
}

/** Returns the function that measures any candidate, as a message in a chat. */
export function chatSignalsFor(pool: Pool) {
  const lexicalOf = signalsFor(pool.findings);
  const nearness = nearnessIn(pool);
  return ({ item }: Candidate) => {
    const lexical = lexicalOf(item);
    // For a text with no vector, its share of the query's terms stands in.
    const near = nearness.of(item.turn) ?? lexical.coverage;
    return {
      words: weightedSum(lexical, WEIGHTS) / POINTS_SCALE,
      // These are part of `words` too. They overlap with nearness, so the fit may give them negative weights.
      match: lexical.match,
      coverage: lexical.coverage,
      sessionBest: lexical.sessionBest,
      sessionTopic: lexical.sessionTopic,
      byPerson: lexical.byPerson,
      longer: lexical.longer,
      shorter: lexical.shorter,
      near,
      previousNear: nearness.of(item.turn - 1) ?? near,
      nextNear: nearness.of(item.turn + 1) ?? near,
      sessionNear: Math.max(near, nearness.ofSession(item.turn)),
    };
  };
}

/** Returns the function that measures how well a message from work answers. */
export function workSignalsFor(pool: Pool) {
  const lexicalOf = answerSignalsFor(pool.findings);
  const nearness = nearnessIn(pool);
  return (reading: Reading) => {
    const { turn } = reading.item;
    const lexical = lexicalOf(reading);
    const near = nearness.of(turn) ?? lexical.held;
    return {
      words: weightedSum(lexical, ANSWER_WEIGHTS) / POINTS_SCALE,
      match: lexical.match,
      length: lexical.length,
      byPerson: lexical.byPerson,
      near,
      leadUpNear: nearness.leadingUpTo(turn),
      sessionNear: Math.max(near, nearness.ofSession(turn)),
    };
  };
}

export type ChatSignals = ReturnType<ReturnType<typeof chatSignalsFor>>;
export type WorkSignals = ReturnType<ReturnType<typeof workSignalsFor>>;
