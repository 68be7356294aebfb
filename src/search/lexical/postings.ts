/** Turns in ascending order, each with a score. They are two flat arrays, since a search makes tens of thousands. */
export class Postings {
  length = 0;
  private readonly turns: Float64Array;
  private readonly scores: Float64Array;

  constructor(capacity: number) {
    this.turns = new Float64Array(capacity);
    this.scores = new Float64Array(capacity);
  }

  /** One list of all the turns, with the sum of their scores. */
  static merge(lists: Postings[]): Postings {
    if (lists.length <= 1) return lists[0] ?? new Postings(0);
    const half = lists.length >> 1;
    const a = Postings.merge(lists.slice(0, half));
    const b = Postings.merge(lists.slice(half));
    const merged = new Postings(a.length + b.length);
    for (let inA = 0, inB = 0; inA < a.length || inB < b.length; ) {
      const turn = Math.min(a.turnAt(inA), b.turnAt(inB));
      let score = 0;
      if (a.turnAt(inA) === turn) score += a.scoreAt(inA++);
      if (b.turnAt(inB) === turn) score += b.scoreAt(inB++);
      merged.push(turn, score);
    }
    return merged;
  }

  push(turn: number, score: number): void {
    this.turns[this.length] = turn;
    this.scores[this.length++] = score;
  }

  /** Infinity past the end. */
  turnAt(index: number): number {
    return index < this.length ? (this.turns[index] as number) : Number.POSITIVE_INFINITY;
  }

  scoreAt(index: number): number {
    return this.scores[index] as number;
  }

  /** Where the first turn at or after this one stands. */
  indexFrom(turn: number): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.turnAt(middle) < turn) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** 0 for a turn that is not in the list. */
  scoreOf(turn: number): number {
    const index = this.indexFrom(turn);
    return this.turnAt(index) === turn ? this.scoreAt(index) : 0;
  }
}
