import { isFunctionTerm, searchTerms } from '../../text/search-terms.js';
import { append } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';
import { PostingLists } from './posting-lists.js';

export interface TermProfile {
  /** How often each term occurs, in the order of their first occurrences. */
  repeats: Map<string, number>;
  /** The number of terms that are not function words. */
  length: number;
}

export function termProfile(text: string): TermProfile {
  const terms = searchTerms(text);
  const repeats = new Map<string, number>();
  for (const term of terms) repeats.set(term, (repeats.get(term) ?? 0) + 1);
  return { repeats, length: terms.filter((term) => !isFunctionTerm(term)).length };
}

/** An item that holds some of the terms that were looked up. */
export interface Holder<Item> {
  item: Item;
  length: number;
  held: { term: string; repeats: number }[];
}

/** A set of items, as BM25 needs to see it. */
export interface Searchable<Item> {
  /** The number of items, and the sum of their lengths. */
  totals(): { count: number; length: number };
  holdersOf(terms: string[]): Holder<Item>[];
}

interface Entry<Item> {
  item: Item;
  length: number;
  distinctTerms: number;
}

/**
 * An inverted index in memory, over immutable items. Changes are queued, and applied before the next look-up or a few
 * at a time by `applyQueued`.
 */
export class TermIndex<Item> implements Searchable<Item> {
  private readonly postings = new PostingLists();
  /** By slot. */
  private readonly entries: (Entry<Item> | undefined)[] = [];
  private readonly freeSlots: number[] = [];
  private readonly slotsById = new Map<string, number>();
  private readonly queued = new Map<string, Item | undefined>();
  private totalLength = 0;

  constructor(private readonly textOf: (item: Item) => string) {}

  /** Queues an item's new version, or with undefined its removal. */
  set(id: string, item: Item | undefined): void {
    if (this.entries[this.slotsById.get(id) ?? -1]?.item === item) this.queued.delete(id);
    else this.queued.set(id, item);
  }

  /** Queues the changes that leave exactly these items in the index. */
  setAll(items: Map<string, Item>): void {
    this.queued.clear();
    for (const id of this.slotsById.keys()) if (!items.has(id)) this.set(id, undefined);
    for (const [id, item] of items) this.set(id, item);
  }

  /** Stops at `deadline`, a time on the clock of `performance.now`. Returns whether all changes have been applied. */
  applyQueued(deadline = Number.POSITIVE_INFINITY): boolean {
    for (const [id, item] of this.queued) {
      if (performance.now() > deadline) return false;
      this.apply(id, item);
      this.queued.delete(id);
    }
    return true;
  }

  totals(): { count: number; length: number } {
    this.applyQueued();
    return { count: this.slotsById.size, length: this.totalLength };
  }

  holdersOf(terms: string[]): Holder<Item>[] {
    this.applyQueued();
    const bySlot = new Map<number, { term: string; repeats: number; order: number }[]>();
    for (const term of terms)
      for (const { slot, repeats, order } of this.postings.of(term)) append(bySlot, slot, { term, repeats, order });
    return Array.from(bySlot, ([slot, held]) => {
      const { item, length, distinctTerms } = this.entries[slot] as Entry<Item>;
      // Scores are summed in this order, and their rounding decides between near ties. It is the order of the query,
      // unless the item has fewer terms than the query.
      if (distinctTerms < terms.length) held.sort((a, b) => a.order - b.order);
      return { item, length, held };
    });
  }

  /** A view of the items that pass a test. Its totals take a walk over all items. */
  filter(admits: (item: Item) => boolean): Searchable<Item> {
    return {
      totals: () => {
        this.applyQueued();
        const admitted = this.entries.filter((entry) => entry !== undefined && admits(entry.item));
        return { count: admitted.length, length: sum(admitted, (entry) => entry?.length ?? 0) };
      },
      holdersOf: (terms) => this.holdersOf(terms).filter(({ item }) => admits(item)),
    };
  }

  private apply(id: string, item: Item | undefined): void {
    const slot = this.slotsById.get(id);
    if (slot !== undefined) {
      const entry = this.entries[slot] as Entry<Item>;
      if (item !== undefined && this.textOf(item) === this.textOf(entry.item)) {
        entry.item = item;
        return;
      }
      this.remove(id, slot, entry);
    }
    if (item !== undefined) this.add(id, item);
  }

  private add(id: string, item: Item): void {
    const slot = this.freeSlots.pop() ?? this.entries.length;
    const profile = termProfile(this.textOf(item));
    let order = 0;
    for (const [term, repeats] of profile.repeats) this.postings.add(term, { slot, repeats, order: order++ });
    this.entries[slot] = { item, length: profile.length, distinctTerms: profile.repeats.size };
    this.slotsById.set(id, slot);
    this.totalLength += profile.length;
  }

  /** The item's terms are found again from its text, which saves keeping a list of them. */
  private remove(id: string, slot: number, { item, length }: Entry<Item>): void {
    for (const term of termProfile(this.textOf(item)).repeats.keys()) this.postings.remove(term, slot);
    this.entries[slot] = undefined;
    this.freeSlots.push(slot);
    this.slotsById.delete(id);
    this.totalLength -= length;
  }
}
