import { isToolTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { unique } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';
import { passageOf } from '../passage.js';
import { type AnswerSignals, answerSignalsFor, type Reading } from './answer-signals.js';
import { ANSWER_WEIGHTS } from './answer-weights.js';
import { readTurns } from './candidates.js';
import { collapseCopies } from './copies.js';
import { exchangeAt, settlingExchange, workSessionTest } from './exchanges.js';
import type { Findings } from './findings.js';
import { demoteToolOutput, readMessage, rerank, termWeightsOf } from './message-search.js';

const READ = { best: 30, withReplies: 10 };
const GUESS_GAP = 0.01;

export interface Answer {
  item: Turn;
  score: number;
  copies: number;
}

/** The last reply to a turn, the one that settled it, and the last reply to what the person said next. */
export function repliesAfter({ corpus: { db } }: Findings, { turn }: Turn): number[] {
  const exchange = isToolTurn(turn) ? undefined : exchangeAt(db, turn);
  if (!exchange) return [];
  return [exchange, settlingExchange(db, exchange), exchangeAt(db, exchange.last + 1)].flatMap((each) =>
    each && each.last > each.first ? each.last : [],
  );
}

/** The second stage's ranking without copies, and the readings of its best messages from work and of their replies. */
export function shortlist(findings: Findings) {
  const { corpus, query } = findings;
  const isWork = workSessionTest(corpus.db);
  const ranked = collapseCopies(corpus.db, rerank(findings), isWork);
  const work = ranked.filter(({ item }) => isWork(item));
  const leads = query.isSentence ? work.slice(0, READ.withReplies) : [];
  const replies = readTurns(corpus, unique(leads.flatMap(({ item }) => repliesAfter(findings, item))));
  const listed = [...work.slice(0, READ.best).map(({ item }) => item), ...replies].map((item) => ({ item }));
  const weights = termWeightsOf(findings);
  const readings = collapseCopies(corpus.db, listed, isWork).flatMap(({ item }): Reading[] => {
    const message = readMessage(corpus, item);
    return message ? [{ item, message, passage: passageOf(message.text, weights) }] : [];
  });
  return { ranked, isWork, readings };
}

/**
 * The reply that settled a request goes before a try that the person said did not help, and before the steps on the way
 * that have none of the query's words.
 */
export function putConclusionsFirst(
  { corpus: { db }, scores }: Findings,
  ranked: { item: Turn; points: number }[],
): void {
  for (const { item, points } of ranked.filter(({ item }) => !item.byPerson && !isToolTurn(item.turn))) {
    const exchange = exchangeAt(db, item.turn);
    const settled = exchange && settlingExchange(db, exchange);
    if (settled === exchange && scores.of(item.turn) > 0) continue;
    const conclusion = ranked.find((other) => other.item !== item && other.item.turn === settled?.last);
    if (conclusion) conclusion.points = Math.max(conclusion.points, points + GUESS_GAP);
  }
}

/** Best first. */
function orderReadings(findings: Findings, readings: Reading[], weights: AnswerSignals): Turn[] {
  const signalsOf = answerSignalsFor(findings);
  const weighed = Object.entries(weights) as [keyof AnswerSignals, number][];
  const ranked = readings.map((reading) => {
    const signals = signalsOf(reading);
    return { item: reading.item, points: sum(weighed, ([name, weight]) => weight * signals[name]) };
  });
  putConclusionsFirst(findings, ranked);
  demoteToolOutput(findings, ranked);
  return ranked.sort((a, b) => b.points - a.points || b.item.saidAt - a.item.saidAt).map(({ item }) => item);
}

/**
 * The third stage. In a chat, what the person said is the answer. In work it is the question, so messages from work
 * are read, and ordered again among the places and scores that they held.
 */
export function rankAnswers(findings: Findings, weights = ANSWER_WEIGHTS): Answer[] {
  const { ranked, isWork, readings } = shortlist(findings);
  const read = orderReadings(findings, readings, weights);
  const work = [...read, ...ranked.map(({ item }) => item).filter(isWork)].map((item) => ({ item }));
  const queue = collapseCopies(findings.corpus.db, work, isWork).map(({ item }) => item);
  const copies = new Map(ranked.map(({ item, copies }) => [item.turn, copies]));
  const answer = (item: Turn, score: number): Answer => ({ item, score, copies: copies.get(item.turn) ?? 0 });
  const placed = ranked.map(({ item, score }) => answer(isWork(item) ? (queue.shift() ?? item) : item, score));
  return [...placed, ...queue.map((item) => answer(item, placed.at(-1)?.score ?? 0))];
}
