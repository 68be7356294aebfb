import { isToolTurn, sessionOfTurn } from '../../storage/search-index/keys.js';
import { best, most } from '../../util/numbers.js';
import { Postings } from './postings.js';
import type { TermMatches } from './term-matches.js';

const SESSION_SHARE = 0.5;

/** BM25 for each message that holds a term. */
export class Scores {
  readonly top: number;
  private readonly all: Postings;
  private readonly topBySession = new Map<number, number>();

  constructor(matches: TermMatches[]) {
    this.all = Postings.merge(matches.map(({ postings }) => postings));
    for (let at = 0; at < this.all.length; at++) {
      const session = sessionOfTurn(this.all.turnAt(at));
      const score = this.all.scoreAt(at);
      if (score > (this.topBySession.get(session) ?? 0)) this.topBySession.set(session, score);
    }
    this.top = most(this.topBySession.values(), (score) => score);
  }

  /** As a share of the best score. */
  of(turn: number): number {
    return this.all.scoreOf(turn) / (this.top || 1);
  }

  /** The best score in the session of a turn, as a share of the best of all. */
  ofSession(turn: number): number {
    return (this.topBySession.get(sessionOfTurn(turn)) ?? 0) / (this.top || 1);
  }

  /** The turns that match best, among tool output or among the rest. A good match in the same session counts too. */
  bestTurns(count: number, isTool: boolean): number[] {
    const { all, top } = this;
    const priorityOf = (at: number): number => {
      const turn = all.turnAt(at);
      if (isToolTurn(turn) !== isTool) return Number.NEGATIVE_INFINITY;
      return all.scoreAt(at) / top + SESSION_SHARE * this.ofSession(turn);
    };
    return best(new Array(all.length).keys(), count, priorityOf).map((at) => all.turnAt(at));
  }
}
