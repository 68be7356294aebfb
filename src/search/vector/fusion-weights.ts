import type { ChatSignals, WorkSignals } from './fusion-signals.js';

/** Written by bench/embeddings/fit.ts. One set of weights serves every model. */
export const FUSION_WEIGHTS: { chat: ChatSignals; work: WorkSignals } = {
  chat: {
    words: 4.37,
    match: -1.59,
    coverage: 0.47,
    sessionBest: -0.6,
    sessionTopic: -0.24,
    byPerson: 0.01,
    longer: -0.03,
    shorter: 0.02,
    near: 2.17,
    previousNear: 0.12,
    nextNear: 0.07,
    sessionNear: 1.48,
  },
  work: {
    words: 4.04,
    match: -0.51,
    length: 1.93,
    byPerson: 0.01,
    near: 1.63,
    leadUpNear: 0.79,
    sessionNear: 1.64,
  },
};
