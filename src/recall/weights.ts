import type { Signals } from './signals.js';

/** Written by bench/recall/fit.ts. One set of weights serves all data. */
export const WEIGHTS: Signals = {
  match: 1.36,
  coverage: 2.45,
  bringsUp: -0.03,
  nearby: 2.25,
  leadUp: 0.53,
  answersMatch: 1.66,
  followsMatch: 0.03,
  replyMatches: 0.67,
  sessionBest: 1.06,
  sessionTopic: 1.4,
  namedSpeaker: 1.89,
  inPeriod: 2.91,
  afterPeriod: 2.69,
  byPerson: 0.95,
  early: 1.4,
  longer: 0.3,
  shorter: 0.68,
  aboutSelf: 0.71,
  instructs: 0.49,
  tellsWhen: 1.36,
  tellsName: 0.83,
};
