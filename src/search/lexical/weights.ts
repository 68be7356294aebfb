import type { Signals } from './signals.js';

/** Written by bench/recall/fit.ts. One set of weights serves all data. */
export const WEIGHTS: Signals = {
  match: 1.26,
  coverage: 2.31,
  nearby: 2.23,
  leadUp: 0.61,
  answersMatch: 1.65,
  replyMatches: 0.76,
  sessionBest: 1.09,
  sessionTopic: 1.41,
  namedSpeaker: 1.92,
  inPeriod: 2.91,
  afterPeriod: 2.67,
  byPerson: 1.49,
  early: 1.39,
  longer: 0.25,
  shorter: 0.61,
  aboutSelf: 0.72,
  instructs: 0.52,
  tellsWhen: 1.35,
  tellsName: 0.78,
};
