import { sessionOfTurn } from '../text/turn-key.js';
import type { TermMatches } from './postings.js';

/** BM25 for each message that holds a term, and the best of these in each session. */
export class Scores {
  readonly turns: { turn: number; session: number; score: number }[] = [];
  readonly top: number;
  private readonly bySession = new Map<number, { top: number; turns: Map<number, { score: number }> }>();

  constructor(matches: TermMatches[]) {
    let top = 0;
    for (const { weight, postings } of matches) {
      for (const { turn, strength } of postings) top = Math.max(top, this.add(turn, weight * strength));
    }
    this.top = top;
  }

  private add(turn: number, gain: number): number {
    const session = sessionOfTurn(turn);
    let group = this.bySession.get(session);
    if (!group) {
      group = { top: 0, turns: new Map() };
      this.bySession.set(session, group);
    }
    // The low bits tell the turns of a session apart, and small integers are the fastest keys.
    let scored = group.turns.get(turn | 0);
    if (!scored) {
      const added = { turn, session, score: 0 };
      this.turns.push(added);
      group.turns.set(turn | 0, added);
      scored = added;
    }
    scored.score += gain;
    group.top = Math.max(group.top, scored.score);
    return scored.score;
  }

  /** As a share of the best score. */
  of(turn: number): number {
    return (this.bySession.get(sessionOfTurn(turn))?.turns.get(turn | 0)?.score ?? 0) / (this.top || 1);
  }

  /** As a share of the best score. */
  bestIn(session: number): number {
    return (this.bySession.get(session)?.top ?? 0) / (this.top || 1);
  }
}
