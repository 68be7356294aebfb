import type { Note } from '../../notes/note.js';
import { append, memoize, unique } from '../../util/collections.js';
import { CHOICES_OF, type Claim, claimOf } from './claim.js';

export const claimOfNote = memoize((note: Pick<Note, 'body'>): Claim => claimOf(note.body));

const KEYS_TRIED = 6;
const MAX_PER_KEY = 40;

/** Its terms, and the choices that they belong to, so that "pnpm" finds "yarn". */
const keysOf = (claim: Claim): string[] =>
  [...claim.core].flatMap((term) => [term, ...(CHOICES_OF.get(term) ?? []).map((choice) => `#${choice}`)]);

// Each round of an extraction indexes all notes again, so what it needs of a note is kept with the note.
const distinctKeysOf = memoize((claim: Claim) => unique(keysOf(claim)));
export const claimsOfQuotes = memoize((note: Note): Claim[] => note.evidence.map(({ quote }) => claimOf(quote)));

/** Its text is a person's or an API caller's, and may be far from the quotes that it came from. */
export const mayBeReworded = (note: Note): boolean => note.handWritten || !note.learned;

/** Finds the few items worth comparing with a claim, so that no step compares every pair. */
export class ClaimIndex<Item> {
  private readonly byKey = new Map<string, Item[]>();
  private readonly removed = new Set<Item>();

  add(item: Item, claim: Claim): void {
    for (const key of distinctKeysOf(claim)) append(this.byKey, key, item);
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
  if (mayBeReworded(note)) for (const claim of claimsOfQuotes(note)) index.add(note, claim);
}

export function indexOfNotes(notes: Note[]): ClaimIndex<Note> {
  const index = new ClaimIndex<Note>();
  for (const note of notes) indexNote(index, note);
  return index;
}
