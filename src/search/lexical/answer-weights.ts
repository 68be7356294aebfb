import type { AnswerSignals } from './answer-signals.js';

/** Written by bench/recall/fit-answers.ts. */
export const ANSWER_WEIGHTS: AnswerSignals = {
  match: 0.58,
  leadUp: 1.61,
  sessionBest: 3.09,
  held: 1.59,
  exchangeHolds: 0.49,
  requestMatches: 0.76,
  byPerson: 0.28,
  toolCall: 0.22,
  toolResult: -0.48,
  closes: 0.62,
  length: 1.7,
  overlong: -1.21,
  givesReason: 0.21,
  tellsWhy: 0.49,
  tellsHow: 0.32,
  asks: -1.53,
};
