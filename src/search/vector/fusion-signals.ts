import { sessionOfTurn } from '../../storage/search-index/keys.js';
import { most, sum } from '../../util/numbers.js';
import { answerSignalsFor, type Reading } from '../lexical/answer-signals.js';
import { ANSWER_WEIGHTS } from '../lexical/answer-weights.js';
import { signalsFor } from '../lexical/signals.js';
import { WEIGHTS } from '../lexical/weights.js';
import type { Candidate, Pool } from './candidates.js';

/** Brings the points of the lexical stages to about the range of the other signals, so that the fit treats all alike. */
const POINTS_SCALE = 5;
/** How many turns back a near message still counts, and how much less with each turn. */
const LEAD_UP = { turns: 30, fading: 0.95 };

export const weigh = <Name extends string>(signals: Record<Name, number>, weights: Record<Name, number>): number =>
  sum(Object.keys(weights) as Name[], (name) => weights[name] * signals[name]);

/** Similarities count as shares of the best one, since how high they run depends on the model and the query. */
function nearnessIn({ likeness }: Pool) {
  const top = most(likeness.values(), ({ similarity }) => similarity) || 1;
  const of = (turn: number): number | undefined => {
    const found = likeness.get(turn);
    return found && Math.max(0, found.similarity) / top;
  };
  const sessions = new Map<number, number>();
  for (const turn of likeness.keys())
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
  const [lexicalOf, nearness] = [signalsFor(pool.findings), nearnessIn(pool)];
  return ({ item }: Candidate) => {
    const lexical = lexicalOf(item);
    // A text with no vector is taken to be as near as its words say.
    const near = nearness.of(item.turn) ?? lexical.coverage;
    return {
      words: weigh(lexical, WEIGHTS) / POINTS_SCALE,
      // Nearness says much of what these say, so the fit may take some of their weight back.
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
  const [lexicalOf, nearness] = [answerSignalsFor(pool.findings), nearnessIn(pool)];
  return (reading: Reading) => {
    const { turn } = reading.item;
    const lexical = lexicalOf(reading);
    const near = nearness.of(turn) ?? lexical.held;
    return {
      words: weigh(lexical, ANSWER_WEIGHTS) / POINTS_SCALE,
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
