import { type FoundMessage, messageByKey } from '../../storage/messages/search-hits.js';
import { isToolTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { sum } from '../../util/numbers.js';
import { byPoints, type RankedTurn, relativeScore, weightedSum } from '../points.js';
import type { Corpus } from './corpus.js';
import type { Findings } from './findings.js';
import type { Ranked } from './memory-search.js';
import { signalsFor } from './signals.js';
import { WEIGHTS } from './weights.js';

const LEAST_COVERAGE = 0.1;
/** In points. */
const TOOL_GAP = 0.1;

/** The total weight of the query's terms that a message holds. */
export const weightHeldBy = ({ matches }: Findings, { turn }: Turn): number =>
  sum(matches, ({ weight, postings }) => (postings.scoreOf(turn) ? weight : 0));

/**
 * Puts tool output behind each message of a person that holds as much of the query. It is a rule and not a weight,
 * since an error that only a tool printed must still come before talk that shares a common word with it.
 */
export function demoteToolOutput(findings: Findings, ranked: RankedTurn[]): void {
  const toolOutput = ranked.filter(({ item }) => isToolTurn(item.turn));
  if (toolOutput.length === 0) return;
  const said = ranked
    .filter(({ item }) => item.byPerson)
    .map(({ item, points }) => ({ points, held: weightHeldBy(findings, item) }));
  for (const output of toolOutput) {
    const held = weightHeldBy(findings, output.item);
    const ahead = said.filter((message) => message.held >= held).map(({ points }) => points - TOOL_GAP);
    output.points = Math.min(output.points, ...ahead);
  }
}

/** The second stage: ranks the candidates by their signals. The top score is the share of the query that was matched, as for a note. */
export function rankCandidates(findings: Findings): Ranked<Turn>[] {
  const signalsOf = signalsFor(findings);
  const ranked = findings.candidates.map((item) => ({ item, points: weightedSum(signalsOf(item), WEIGHTS) }));
  demoteToolOutput(findings, ranked);
  ranked.sort(byPoints);
  const coverage = Math.min(1, Math.max(LEAST_COVERAGE, findings.scores.top / (findings.queryWeight || 1)));
  const top = ranked[0]?.points ?? 0;
  return ranked.map(({ item, points }) => ({ item, score: coverage * relativeScore(points, top) }));
}

export const termWeightsOf = ({ matches }: Findings): Map<string, number> =>
  new Map(matches.map(({ term, weight }) => [term, weight]));

/** Undefined for a message of another project, which can match since the index knows a project only by a short hash. */
export function readMessage({ db, project }: Corpus, { message }: Turn): FoundMessage | undefined {
  const found = messageByKey(db, message);
  return project === undefined || found?.project === project ? found : undefined;
}
