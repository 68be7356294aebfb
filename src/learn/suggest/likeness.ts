import { append } from '../../util/collections.js';

interface Worded {
  terms: ReadonlySet<string>;
}

/** A word in more texts than this says little, and would make the search quadratic. */
const MAX_PER_TERM = 200;
/** Added to the number of texts. Among only a few texts, the words that they share would otherwise count as common. */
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

  /** The items that share at least two uncommon words with a text. */
  near(text: Worded): Map<Item, number> {
    const shared = new Map<Item, { weight: number; terms: number }>();
    for (const term of text.terms) {
      const holders = this.holding(term);
      if (holders.length > MAX_PER_TERM) continue;
      const weight = this.weightOf(term);
      for (const item of holders) {
        const known = shared.get(item) ?? { weight: 0, terms: 0 };
        shared.set(item, { weight: known.weight + weight, terms: known.terms + 1 });
      }
    }
    const norm = this.normOf(text);
    const near = new Map<Item, number>();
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
