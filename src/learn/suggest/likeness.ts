import { append } from '../../util/collections.js';

interface Worded {
  terms: ReadonlySet<string>;
}

/** A word in more texts than this says little, and would make the search quadratic. */
const MAX_PER_TERM = 200;
/** Counted as texts that hold no term, or among a few texts the very words that they share would look common. */
const UNSEEN_TEXTS = 100;

/** How alike texts are by their words, from 0 to 1: the cosine of their terms, each weighted by its rarity. */
export class WordLikeness<Item extends Worded> {
  private readonly byTerm = new Map<string, Item[]>();
  private readonly norms: Map<Item, number>;

  constructor(private readonly items: Item[]) {
    for (const item of items) for (const term of item.terms) append(this.byTerm, term, item);
    this.norms = new Map(items.map((item) => [item, this.normOf(item)]));
  }

  holding(term: string): Item[] {
    return this.byTerm.get(term) ?? [];
  }

  /** The items that share at least two telling words with a text. */
  near(text: Worded): Map<Item, number> {
    const shared = new Map<Item, { weight: number; terms: number }>();
    for (const term of text.terms) {
      const [holders, weight] = [this.holding(term), this.weightOf(term)];
      for (const item of holders.length <= MAX_PER_TERM ? holders : []) {
        const known = shared.get(item) ?? { weight: 0, terms: 0 };
        shared.set(item, { weight: known.weight + weight, terms: known.terms + 1 });
      }
    }
    const [norm, near] = [this.normOf(text), new Map<Item, number>()];
    for (const [item, { weight, terms }] of shared)
      if (terms > 1) near.set(item, weight / norm / (this.norms.get(item) ?? 1));
    return near;
  }

  private weightOf(term: string): number {
    return Math.log(1 + (this.items.length + UNSEEN_TEXTS) / Math.max(1, this.holding(term).length)) ** 2;
  }

  private normOf({ terms }: Worded): number {
    return Math.sqrt([...terms].reduce((total, term) => total + this.weightOf(term), 0));
  }
}
