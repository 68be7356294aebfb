import type { Note } from '../../notes/note.js';
import { append, memoize } from '../../util/collections.js';
import { CHOICES_OF, type Claim, claimOf } from './claim.js';

export const claimOfNote = memoize((note: Pick<Note, 'body'>): Claim => claimOf(note.body));

const KEYS_TRIED = 6;
const MAX_PER_KEY = 40;

const keysOf = (claim: Claim): string[] =>
  [...claim.core].flatMap((term) => [term, ...(CHOICES_OF.get(term) ?? []).map((choice) => `#${choice}`)]);

/** Finds the few items worth comparing with a claim, so that no step compares every pair. */
export class ClaimIndex<Item> {
  private readonly byKey = new Map<string, Item[]>();
  private readonly removed = new Set<Item>();

  add(item: Item, claim: Claim): void {
    for (const key of new Set(keysOf(claim))) append(this.byKey, key, item);
  }

  remove(item: Item): void {
    this.removed.add(item);
  }

  /** The items that share the claim's rarest terms. */
  near(claim: Claim): Item[] {
    const lists = keysOf(claim)
      .flatMap((key) => (this.byKey.has(key) ? [this.byKey.get(key) as Item[]] : []))
      .sort((a, b) => a.length - b.length)
      .slice(0, KEYS_TRIED)
      .filter((list, rank) => rank === 0 || list.length <= MAX_PER_KEY);
    return [...new Set(lists.flatMap((list) => list.slice(-MAX_PER_KEY)))].filter((item) => !this.removed.has(item));
  }
}

/** A note that a person has reworded is also found by the quotes that it came from. */
export function indexNote(index: ClaimIndex<Note>, note: Note): void {
  index.add(note, claimOfNote(note));
  if (note.handWritten || !note.learned) for (const { quote } of note.evidence) index.add(note, claimOf(quote));
}

export function indexOfNotes(notes: Note[]): ClaimIndex<Note> {
  const index = new ClaimIndex<Note>();
  for (const note of notes) indexNote(index, note);
  return index;
}
