import { isToolTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { unique } from '../../util/collections.js';
import { passageOf } from '../passage.js';
import { byPoints, type RankedTurn, weightedSum } from '../points.js';
import { type AnswerSignals, answerSignalsFor, type Reading } from './answer-signals.js';
import { ANSWER_WEIGHTS } from './answer-weights.js';
import { readTurns } from './candidates.js';
import { collapseCopies } from './copies.js';
import { exchangeAt, settlingExchange, workSessionTest } from './exchanges.js';
import type { Findings } from './findings.js';
import { demoteToolOutput, rankCandidates, readMessage, termWeightsOf } from './message-search.js';

/** Of the best messages from work: how many have their text read, and how many bring their replies along. */
const SHORTLIST = { best: 30, withReplies: 10 };
/** In points. */
const CONCLUSION_GAP = 0.01;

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

/** Ranks the candidates and drops copies. Then it reads the text of the best messages from work, and of their replies. */
export function shortlist(findings: Findings) {
  const { corpus, query } = findings;
  const isWork = workSessionTest(corpus.db);
  const ranked = collapseCopies(corpus.db, rankCandidates(findings), isWork);
  const work = ranked.filter(({ item }) => isWork(item));
  const leads = query.isSentence ? work.slice(0, SHORTLIST.withReplies) : [];
  const replies = readTurns(corpus, unique(leads.flatMap(({ item }) => repliesAfter(findings, item))));
  const listed = [...work.slice(0, SHORTLIST.best).map(({ item }) => item), ...replies].map((item) => ({ item }));
  const weights = termWeightsOf(findings);
  const readings = collapseCopies(corpus.db, listed, isWork).flatMap(({ item }): Reading[] => {
    const message = readMessage(corpus, item);
    return message ? [{ item, message, passage: passageOf(message.text, weights) }] : [];
  });
  return { ranked, isWork, readings };
}

/**
 * Lifts the reply that settled a request above two kinds of earlier replies: a try that the person said did not help,
 * and an intermediate step that has none of the query's words.
 */
export function putConclusionsFirst({ corpus: { db }, scores }: Findings, ranked: RankedTurn[]): void {
  for (const { item, points } of ranked.filter(({ item }) => !item.byPerson && !isToolTurn(item.turn))) {
    const exchange = exchangeAt(db, item.turn);
    const settled = exchange && settlingExchange(db, exchange);
    if (settled === exchange && scores.of(item.turn) > 0) continue;
    const conclusion = ranked.find((other) => other.item !== item && other.item.turn === settled?.last);
    if (conclusion) conclusion.points = Math.max(conclusion.points, points + CONCLUSION_GAP);
  }
}

/** Best first. */
function orderReadings(findings: Findings, readings: Reading[], weights: AnswerSignals): Turn[] {
  const signalsOf = answerSignalsFor(findings);
  const ranked = readings.map((reading) => ({ item: reading.item, points: weightedSum(signalsOf(reading), weights) }));
  putConclusionsFirst(findings, ranked);
  demoteToolOutput(findings, ranked);
  return ranked.sort(byPoints).map(({ item }) => item);
}

/**
 * The third stage. In a chat, what the person said is usually the answer. In a work session it is the question, and the
 * agent's reply is the answer. So messages from work are read and reordered. They take over each other's positions and
 * scores, and messages from chats stay where they are.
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
