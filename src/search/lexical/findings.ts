import type { Turn } from '../../storage/search-index/turns.js';
import { type Period, periodsIn } from '../../text/periods.js';
import { contentTerms } from '../../text/search-terms.js';
import { best, sum } from '../../util/numbers.js';
import type { Query } from '../query.js';
import { lastYearOf, readTurns, saidDuring, turnsDuring, withNeighbours } from './candidates.js';
import type { Corpus } from './corpus.js';
import { Scores } from './scores.js';
import { countTerms, readMatches, type TermMatches } from './term-matches.js';

/** What the first stage of a search found, from which the second stage takes its signals. */
export interface Findings {
  corpus: Corpus;
  query: Query;
  matches: TermMatches[];
  /** Of all the query's terms, also those that no message holds. */
  queryWeight: number;
  scores: Scores;
  periods: Period[];
  namedSpeakers: string[];
  candidates: Turn[];
}

const MAX_TERMS_READ = 48;
/** How many mentions of those terms are read in all. */
const MENTION_BUDGET = 24_000;
/** More dates than this come from a pasted log, and say nothing about when to look. */
const MAX_PERIODS = 6;
const CANDIDATES = { best: 100, tool: 30, withNeighbours: 50, checkedForDate: 1000, withDate: 50 };

function candidatesOf(corpus: Corpus, query: Query, scores: Scores, periods: Period[], limit: number): Turn[] {
  const wanted = Math.max(CANDIDATES.best, limit);
  const ranked = scores.bestTurns(periods.length > 0 ? CANDIDATES.checkedForDate : wanted, false);
  const matching = ranked.slice(0, wanted);
  // Lesser matches from a time that the query names, and for a sentence also turns that may have none of its words.
  const dated = saidDuring(corpus, ranked.slice(wanted), periods).slice(0, CANDIDATES.withDate);
  const unmatched = query.isSentence
    ? [...withNeighbours(matching.slice(0, CANDIDATES.withNeighbours)), ...turnsDuring(corpus, periods)]
    : [];
  const toolOutput = scores.bestTurns(Math.max(CANDIDATES.tool, limit), true);
  return readTurns(corpus, [...matching, ...toolOutput, ...dated, ...unmatched]);
}

/** The first stage: BM25 over the index, which yields at least `limit` candidates if so many match. */
export function findCandidates(corpus: Corpus, query: Query, limit: number): Findings {
  const counts = countTerms(corpus, query.terms);
  const present = counts.filter(({ messages }) => messages > 0);
  const matches = readMatches(
    corpus,
    best(present, MAX_TERMS_READ, ({ weight }) => weight),
    MENTION_BUDGET,
  );
  const scores = new Scores(matches);
  const named = periodsIn(query.text, new Date(query.askedAt), lastYearOf(corpus));
  const periods = named.length > MAX_PERIODS ? [] : named;
  return {
    corpus,
    query,
    matches,
    queryWeight: sum(counts, ({ weight }) => weight),
    scores,
    periods,
    namedSpeakers: corpus.speakers.filter((name) => contentTerms(name).some((term) => query.terms.has(term))),
    candidates: candidatesOf(corpus, query, scores, periods, limit),
  };
}
