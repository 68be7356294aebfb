import { type FoundMessage, messageByKey } from '../../storage/messages/search-hits.js';
import { isToolTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { sum } from '../../util/numbers.js';
import type { Corpus } from './corpus.js';
import type { Findings } from './findings.js';
import type { Ranked } from './memory-search.js';
import { type Signals, signalsFor } from './signals.js';
import { WEIGHTS } from './weights.js';

export type { FoundMessage } from '../../storage/messages/search-hits.js'; // MOVED

const WEIGHED = Object.entries(WEIGHTS) as [keyof Signals, number][];
/** A message this many points behind the best has a third of its score. */
const SCORE_FALL = 4;
const LEAST_COVERAGE = 0.1;
const TOOL_GAP = 0.1;

/**
 * Puts tool output behind each message of a person that holds as much of the query. It is a rule and not a weight,
 * since an error that only a tool printed must still come before talk that shares a common word with it.
 */
export function demoteToolOutput({ matches }: Findings, ranked: { item: Turn; points: number }[]): void {
  const toolOutput = ranked.filter(({ item }) => isToolTurn(item.turn));
  if (toolOutput.length === 0) return;
  const heldBy = ({ turn }: Turn): number =>
    sum(matches, ({ weight, postings }) => (postings.scoreOf(turn) ? weight : 0));
  const said = ranked.filter(({ item }) => item.byPerson).map(({ item, points }) => ({ points, held: heldBy(item) }));
  for (const output of toolOutput) {
    const held = heldBy(output.item);
    const ahead = said.filter((message) => message.held >= held).map(({ points }) => points - TOOL_GAP);
    output.points = Math.min(output.points, ...ahead);
  }
}

/** The second stage. The best message scores by how much of the query is matched, as a note does. */
export function rerank(findings: Findings): Ranked<Turn>[] {
  const signalsOf = signalsFor(findings);
  const ranked = findings.candidates.map((item) => {
    const signals = signalsOf(item);
    return { item, points: sum(WEIGHED, ([name, weight]) => weight * signals[name]) };
  });
  demoteToolOutput(findings, ranked);
  ranked.sort((a, b) => b.points - a.points || b.item.saidAt - a.item.saidAt);
  const coverage = Math.min(1, Math.max(LEAST_COVERAGE, findings.scores.top / (findings.queryWeight || 1)));
  const top = ranked[0]?.points ?? 0;
  return ranked.map(({ item, points }) => ({ item, score: coverage * Math.exp((points - top) / SCORE_FALL) }));
}

export const termWeightsOf = ({ matches }: Findings): Map<string, number> =>
  new Map(matches.map(({ term, weight }) => [term, weight]));

/** Checks the project itself, since the index knows it only by a short hash. */
export function readMessage({ db, project }: Corpus, { message }: Turn): FoundMessage | undefined {
  const found = messageByKey(db, message);
  return project === undefined || found?.project === project ? found : undefined;
}
