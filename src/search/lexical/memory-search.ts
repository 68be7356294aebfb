import { type Note, searchTextOf } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import { compare, memoize } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';
import { rarity, strength } from './bm25.js';
import { type Searchable, termProfile } from './term-index.js';

export const isNote = (item: Note | Page): item is Note => 'saidAt' in item;

/** A page is indexed without the targets of its links. */
export const indexedTextOf = (item: Note | Page): string =>
  isNote(item) ? searchTextOf(item) : `${item.title}\n${item.body.replace(/\]\([^)]*\)/g, ']')}`;

/** The terms of one item. It is cached and large, so use an index to look at many items. */
export const profileOf = memoize((item: Note | Page) => termProfile(indexedTextOf(item)));

export interface Matched<Item> {
  item: Item;
  /** How strongly it is about each of the terms that it holds. */
  strengths: Map<string, number>;
}

export interface Matches<Item> {
  /** The items that hold any of the terms, in no particular order. */
  matched: Matched<Item>[];
  /** How many items were searched. */
  count: number;
  /** How rare a term is among all those items. */
  rarityOf(term: string): number;
}

/** Looks up distinct terms in several indexes, which count as one collection. */
export function matchTerms<Item>(indexes: Searchable<Item>[], terms: string[]): Matches<Item> {
  const totals = indexes.map((index) => index.totals());
  const count = sum(totals, (total) => total.count);
  const averageLength = Math.max(1, sum(totals, (total) => total.length) / count);
  const holderCounts = new Map<string, number>();
  const matched: Matched<Item>[] = [];
  for (const index of indexes) {
    for (const { item, length, held } of index.holdersOf(terms)) {
      const strengths = new Map<string, number>();
      for (const { term, repeats } of held) {
        strengths.set(term, strength(repeats, length / averageLength));
        holderCounts.set(term, (holderCounts.get(term) ?? 0) + 1);
      }
      matched.push({ item, strengths });
    }
  }
  return { matched, count, rarityOf: (term) => rarity(holderCounts.get(term) ?? 0, count) };
}

export interface Ranked<Item> {
  item: Item;
  /** About 1 for an item that holds each term of the query once. */
  score: number;
}

/** Best first. `terms` gives how much each term counts in the query. */
export function rankItems<Item extends Note | Page>(
  indexes: Searchable<Item>[],
  terms: Map<string, number>,
): Ranked<Item>[] {
  const { matched, rarityOf } = matchTerms(indexes, [...terms.keys()]);
  const weightOf = (term: string): number => (terms.get(term) ?? 0) * rarityOf(term);
  const total = sum(terms.keys(), weightOf);
  return matched
    .map(({ item, strengths }) => ({ item, score: sum(strengths, ([term, value]) => weightOf(term) * value) / total }))
    .sort(byScore);
}

/** Among equals the newer note comes first, whatever order the files were read in. */
export function byScore(a: Ranked<Note | Page>, b: Ranked<Note | Page>): number {
  const saidAt = ({ item }: Ranked<Note | Page>): string => (isNote(item) ? item.saidAt : '');
  return b.score - a.score || compare(saidAt(b), saidAt(a)) || compare(a.item.id, b.item.id);
}
