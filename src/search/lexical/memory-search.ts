import { type Note, searchTextOf } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import { isFunctionTerm, searchTerms } from '../../text/search-terms.js';
import { compare, memoize } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';
import { rarity, strength } from './bm25.js';

export const isNote = (item: Note | Page): item is Note => 'saidAt' in item;

/** Notes and pages are few and already in memory, so they need no stored index that could outlive them. */
export const profileOf = memoize((item: Note | Page) => {
  const text = isNote(item) ? searchTextOf(item) : `${item.title}\n${item.body.replace(/\]\([^)]*\)/g, ']')}`;
  const terms = searchTerms(text);
  const repeats = new Map<string, number>();
  for (const term of terms) repeats.set(term, (repeats.get(term) ?? 0) + 1);
  return { repeats, length: terms.filter((term) => !isFunctionTerm(term)).length };
});

export interface Matched<Item> {
  item: Item;
  /** How strongly it is about each of the terms that it holds. */
  strengths: Map<string, number>;
}

/** The items that hold any of the terms, and how rare each term is among all the items. */
export function matchItems<Item extends Note | Page>(
  items: Item[],
  terms: string[],
): { matched: Matched<Item>[]; rarityOf: (term: string) => number } {
  const averageLength = Math.max(1, sum(items, (item) => profileOf(item).length) / items.length);
  const counts = new Map(terms.map((term) => [term, 0]));
  const matched: Matched<Item>[] = [];
  for (const item of items) {
    const { repeats, length } = profileOf(item);
    const held =
      repeats.size < terms.length
        ? [...repeats.keys()].filter((term) => counts.has(term))
        : terms.filter((term) => repeats.has(term));
    if (held.length === 0) continue;
    for (const term of held) counts.set(term, (counts.get(term) ?? 0) + 1);
    const strengths = new Map(held.map((term) => [term, strength(repeats.get(term) ?? 0, length / averageLength)]));
    matched.push({ item, strengths });
  }
  return { matched, rarityOf: (term) => rarity(counts.get(term) ?? 0, items.length) };
}

export interface Ranked<Item> {
  item: Item;
  /** About 1 for an item that holds each term of the query once. */
  score: number;
}

export function rankItems<Item extends Note | Page>(items: Item[], terms: Map<string, number>): Ranked<Item>[] {
  const { matched, rarityOf } = matchItems(items, [...terms.keys()]);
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
