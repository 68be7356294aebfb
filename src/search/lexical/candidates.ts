import {
  findTurns,
  type Turn,
  timeOfNewestTurn,
  timesOfTurns,
  turnsTypedBetween,
} from '../../storage/search-index/turns.js';
import { isDuring, type Period } from '../../text/periods.js';
import { DAY } from '../../util/time.js';
import type { Corpus } from './corpus.js';

const NEIGHBOURS = [-2, -1, 0, 1, 2];
const TURNS_PER_PERIOD = 100;

export const withNeighbours = (turns: number[]): number[] =>
  turns.flatMap((turn) => NEIGHBOURS.map((step) => turn + step));

/** What people said in these periods or on the day after, which may share no word with the query. */
export const turnsDuring = ({ db, scopes }: Corpus, periods: Period[]): number[] =>
  periods.flatMap(({ from, to }) => turnsTypedBetween(db, scopes, from, to + DAY, TURNS_PER_PERIOD));

/** Those of the turns that were said in one of the periods, in the order given. */
export function saidDuring({ db }: Corpus, turns: number[], periods: Period[]): number[] {
  const times = timesOfTurns(db, turns);
  return turns.filter((_, at) => isDuring(periods, times[at] ?? 0));
}

/** Those of the turns that exist and were said within the corpus's window. */
export function readTurns({ db, window }: Corpus, turns: number[]): Turn[] {
  const rows = findTurns(db, turns);
  return window ? rows.filter(({ saidAt }) => saidAt >= window.since && saidAt <= window.until) : rows;
}

/** The year of the newest message, which is the year of a date that a query gives without one. */
export const lastYearOf = ({ db, scopes }: Corpus): number => new Date(timeOfNewestTurn(db, scopes) ?? 0).getFullYear();
